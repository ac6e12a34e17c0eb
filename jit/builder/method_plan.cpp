#include "jit/builder/method_plan.h"

#include <algorithm>

#include "classfile/instruction.h"

namespace jkiln::jit {
namespace {

using classfile::BasicBlock;
using classfile::BlockId;
using classfile::Instruction;
using Bytecode = classfile::Op;

constexpr double kGuessedTripCount = 8;

struct CountedEdge {
  BlockId target;
  double count;
};

// How often each edge out of a block that ran `count` times was taken.
std::vector<CountedEdge> countEdges(Facts& facts, MethodId method, const classfile::ControlFlow& flow,
                                    const BasicBlock& block, double count) {
  const classfile::Bytes code = facts.about(method).code->bytes;
  const Instruction last = classfile::decode(code, block.lastBci);
  if (last.flow() == classfile::Flow::Branch) {
    const BranchCounts counts = facts.branchCounts(method, last.bci);
    return {{flow.blockAt(last.target), static_cast<double>(counts.taken)},
            {flow.blockAt(last.nextBci()), static_cast<double>(counts.notTaken)}};
  }
  std::vector<CountedEdge> edges;
  if (last.flow() == classfile::Flow::Switch) {
    const classfile::SwitchTable table(code, last.bci);
    const std::vector<uint32_t> counts = facts.switchCounts(method, last.bci, table.size());
    for (uint32_t row = 0; row <= table.size(); ++row) {
      const uint32_t target = row < table.size() ? table.target(row) : table.defaultTarget();
      edges.push_back({flow.blockAt(target), static_cast<double>(counts[row])});
    }
  } else if (!block.successors.empty()) {
    edges.push_back({block.successors[0], count});
  }
  return edges;
}

}  // namespace

MethodPlan::MethodPlan(Facts& facts, MethodId method, bool usesProfile, bool keepsLocals)
    : code_(*facts.about(method).code),
      flow_(code_),
      liveness_(code_, flow_),
      hasProfile_(usesProfile && facts.historyOf(method).hasProfile) {
  if (keepsLocals) findShownLocals(facts.about(method));
  for (const BasicBlock& block : flow_.blocks()) {
    if (!hasProfile_ || facts.wasReached(method, block.startBci))
      warmBytes_ += block.endBci - block.startBci - probes_.bytesWithin(block.startBci, block.endBci);
  }
  isLazyGetter_ = hasProfile_ && findLazyGetter(facts, method);
  if (isLazyGetter_) warmBytes_ = flow_.blocks().front().endBci + 1;
  if (std::ranges::none_of(flow_.blocks(), &BasicBlock::isLoopHeader)) return;
  findLoops();
  outermostLoops_.resize(flow_.blocks().size());
  for (Loop& loop : loops_) {
    if (!isReducible_) loop.blocks.clear();
    findAssignments(loop);
    for (const BlockId id : loop.blocks) {
      if (outermostLoops_[id] == nullptr) outermostLoops_[id] = &loop;
    }
  }
  if (hasProfile_) estimateTripCounts(facts, method);
}

// getstatic, dup, and an ifnonnull that leads to areturn. JaCoCo begins each method of an old class with a
// call of one.
bool MethodPlan::findLazyGetter(Facts& facts, MethodId method) const {
  constexpr uint64_t kLeastCallsPerSetUp = 32;
  const auto opAt = [&](uint32_t bci) { return static_cast<Bytecode>(code_.bytes[bci]); };
  if (opAt(0) != Bytecode::GetStatic || opAt(kLazyTestBci - 1) != Bytecode::Dup ||
      opAt(kLazyTestBci) != Bytecode::IfNonNull ||
      opAt(classfile::decode(code_.bytes, kLazyTestBci).target) != Bytecode::AReturn)
    return false;
  const BranchCounts counts = facts.branchCounts(method, kLazyTestBci);
  return counts.taken > counts.notTaken * kLeastCallsPerSetUp &&
         !facts.hasFailed(method, kLazyTestBci, DeoptReason::Unreached);
}

const MethodPlan::Loop& MethodPlan::loopAt(BlockId header) const {
  return *std::ranges::find(loops_, header, &Loop::header);
}

bool MethodPlan::isAssignedInLoopAround(uint32_t slot, uint32_t bci) const {
  const Loop* loop = outermostLoops_.empty() ? nullptr : outermostLoops_[flow_.blockAt(bci)];
  return !isReducible_ || (loop != nullptr && loop->assigns[slot]);
}

void MethodPlan::findLoops() {
  std::vector<std::vector<BlockId>> sources(flow_.blocks().size());
  for (const BlockId id : flow_.reversePostOrder()) {
    for (const BlockId successor : flow_.block(id).successors) {
      sources[successor].push_back(id);
    }
    for (const classfile::HandlerEdge& handler : flow_.block(id).handlers) {
      sources[handler.block].push_back(id);
    }
  }

  const auto orderOf = [&](BlockId id) { return flow_.block(id).order; };
  std::vector<BlockId> seenFrom(sources.size(), classfile::kNoBlock);
  for (const BlockId header : flow_.reversePostOrder()) {
    if (!flow_.block(header).isLoopHeader) continue;
    std::vector<BlockId> blocks = {header};
    seenFrom[header] = header;
    for (size_t next = 0; next < blocks.size(); ++next) {
      for (const BlockId source : sources[blocks[next]]) {
        if (orderOf(source) < orderOf(header)) {
          isReducible_ = isReducible_ && next == 0;
        } else if (std::exchange(seenFrom[source], header) != header) {
          blocks.push_back(source);
        }
      }
    }
    std::ranges::sort(blocks, {}, orderOf);
    loops_.push_back({.header = header, .blocks = std::move(blocks), .tripCount = kGuessedTripCount});
  }
}

void MethodPlan::findAssignments(Loop& loop) const {
  loop.assigns.assign(code_.maxLocals, !isReducible_);
  for (const BlockId id : loop.blocks) {
    for (uint32_t bci = flow_.block(id).startBci; bci < flow_.block(id).endBci;) {
      const Instruction instruction = classfile::decode(code_.bytes, bci);
      if (classfile::isLocalStore(instruction.op) || instruction.op == Bytecode::IInc) {
        loop.assigns[instruction.index] = true;
      }
      bci = instruction.nextBci();
    }
  }
}

// Branches give counts outright, and other edges pass on their block's. The second round knows the back
// edges.
void MethodPlan::estimateTripCounts(Facts& facts, MethodId method) {
  std::vector<double> forward;
  std::vector<double> backward(flow_.blocks().size());
  for (int round = 0; round < 2; ++round) {
    const std::vector<double> earlier = std::exchange(backward, std::vector<double>(backward.size()));
    forward.assign(backward.size(), 0);
    forward[0] = facts.historyOf(method).calls;
    for (const BlockId id : flow_.reversePostOrder()) {
      const BasicBlock& block = flow_.block(id);
      for (const auto [target, count] : countEdges(facts, method, flow_, block, forward[id] + earlier[id])) {
        (flow_.block(target).order > block.order ? forward : backward)[target] += count;
      }
    }
  }
  for (Loop& loop : loops_) {
    loop.tripCount = std::min(1 + backward[loop.header] / std::max(forward[loop.header], 1.0), kMostTrips);
  }
}

std::optional<uint32_t> MethodPlan::monitorsAt(BlockId block) const {
  constexpr int kUnreached = -2;
  constexpr int kUnknown = -1;
  std::vector<int> depths(flow_.blocks().size(), kUnreached);
  std::vector<BlockId> work;
  const auto reach = [&](BlockId target, int depth) {
    const int merged = depths[target] == kUnreached || depths[target] == depth ? depth : kUnknown;
    if (std::exchange(depths[target], merged) != merged) work.push_back(target);
  };

  reach(0, 0);
  while (!work.empty()) {
    const BasicBlock& current = flow_.block(work.back());
    int depth = depths[work.back()];
    work.pop_back();
    for (uint32_t bci = current.startBci; bci < current.endBci;) {
      const Instruction instruction = classfile::decode(code_.bytes, bci);
      for (const classfile::HandlerEdge& handler : current.handlers) {
        reach(handler.block, depth);
        if (handler.catchType == 0) break;
      }
      if (depth != kUnknown && instruction.op == Bytecode::MonitorEnter) ++depth;
      if (depth != kUnknown && instruction.op == Bytecode::MonitorExit) --depth;
      bci = instruction.nextBci();
    }
    for (const BlockId successor : current.successors) {
      reach(successor, depth);
    }
  }
  return depths[block] >= 0 ? std::optional<uint32_t>(depths[block]) : std::nullopt;
}

// Without a table of their names, a debugger knows of no local but the arguments.
void MethodPlan::findShownLocals(const MethodFacts& method) {
  const classfile::MethodInfo signature{
      .name = method.name, .descriptor = method.descriptor, .flags = method.flags};
  kinds_ = classfile::ReferenceMap::build(signature, code_, *method.pool, flow_, kindsArena_.allocator());
  if (kinds_ == nullptr) return;
  shownLocals_ = code_.attributes.find("LocalVariableTable")
                     ? code_.maxLocals
                     : classfile::argumentSlots(method.descriptor) + (method.isStatic() ? 0 : 1);
}

}  // namespace jkiln::jit
