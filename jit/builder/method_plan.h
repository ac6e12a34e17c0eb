#pragma once

#include <optional>
#include <vector>

#include "classfile/control_flow.h"
#include "classfile/liveness.h"
#include "classfile/reference_map.h"
#include "classfile/scratch_arena.h"
#include "jit/builder/coverage_probes.h"
#include "jit/ir/facts.h"

namespace jkiln::jit {

// What the parser works out about a method before it starts: once, however often it is inlined.
class MethodPlan {
 public:
  using BlockId = classfile::BlockId;

  static constexpr double kMostTrips = 1000;

  struct Loop {
    BlockId header;
    std::vector<BlockId> blocks;  // In reverse post order, so the header is the first.
    std::vector<bool> assigns;    // By local.
    double tripCount;             // Runs of the header for each entry.
  };

  // The method has code.
  MethodPlan(Facts& facts, MethodId method, bool usesProfile, bool keepsLocals);

  const classfile::ControlFlow& flow() const { return flow_; }
  const classfile::Liveness& liveness() const { return liveness_; }
  // Whether a debugger may ask for the local there, and it has a value.
  bool showsToDebugger(uint32_t slot, uint32_t bci) const {
    return slot < shownLocals_ && kinds_->at(bci).local(slot) != classfile::SlotKind::Dead;
  }
  bool hasProfile() const { return hasProfile_; }
  // Whether the branch at `bci` is that of a getter which makes its static field's value at the first call,
  // and has done so.
  bool skipsLazySetUp(uint32_t bci) const { return bci == kLazyTestBci && isLazyGetter_; }
  const CoverageProbes& probes() const { return probes_; }
  // The bytecode that has run, or without a profile all, less the probes.
  uint32_t warmBytes() const { return warmBytes_; }
  // If not, a loop has several entries. Loops then list no blocks, and assign every local.
  bool isReducible() const { return isReducible_; }
  // Outer ones first.
  const std::vector<Loop>& loops() const { return loops_; }
  const Loop& loopAt(BlockId header) const;
  bool isAssignedInLoopAround(uint32_t slot, uint32_t bci) const;
  // How many monitors its own instructions have entered at the start of a block. Empty if paths disagree.
  std::optional<uint32_t> monitorsAt(BlockId block) const;

 private:
  void findShownLocals(const MethodFacts& method);
  bool findLazyGetter(Facts& facts, MethodId method) const;
  void findLoops();
  void findAssignments(Loop& loop) const;
  void estimateTripCounts(Facts& facts, MethodId method);

  static constexpr uint32_t kLazyTestBci = 4;

  const classfile::Code& code_;
  classfile::ControlFlow flow_;
  classfile::Liveness liveness_;
  CoverageProbes probes_{code_};
  std::vector<Loop> loops_;
  std::vector<const Loop*> outermostLoops_;  // By block. Empty if there are no loops.
  classfile::ScratchArena kindsArena_;
  const classfile::ReferenceMap* kinds_ = nullptr;
  uint32_t shownLocals_ = 0;
  uint32_t warmBytes_ = 0;
  bool hasProfile_;
  bool isLazyGetter_ = false;
  bool isReducible_ = true;
};

}  // namespace jkiln::jit
