#include <algorithm>
#include <array>

#include "interpreter/fusion.h"
#include "runtime/linking/linking.h"

// Constants, local variables, and the instructions that rearrange the operand stack.
namespace jkiln::interpreter {
namespace {

using classfile::Op;

template <Push kPush>
JKILN_HANDLER(push) {
  *sp = pushedValue<kPush>(pc, locals);
  JKILN_CONTINUE_AT(pc + lengthOf(kPush), sp + 1);
}

// The handler that does `first` and then `second`, or null.
Handler fusionOf(Push first, Handler second);

// A push starts as this. Once the next instruction has run, and so been linked, it settles on its handler.
template <Push kPush>
JKILN_HANDLER(pushAndFuse) {
  if (const Handler second = handlerAt(pc + lengthOf(kPush)); second != decode) {
    const Handler fused = fusionOf(kPush, second);
    quicken(pc, fused != nullptr ? fused : push<kPush>);
  }
  JKILN_JUMP_TO(push<kPush>);
}

JKILN_HANDLER(pushShort) {
  *sp = signedOperandOf(pc);
  JKILN_CONTINUE_AT(pc + 3, sp + 1);
}

template <auto kValue>
JKILN_HANDLER(pushConstant) {
  *sp = kValue;
  JKILN_CONTINUE_AT(pc + 1, sp + kSlots<decltype(kValue)>);
}

template <int kLength, int kWidth>
JKILN_HANDLER(pushResolved) {
  *sp = *pointerIn<const Slot>(pc[1]);
  JKILN_CONTINUE_AT(pc + kLength, sp + kWidth);
}

template <int kLength, int kWidth>
JKILN_COLD_HANDLER(linkConstant) {
  const Throws<const Slot*> constant =
      resolveConstant(thread, sync(pc, thread).method->holder, operandOf(pc));
  if (constant.threw()) JKILN_JUMP_TO(unwind);
  pc[1] = cellOf(constant.value());
  quicken(pc, pushResolved<kLength, kWidth>);
  JKILN_CONTINUE_AT(pc, sp);
}

template <int kLength, int kWidth>
JKILN_HANDLER(load) {
  *sp = locals[operandOf(pc)];
  JKILN_CONTINUE_AT(pc + kLength, sp + kWidth);
}

template <int kLength, int kWidth>
JKILN_HANDLER(store) {
  locals[operandOf(pc)] = sp[-kWidth];
  JKILN_CONTINUE_AT(pc + kLength, sp - kWidth);
}

template <int kLength>
JKILN_HANDLER(increment) {
  locals[operandOf(pc)].bits += pc[1];
  JKILN_CONTINUE_AT(pc + kLength, sp);
}

template <int kCount>
JKILN_HANDLER(pop) {
  JKILN_CONTINUE_AT(pc + 1, sp - kCount);
}

// Copies the top slots to below the `kSkipped` that lie under them.
template <int kCopied, int kSkipped>
JKILN_HANDLER(duplicate) {
  for (int index = 1; index <= kCopied + kSkipped; ++index) {
    sp[kCopied - index] = sp[-index];
  }
  for (int index = 0; index < kCopied && kSkipped != 0; ++index) {
    sp[index - kCopied - kSkipped] = sp[index];
  }
  JKILN_CONTINUE_AT(pc + 1, sp + kCopied);
}

JKILN_HANDLER(swap) {
  std::swap(sp[-1], sp[-2]);
  JKILN_CONTINUE_AT(pc + 1, sp);
}

Handler fusionOf(Push first, Handler second) {
  static constexpr std::array kOwn = {fusionWith<pushAndFuse<Push::Local1>, push<Push::Local1>>(),
                                      fusionWith<pushAndFuse<Push::Local2>, push<Push::Local2>>(),
                                      fusionWith<pushAndFuse<Push::Small1>, push<Push::Small1>>(),
                                      fusionWith<store<1, 1>>(),
                                      fusionWith<store<2, 1>>(),
                                      fusionWith<duplicate<1, 0>>()};
  for (const std::span<const Fusion> fusions :
       {fieldFusions(), std::span<const Fusion>(kOwn), invokeFusions(), branchFusions(), returnFusions(),
        arithmeticFusions(), arrayFusions()}) {
    const auto found = std::ranges::find(fusions, second, &Fusion::second);
    if (found != fusions.end()) return found->fused[std::to_underlying(first)];
  }
  return nullptr;
}

// An access to a local takes 1, 2 or 4 bytes.
template <int kWidth>
Cell encodeLocal(const classfile::Instruction& instruction) {
  constexpr std::array<Handler, 3> kLoads =
      kWidth == 1 ? std::array<Handler, 3>{pushAndFuse<Push::Local1>, pushAndFuse<Push::Local2>, load<4, 1>}
                  : std::array<Handler, 3>{load<1, 2>, load<2, 2>, load<4, 2>};
  constexpr std::array<Handler, 3> kStores = {store<1, kWidth>, store<2, kWidth>, store<4, kWidth>};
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
    case Op::AConstNull: return encode(pushAndFuse<Push::Small1>, 0);
    case Op::IConstM1:
    case Op::IConst0:
    case Op::IConst1:
    case Op::IConst2:
    case Op::IConst3:
    case Op::IConst4:
    case Op::IConst5: return encode(pushAndFuse<Push::Small1>, instruction.value);
    case Op::BiPush: return encode(pushAndFuse<Push::Small2>, instruction.value);
    case Op::SiPush: return encode(pushShort, instruction.value);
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
      return encode(instruction.length == 3 ? increment<3> : increment<6>, instruction.index);
    case Op::Pop: return encode(pop<1>);
    case Op::Pop2: return encode(pop<2>);
    case Op::Dup: return encode(duplicate<1, 0>);
    case Op::DupX1: return encode(duplicate<1, 1>);
    case Op::DupX2: return encode(duplicate<1, 2>);
    case Op::Dup2: return encode(duplicate<2, 0>);
    case Op::Dup2X1: return encode(duplicate<2, 1>);
    case Op::Dup2X2: return encode(duplicate<2, 2>);
    case Op::Swap: return encode(swap);
    default: return std::nullopt;
  }
}

}  // namespace jkiln::interpreter
