#include "interpreter/steps.h"
#include "runtime/core/execution/instructions.h"

// Field accesses. Once linked, the second cell is the offset, and a static's third is its holder.
namespace jkiln::interpreter {
namespace {

using classfile::Op;
using classfile::Type;

template <typename T, std::memory_order kOrder>
JKILN_HANDLER(putField) {
  Object* object = sp[-1 - kSlots<T>].object;
  if (object == nullptr) JKILN_JUMP_TO(failNullCheck);
  storeInto<T, kOrder>(object, pc[1], sp[-kSlots<T>]);
  JKILN_CONTINUE_AT(pc + 3, sp - 1 - kSlots<T>);
}

template <typename T, std::memory_order kOrder>
JKILN_HANDLER(getStatic) {
  *sp = loadFrom<T, kOrder>(pointerIn<Class>(pc[2])->mirror, pc[1]);
  JKILN_CONTINUE_AT(pc + 3, sp + kSlots<T>);
}

template <typename T, std::memory_order kOrder>
JKILN_HANDLER(putStatic) {
  storeInto<T, kOrder>(pointerIn<Class>(pc[2])->mirror, pc[1], sp[-kSlots<T>]);
  JKILN_CONTINUE_AT(pc + 3, sp - kSlots<T>);
}

// Unsafe can put any byte in a boolean, so one is read as a byte.
template <std::memory_order kOrder, typename Stored, typename Loaded = Stored>
Handler handlerFor(Op op) {
  switch (op) {
    case Op::GetField: return unsettled<GetField<Loaded, kOrder>>;
    case Op::PutField: return putField<Stored, kOrder>;
    case Op::GetStatic: return getStatic<Loaded, kOrder>;
    default: return putStatic<Stored, kOrder>;
  }
}

template <std::memory_order kOrder>
Handler handlerFor(Op op, Type type) {
  switch (type) {
    case Type::Boolean: return handlerFor<kOrder, bool, uint8_t>(op);
    case Type::Byte: return handlerFor<kOrder, int8_t>(op);
    case Type::Char: return handlerFor<kOrder, uint16_t>(op);
    case Type::Short: return handlerFor<kOrder, int16_t>(op);
    case Type::Int:
    case Type::Float: return handlerFor<kOrder, uint32_t>(op);
    case Type::Long:
    case Type::Double: return handlerFor<kOrder, uint64_t>(op);
    default: return handlerFor<kOrder, Narrow>(op);
  }
}

// The operand is the opcode.
JKILN_COLD_HANDLER(link) {
  const Frame& frame = sync(pc, thread);
  const Throws<Field*> linked = linkField(thread, *frame.body, frame.bci());
  if (linked.threw()) JKILN_JUMP_TO(unwind);
  const Field& field = *linked.value();
  const auto op = static_cast<Op>(operandOf(pc));
  const Handler handler = field.isVolatile() ? handlerFor<std::memory_order_seq_cst>(op, field.type)
                                             : handlerFor<std::memory_order_relaxed>(op, field.type);
  pc[1] = field.offset;
  pc[2] = field.holder.address();
  // Until the holder is initialized, every other thread must meet the barrier.
  if (!field.isStatic() || field.holder->isInitialized()) quicken(pc, handler);
  JKILN_JUMP_TO(handler);
}

}  // namespace

std::optional<Cell> decodeField(const Site& site) {
  if (!isFieldAccess(site.instruction.op)) return std::nullopt;
  return encode(link, std::to_underlying(site.instruction.op));
}

void addFieldSequences(Sequences& sequences) {
  constexpr std::memory_order kPlain = std::memory_order_relaxed;
  using IntOrReference = AnyOf<GetField<uint32_t>, GetField<Narrow>>;
  using AnyField = AnyOf<IntOrReference, GetField<uint8_t>, GetField<int8_t>, GetField<uint64_t>>;
  sequences.add<AnyLoad, AnyField>();
  sequences.add<AnyLoad, AnyOf<AnyLoad, GetField<Narrow>, Duplicate<1>>, AnyField>();
  sequences.add<AnyLoad, IntOrReference, AnyOf<AnyPush, AnyStore>>();
  sequences.add<AnyWideLoad, AnyLoad, GetField<uint64_t>>();
  sequences.add<AnyLoad, EndingIn<getStatic<Narrow, kPlain>>>();

  using AnyPut = EndingIn<putField<bool, kPlain>, putField<uint32_t, kPlain>, putField<Narrow, kPlain>>;
  using WidePut = EndingIn<putField<uint64_t, kPlain>>;
  sequences.add<AnyPush, AnyPut>();
  sequences.add<Load<1, 1>, AnyPush, AnyPut>();
  sequences.add<AnyPush, AddOrSubtract<uint32_t>, EndingIn<putField<uint32_t, kPlain>>>();
  sequences.add<AnyOf<AnyWideLoad, AddOrSubtract<uint64_t>, AddOrSubtract<double>>, WidePut>();
  sequences.add<Load<1, 1>, AnyWideLoad, WidePut>();
  sequences.add<Multiply<double>, AddOrSubtract<double>, WidePut>();
}

}  // namespace jkiln::interpreter
