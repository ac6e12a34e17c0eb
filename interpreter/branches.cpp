#include <functional>

#include "interpreter/activation.h"
#include "interpreter/steps.h"

// Jumps, conditional branches and switches, with their counts. A jump's distance is in cells, as it was in
// bytes.
namespace jkiln::interpreter {
namespace {

using classfile::Op;

JKILN_COLD_HANDLER(enterLoopSlowly) {
  const auto caller = static_cast<Caller>(sync(pc, thread).returnsToCpp);
  const Resumption next = resumptionOf(thread, passLoopHeader(thread, sp), caller);
  [[clang::musttail]] return next.handler(next.pc, next.sp, next.locals, thread);
}

// `pc` is the target of a backward jump.
template <bool kCounts>
[[gnu::always_inline]] JKILN_HANDLER(enterLoop) {
  MethodProfile& profile = thread.topFrame->method()->profile;
  if ((kCounts && ++profile.loops >= profile.loopLimit.load(std::memory_order_relaxed)) ||
      thread.needsAttention()) [[unlikely]] {
    JKILN_JUMP_TO(enterLoopSlowly);
  }
  JKILN_CONTINUE_AT(pc, sp);
}

[[gnu::always_inline]] JKILN_HANDLER(jumpForward) { JKILN_CONTINUE_AT(pc + signedOperandOf(pc), sp); }

template <bool kCounts>
[[gnu::always_inline]] JKILN_HANDLER(jumpBack) {
  pc += signedOperandOf(pc);
  JKILN_JUMP_TO(enterLoop<kCounts>);
}

JKILN_HANDLER(jumpFar) {
  const auto distance = static_cast<int32_t>(pc[1]);
  pc += distance;
  if (distance <= 0) JKILN_JUMP_TO(enterLoop<true>);
  JKILN_CONTINUE_AT(pc, sp);
}

// With one operand the other is zero. References are compared as uintptr_t.
template <typename T, typename Condition, int kOperands, bool kCounts, Handler kJump = jumpForward>
JKILN_HANDLER(branch) {
  sp -= kOperands;
  if (Condition()(valueOf<T>(sp[0]), kOperands == 2 ? valueOf<T>(sp[1]) : T{0})) {
    if constexpr (kCounts) ++pc[cell::kTaken];
    JKILN_JUMP_TO(kJump);
  }
  if constexpr (kCounts) ++pc[cell::kNotTaken];
  JKILN_CONTINUE_AT(pc + 3, sp);
}

// A switch has at least four bytes, and so four cells, for each row. After the counts it keeps a distance for
// each count, and for a lookupswitch then the keys. The operand is the number of rows, which fits because
// copying subroutines makes no table longer.
class SwitchCells {
 public:
  SwitchCells(Cell* pc, uint32_t rows) : counts_(pc + cell::kDefaultCount), rows_(rows) {}

  // Case 0 is the default, and the table's rows follow.
  Cell& count(uint32_t index) const { return counts_[index]; }
  Cell& distance(uint32_t index) const { return counts_[rows_ + 1 + index]; }
  std::span<int32_t> keys() const { return {reinterpret_cast<int32_t*>(&distance(rows_ + 1)), rows_}; }

