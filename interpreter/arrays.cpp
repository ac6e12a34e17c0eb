#include "interpreter/steps.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/model/class.h"

// Array elements and lengths.
namespace jkiln::interpreter {
namespace {

using classfile::Op;

JKILN_COLD_HANDLER(failStoreCheck) {
  recordFailure(sync(pc, thread), DeoptReason::ArrayStore);
  std::ignore = throwArrayStore(thread, sp[2].object->klass());
  JKILN_JUMP_TO(unwind);
}

template <typename T>
JKILN_HANDLER(storeElement) {
  sp -= 2 + kSlots<T>;
  if (!isInBounds(sp)) JKILN_JUMP_TO(failArrayAccess);
  Object* array = sp[0].object;
  if constexpr (std::is_same_v<T, Narrow>) {
    const Object* value = sp[2].object;
    if (value != nullptr && !value->klass()->isSubtypeOf(array->klass()->component))
      JKILN_JUMP_TO(failStoreCheck);
  } else if constexpr (std::is_same_v<T, int8_t>) {
    if (array->klass()->component->type == classfile::Type::Boolean) sp[2].bits &= 1;
  }
  storeInto<T>(array, offsetOfElement<T>(sp[1]), sp[2]);
  JKILN_CONTINUE_AT(pc + 1, sp);
}

}  // namespace

JKILN_COLD_HANDLER(failArrayAccess) {
  if (sp[0].object == nullptr) JKILN_JUMP_TO(failNullCheck);
  recordFailure(sync(pc, thread), DeoptReason::RangeCheck);
  std::ignore = throwIndexOutOfBounds(thread, sp[1].asInt(), sp[0].object->length());
  JKILN_JUMP_TO(unwind);
}

std::optional<Cell> decodeArray(const Site& site) {
  switch (site.instruction.op) {
    case Op::BALoad: return encode(unsettled<LoadElement<int8_t>>);
    case Op::CALoad: return encode(unsettled<LoadElement<uint16_t>>);
    case Op::SALoad: return encode(unsettled<LoadElement<int16_t>>);
    case Op::IALoad:
    case Op::FALoad: return encode(unsettled<LoadElement<uint32_t>>);
    case Op::LALoad:
    case Op::DALoad: return encode(unsettled<LoadElement<uint64_t>>);
    case Op::AALoad: return encode(unsettled<LoadElement<Narrow>>);
    case Op::BAStore: return encode(storeElement<int8_t>);
    case Op::CAStore:
    case Op::SAStore: return encode(storeElement<uint16_t>);
    case Op::IAStore:
    case Op::FAStore: return encode(storeElement<uint32_t>);
    case Op::LAStore:
    case Op::DAStore: return encode(storeElement<uint64_t>);
    case Op::AAStore: return encode(storeElement<Narrow>);
    case Op::ArrayLength: return encode(unsettled<ArrayLength>);
    default: return std::nullopt;
  }
}

void addArraySequences(Sequences& sequences) {
  using AnyElement = AnyOf<LoadElement<int8_t>, LoadElement<uint16_t>, LoadElement<uint32_t>,
                           LoadElement<uint64_t>, LoadElement<Narrow>>;
  sequences.add<AnyOf<AnyPush, AddOrSubtract<uint32_t>, Duplicate<2>>, AnyElement>();
  sequences.add<AnyLoad, AnyPush, AnyElement>();
  sequences.add<AnyLoad, GetField<Narrow>, AnyLoad, AnyElement>();
  sequences.add<AnyOf<AnyLoad, PushOperand<1>>, AddOrSubtract<uint32_t>, AnyElement>();
  sequences.add<AnyLoad, Duplicate<2>, AnyElement>();
  sequences.add<AnyLoad, AnyLoad, AnyOf<LoadElement<uint32_t>, LoadElement<Narrow>>, AnyStore>();
  sequences.add<LoadElement<int8_t>, PushOperand<3>, Binary<uint32_t, std::bit_and<>>>();
  sequences.add<AnyLoad, ArrayLength>();
  sequences.add<AnyLoad, GetField<Narrow>, ArrayLength>();

  sequences.add<AnyPush, EndingIn<storeElement<int8_t>, storeElement<uint16_t>, storeElement<uint32_t>,
                                  storeElement<Narrow>>>();
  sequences.add<AddOrSubtract<uint32_t>, EndingIn<storeElement<uint32_t>>>();
  sequences.add<AnyOf<AnyWideLoad, AddOrSubtract<uint64_t>, AddOrSubtract<double>>,
                EndingIn<storeElement<uint64_t>>>();
  sequences.add<Multiply<double>, AddOrSubtract<double>, EndingIn<storeElement<uint64_t>>>();
}

}  // namespace jkiln::interpreter
