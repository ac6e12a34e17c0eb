#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"
#include "runtime/base/check.h"
#include "runtime/base/level.h"

namespace jkiln::jit {

// The passes that -XX:SkipPasses may name.
inline constexpr auto kOptionalPasses = std::to_array<std::string_view>(
    {"threadBranches", "duplicateMerges", "inferTypes", "numberValues", "eliminateLoads", "unrollLoops",
     "replaceScalars", "removeBoxes", "hoistFromLoops", "mergeLocks", "relaxFirstStores", "placePolls",
     "groupAllocations", "shareExits", "skipCardMarks", "reduceDivisions"});

struct PipelineOptions {
  Level level = Level::Llvm;  // Those below it get fewer passes.
  bool takesRemarks = false;
  bool printsIr = false;     // After each optimization that changes it.
  bool verifies = kChecked;  // A pass that breaks a rule of the IR is fatal.
};

struct PassTime {
  std::string_view pass;
  uint64_t nanoseconds;
};

// Optimizes a graph from the builder, and lowers it. Afterwards it holds no operation with trait::kJava, no
// dead node and no Block::loopState, and its blocks are in reverse post order. Returns the time of each pass.
std::vector<PassTime> runPipeline(Graph& graph, Facts& facts, const PipelineOptions& options = {});

}  // namespace jkiln::jit