 private:
  Cell* counts_;
  uint32_t rows_;
};

template <bool kDense, bool kCounts>
JKILN_HANDLER(select) {
  const int32_t key = (--sp)->asInt();
  const SwitchCells cells(pc, operandOf(pc));
  const std::span<int32_t> keys = cells.keys();
  uint32_t index = 0;
  if constexpr (kDense) {
    const uint32_t row = static_cast<uint32_t>(key) - static_cast<uint32_t>(keys[0]);
    if (row < keys.size()) index = row + 1;
  } else {
    const auto found = std::ranges::lower_bound(keys, key);
    if (found != keys.end() && *found == key) index = found - keys.begin() + 1;
  }
  if constexpr (kCounts) ++cells.count(index);
  const auto distance = static_cast<int32_t>(cells.distance(index));
  pc += distance;
  if (distance <= 0) JKILN_JUMP_TO(enterLoop<kCounts>);
  JKILN_CONTINUE_AT(pc, sp);
}

template <bool kCounts>
Cell encodeSwitch(const Site& site) {
  const uint32_t bci = site.instruction.bci;
  const classfile::SwitchTable table(site.body.code.bytes, bci);
  const SwitchCells cells(site.pc, table.size());
  cells.distance(0) = table.defaultTarget() - bci;
  for (uint32_t row = 0; row < table.size(); ++row) {
    cells.distance(row + 1) = table.target(row) - bci;
    cells.keys()[row] = table.key(row);
  }
  return encode(site.instruction.op == Op::TableSwitch ? select<true, kCounts> : select<false, kCounts>,
                table.size());
}

template <typename T, typename Condition, int kOperands, bool kCounts>
Cell encodeBranch(int32_t distance) {
  return encode(distance <= 0 ? branch<T, Condition, kOperands, kCounts, jumpBack<kCounts>>
                              : branch<T, Condition, kOperands, kCounts>,
                distance);
}

template <bool kCounts>
std::optional<Cell> decodeWith(const Site& site) {
  const auto distance = static_cast<int32_t>(site.instruction.target - site.instruction.bci);
  switch (site.instruction.op) {
    case Op::IfEq: return encodeBranch<int32_t, std::equal_to<>, 1, kCounts>(distance);
    case Op::IfNe: return encodeBranch<int32_t, std::not_equal_to<>, 1, kCounts>(distance);
    case Op::IfLt: return encodeBranch<int32_t, std::less<>, 1, kCounts>(distance);
    case Op::IfGe: return encodeBranch<int32_t, std::greater_equal<>, 1, kCounts>(distance);
    case Op::IfGt: return encodeBranch<int32_t, std::greater<>, 1, kCounts>(distance);
    case Op::IfLe: return encodeBranch<int32_t, std::less_equal<>, 1, kCounts>(distance);
    case Op::IfICmpEq: return encodeBranch<int32_t, std::equal_to<>, 2, kCounts>(distance);
    case Op::IfICmpNe: return encodeBranch<int32_t, std::not_equal_to<>, 2, kCounts>(distance);
    case Op::IfICmpLt: return encodeBranch<int32_t, std::less<>, 2, kCounts>(distance);
    case Op::IfICmpGe: return encodeBranch<int32_t, std::greater_equal<>, 2, kCounts>(distance);
    case Op::IfICmpGt: return encodeBranch<int32_t, std::greater<>, 2, kCounts>(distance);
    case Op::IfICmpLe: return encodeBranch<int32_t, std::less_equal<>, 2, kCounts>(distance);
    case Op::IfACmpEq: return encodeBranch<uintptr_t, std::equal_to<>, 2, kCounts>(distance);
    case Op::IfACmpNe: return encodeBranch<uintptr_t, std::not_equal_to<>, 2, kCounts>(distance);
    case Op::IfNull: return encodeBranch<uintptr_t, std::equal_to<>, 1, kCounts>(distance);
    case Op::IfNonNull: return encodeBranch<uintptr_t, std::not_equal_to<>, 1, kCounts>(distance);
    case Op::Goto:
      if (distance == static_cast<int16_t>(distance))
        return encode(distance <= 0 ? jumpBack<kCounts> : jumpForward, distance);
      site.pc[1] = distance;
      return encode(jumpFar);
    case Op::TableSwitch:
    case Op::LookupSwitch: return encodeSwitch<kCounts>(site);
    default: return std::nullopt;
  }
}

// javac's conditional branches go forward, but for that of a do-while.
template <typename T, int kOperands, bool kCounts, typename... Conditions>
using IfAny = EndingIn<branch<T, Conditions, kOperands, kCounts>...>;
template <typename T, int kOperands, bool kCounts>
using IfEqual = IfAny<T, kOperands, kCounts, std::equal_to<>, std::not_equal_to<>>;
template <int kOperands, bool kCounts>
using IfOrdered = IfAny<int32_t, kOperands, kCounts, std::equal_to<>, std::not_equal_to<>, std::less<>,
                        std::greater_equal<>, std::greater<>, std::less_equal<>>;

template <bool kCounts>
void addSequences(Sequences& sequences) {
  using AnyComparison = AnyOf<Compare<int64_t, 0>, Compare<float, -1>, Compare<float, 1>, Compare<double, -1>,
                              Compare<double, 1>>;
  sequences.add<AnyOf<AnyLoad, AnyComparison>, IfOrdered<1, kCounts>>();
  sequences.add<AnyLoad, GetField<uint32_t>, IfOrdered<1, kCounts>>();
  sequences.add<AnyLoad, GetField<uint8_t>, IfEqual<int32_t, 1, kCounts>>();
  sequences.add<AnyOf<Binary<uint32_t, std::bit_and<>>, LoadElement<int8_t>>, IfEqual<int32_t, 1, kCounts>>();

  sequences.add<AnyInt, IfOrdered<2, kCounts>>();
  sequences.add<AnyLoad, AnyInt, IfOrdered<2, kCounts>>();
  sequences.add<AnyLoad, AnyLoad, AnyOf<ArrayLength, GetField<uint32_t>>, IfOrdered<2, kCounts>>();

  sequences.add<AnyLoad, IfEqual<uintptr_t, 1, kCounts>>();
  sequences.add<AnyLoad, GetField<Narrow>, IfEqual<uintptr_t, 1, kCounts>>();
  sequences.add<Duplicate<1>, AnyStore, IfEqual<uintptr_t, 1, kCounts>>();
  sequences.add<AnyLoad, IfEqual<uintptr_t, 2, kCounts>>();
  sequences.add<AnyLoad, AnyLoad, IfEqual<uintptr_t, 2, kCounts>>();

  sequences.add<AnyOf<Increment<3>, AnyStore>, EndingIn<jumpBack<kCounts>, jumpForward>>();
  sequences.add<AnyPush, EndingIn<jumpForward>>();
}

}  // namespace

std::optional<Cell> decodeBranch(const Site& site) {
  return keepsCounts() ? decodeWith<true>(site) : decodeWith<false>(site);
}

void addBranchSequences(Sequences& sequences) {
  keepsCounts() ? addSequences<true>(sequences) : addSequences<false>(sequences);
}

}  // namespace jkiln::interpreter
