#include <array>

#include "interpreter/steps.h"
#include "runtime/core/linking/linking.h"

// Constants, local variables, and the instructions that rearrange the operand stack.
namespace jkiln::interpreter {
namespace {

using classfile::Op;

template <auto kValue>
JKILN_HANDLER(pushConstant) {
  *sp = kValue;
  JKILN_CONTINUE_AT(pc + 1, sp + kSlots<decltype(kValue)>);
}

template <int kLength, int kWidth>
JKILN_COLD_HANDLER(linkConstant) {
  const Throws<const Slot*> constant = resolveConstant(thread, sync(pc, thread).body->pool, operandOf(pc));
  if (constant.threw()) JKILN_JUMP_TO(unwind);
  pc[1] = cellOf(constant.value());
  constexpr Handler kLinked = unsettled<PushResolved<kLength, kWidth>>;
  quicken(pc, kLinked);
  JKILN_JUMP_TO(kLinked);
}

template <int kCount>
JKILN_HANDLER(pop) {
  JKILN_CONTINUE_AT(pc + 1, sp - kCount);
}

JKILN_HANDLER(swap) {
  std::swap(sp[-1], sp[-2]);
  JKILN_CONTINUE_AT(pc + 1, sp);
}

// An access to a local takes 1, 2 or 4 bytes.
template <int kWidth>
Cell encodeLocal(const classfile::Instruction& instruction) {
  constexpr std::array<Handler, 3> kLoads = {unsettled<Load<1, kWidth>>, unsettled<Load<2, kWidth>>,
                                             kHandlerOf<Load<4, kWidth>>};
  constexpr std::array<Handler, 3> kStores = {unsettled<Store<1, kWidth>>, unsettled<Store<2, kWidth>>,
                                              kHandlerOf<Store<4, kWidth>>};
  return encode((isLocalLoad(instruction.op) ? kLoads : kStores)[instruction.length / 2], instruction.index);
}

}  // namespace

std::optional<Cell> decodeOperands(const Site& site) {
  const classfile::Instruction& instruction = site.instruction;
  if (isLocalLoad(instruction.op) || isLocalStore(instruction.op)) {
    return slotCount(localType(instruction.op)) == 2 ? encodeLocal<2>(instruction)
                                                     : encodeLocal<1>(instruction);
  }
  switch (instruction.op) {
    case Op::Nop: return encode(pop<0>);
    case Op::AConstNull: return encode(unsettled<PushOperand<1>>, 0);
    case Op::IConstM1:
    case Op::IConst0:
    case Op::IConst1:
    case Op::IConst2:
    case Op::IConst3:
    case Op::IConst4:
    case Op::IConst5: return encode(unsettled<PushOperand<1>>, instruction.value);
    case Op::BiPush: return encode(unsettled<PushOperand<2>>, instruction.value);
    case Op::SiPush: return encode(unsettled<PushOperand<3>>, instruction.value);
    case Op::LConst0: return encode(pushConstant<int64_t{0}>);
    case Op::LConst1: return encode(pushConstant<int64_t{1}>);
    case Op::FConst0: return encode(pushConstant<0.0F>);
    case Op::FConst1: return encode(pushConstant<1.0F>);
    case Op::FConst2: return encode(pushConstant<2.0F>);
    case Op::DConst0: return encode(pushConstant<0.0>);
    case Op::DConst1: return encode(pushConstant<1.0>);
    case Op::Ldc:
      return encode(instruction.length == 2 ? linkConstant<2, 1> : linkConstant<3, 1>, instruction.index);
    case Op::Ldc2W: return encode(linkConstant<3, 2>, instruction.index);
    case Op::IInc:
      site.pc[1] = instruction.value;
      return encode(instruction.length == 3 ? unsettled<Increment<3>> : kHandlerOf<Increment<6>>,
                    instruction.index);
    case Op::Pop: return encode(pop<1>);
    case Op::Pop2: return encode(pop<2>);
    case Op::Dup: return encode(unsettled<Duplicate<1>>);
    case Op::DupX1: return encode(kHandlerOf<Duplicate<1, 1>>);
    case Op::DupX2: return encode(kHandlerOf<Duplicate<1, 2>>);
    case Op::Dup2: return encode(unsettled<Duplicate<2>>);
    case Op::Dup2X1: return encode(kHandlerOf<Duplicate<2, 1>>);
    case Op::Dup2X2: return encode(kHandlerOf<Duplicate<2, 2>>);
    case Op::Swap: return encode(swap);
    default: return std::nullopt;
  }
}

void addOperandSequences(Sequences& sequences) {
  sequences.add<AnyPush, AnyOf<AnyPush, AnyStore, Duplicate<1>>>();
  sequences.add<AnyLoad, AnyLoad, AnyLoad>();
  sequences.add<AnyOf<AnyLoad, AnyWideLoad>, AnyWideLoad>();
  sequences.add<AnyWideLoad, AnyOf<AnyLoad, AnyWideStore>>();
  sequences.add<AnyOf<AnyStore, AnyWideStore>, AnyOf<AnyLoad, AnyWideLoad>>();
  sequences.add<Duplicate<1>, AnyOf<AnyStore, AnyPush>>();
  sequences.add<AnyLoad, Increment<3>>();
}

}  // namespace jkiln::interpreter
