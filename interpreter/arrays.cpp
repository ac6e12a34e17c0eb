#include "interpreter/fusion.h"
#include "runtime/execution/exceptions.h"

// Array elements and lengths.
namespace jkiln::interpreter {
namespace {

using classfile::Op;

template <typename T>
size_t offsetOf(const Slot& index) {
  return kArrayDataOffset + sizeof(T) * static_cast<uint32_t>(index.bits);
}

bool isInBounds(const Slot* arrayAndIndex) {
  Object* array = arrayAndIndex[0].object;
  return array != nullptr &&
         static_cast<uint32_t>(arrayAndIndex[1].bits) < static_cast<uint32_t>(array->length());
}

// `sp` points to the array.
JKILN_COLD_HANDLER(failAccess) {
  if (sp[0].object == nullptr) JKILN_JUMP_TO(failNullCheck);
  recordFailure(sync(pc, thread), DeoptReason::RangeCheck);
  std::ignore = throwIndexOutOfBounds(thread, sp[1].asInt(), sp[0].object->length());
  JKILN_JUMP_TO(unwind);
}

JKILN_COLD_HANDLER(failStoreCheck) {
  recordFailure(sync(pc, thread), DeoptReason::ArrayStore);
  std::ignore = throwArrayStore(thread, sp[2].object->klass());
  JKILN_JUMP_TO(unwind);
}

template <typename T>
JKILN_HANDLER(loadElement) {
  sp -= 2;
  if (!isInBounds(sp)) JKILN_JUMP_TO(failAccess);
  *sp = slotOf(sp[0].object->load<T>(offsetOf<T>(sp[1])));
  JKILN_CONTINUE_AT(pc + 1, sp + kSlots<T>);
}

template <typename T>
JKILN_HANDLER(storeElement) {
  sp -= 2 + kSlots<T>;
  if (!isInBounds(sp)) JKILN_JUMP_TO(failAccess);
  Object* array = sp[0].object;
  if constexpr (std::is_same_v<T, Narrow>) {
    const Object* value = sp[2].object;
    if (value != nullptr && !value->klass()->isSubtypeOf(array->klass()->component))
      JKILN_JUMP_TO(failStoreCheck);
  } else if constexpr (std::is_same_v<T, int8_t>) {
    if (array->klass()->component->type == classfile::Type::Boolean) sp[2].bits &= 1;
  }
  storeInto<T>(array, offsetOf<T>(sp[1]), sp[2]);
  JKILN_CONTINUE_AT(pc + 1, sp);
}

JKILN_HANDLER(arrayLength) {
  if (sp[-1].object == nullptr) JKILN_JUMP_TO(failNullCheck);
  sp[-1] = sp[-1].object->length();
  JKILN_CONTINUE_AT(pc + 1, sp);
}

}  // namespace

std::optional<Cell> decodeArray(const Site& site) {
  switch (site.instruction.op) {
    case Op::BALoad: return encode(loadElement<int8_t>);
    case Op::CALoad: return encode(loadElement<uint16_t>);
    case Op::SALoad: return encode(loadElement<int16_t>);
    case Op::IALoad:
    case Op::FALoad: return encode(loadElement<uint32_t>);
    case Op::LALoad:
    case Op::DALoad: return encode(loadElement<uint64_t>);
    case Op::AALoad: return encode(loadElement<Narrow>);
    case Op::BAStore: return encode(storeElement<int8_t>);
    case Op::CAStore:
    case Op::SAStore: return encode(storeElement<uint16_t>);
    case Op::IAStore:
    case Op::FAStore: return encode(storeElement<uint32_t>);
    case Op::LAStore:
    case Op::DAStore: return encode(storeElement<uint64_t>);
    case Op::AAStore: return encode(storeElement<Narrow>);
    case Op::ArrayLength: return encode(arrayLength);
    default: return std::nullopt;
  }
}

std::span<const Fusion> arrayFusions() {
  return kFusionsWith<loadElement<int8_t>, loadElement<uint16_t>, loadElement<uint32_t>,
                      loadElement<uint64_t>, loadElement<Narrow>, arrayLength>;
}

}  // namespace jkiln::interpreter
