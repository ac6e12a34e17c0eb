#include "classfile/liveness.h"

#include <algorithm>
#include <ranges>

#include "classfile/instruction.h"

namespace jkiln::classfile {
namespace {

using Set = std::span<uint64_t>;

// An instruction's effect on liveness.
struct Access {
  uint32_t bci;
  uint32_t slot;
  uint32_t writtenSlots;  // 0 for a read.
};

void unite(Set into, std::span<const uint64_t> other) {
  for (size_t word = 0; word < into.size(); ++word) {
    into[word] |= other[word];
  }
}

void assign(Set set, uint32_t slot, bool live) {
  const uint64_t bit = uint64_t{1} << (slot % LiveLocals::kWordBits);
  uint64_t& word = set[slot / LiveLocals::kWordBits];
  word = live ? word | bit : word & ~bit;
}

// Finds what is live at the start of each block, by iterating backwards to a fixed point.
class Solver {
 public:
  Solver(const Code& code, const ControlFlow& flow) : flow_(flow) {
    collectAccesses(code);
    liveIn_.resize(flow.blocks().size() * wordsPerSet_);
    live_.resize(wordsPerSet_);
    liveInHandlers_.resize(wordsPerSet_);
    solve();
  }

  size_t wordsPerSet() const { return wordsPerSet_; }

  // From the block's end to its start, calls `visit(startBci, endBci, live)` for each run of instructions
  // before which the same locals are live. A run may be empty.
  template <typename Visit>
  void walkBackwards(BlockId id, Visit visit) {
    const BasicBlock& block = flow_.block(id);
    std::ranges::fill(liveInHandlers_, 0);
    for (const HandlerEdge& handler : block.handlers) {
      unite(liveInHandlers_, liveIn(handler.block));
    }
    live_ = liveInHandlers_;
    for (const BlockId successor : block.successors) {
      unite(live_, liveIn(successor));
    }

    uint32_t endBci = block.endBci;
    for (size_t i = firstAccess_[id + 1]; i > firstAccess_[id]; --i) {
      const Access& access = accesses_[i - 1];
      visit(access.bci + 1, endBci, live_);
      endBci = access.bci + 1;
      if (access.writtenSlots == 0) assign(live_, access.slot, true);
      for (uint32_t slot = access.slot; slot < access.slot + access.writtenSlots; ++slot) {
        assign(live_, slot, LiveLocals(liveInHandlers_).contains(slot));
      }
    }
    visit(block.startBci, endBci, live_);
  }

 private:
  // The sets cover the slots that are used, which may be far fewer than max_locals.
  void collectAccesses(const Code& code) {
    uint32_t highestSlot = 0;
    for (const BasicBlock& block : flow_.blocks()) {
      firstAccess_.push_back(accesses_.size());
      for (uint32_t bci = block.startBci; bci < block.endBci;) {
        const Instruction instruction = decode(code.bytes, bci);
        const Op op = instruction.op;
        if (isLocalLoad(op) || isLocalStore(op) || op == Op::IInc) {
          const uint32_t written = isLocalStore(op) ? slotCount(localType(op)) : 0;
          accesses_.push_back({.bci = bci, .slot = instruction.index, .writtenSlots = written});
          highestSlot = std::max(highestSlot, instruction.index + 1);
        }
        bci = instruction.nextBci();
      }
    }
    firstAccess_.push_back(accesses_.size());
    wordsPerSet_ = (highestSlot / LiveLocals::kWordBits) + 1;
  }

  // In post order, the number of rounds is bounded by the depth of loop nesting.
  void solve() {
    const std::span<const BlockId> order = flow_.reversePostOrder();
    for (bool changed = true; changed;) {
      changed = false;
      for (const BlockId id : std::views::reverse(order)) {
        walkBackwards(id, [](uint32_t, uint32_t, Set) {});
        if (std::ranges::equal(live_, liveIn(id))) continue;
        std::ranges::copy(live_, liveIn(id).begin());
        changed |= flow_.block(id).isLoopHeader;  // Any other block is read only later in this round.
      }
    }
  }

  Set liveIn(BlockId id) { return Set(liveIn_).subspan(id * wordsPerSet_, wordsPerSet_); }

  const ControlFlow& flow_;
  size_t wordsPerSet_ = 0;
  std::vector<Access> accesses_;
  std::vector<size_t> firstAccess_;  // By block, and one more.
  std::vector<uint64_t> liveIn_;
  std::vector<uint64_t> live_;
  std::vector<uint64_t> liveInHandlers_;
};

}  // namespace

Liveness::Liveness(const Code& code, const ControlFlow& flow) : setOfBci_(code.size()) {
  Solver solver(code, flow);
  wordsPerSet_ = solver.wordsPerSet();
  sets_.resize(wordsPerSet_);  // Set 0 is empty, for unreachable code.
  for (const BlockId id : flow.reversePostOrder()) {
    solver.walkBackwards(id, [&](uint32_t startBci, uint32_t endBci, Set live) {
      if (!std::ranges::equal(live, Set(sets_).last(wordsPerSet_)))
        sets_.insert(sets_.end(), live.begin(), live.end());
      const auto latestSet = static_cast<uint32_t>((sets_.size() / wordsPerSet_) - 1);
      std::fill(setOfBci_.begin() + startBci, setOfBci_.begin() + endBci, latestSet);
    });
  }
}

}  // namespace jkiln::classfile
