#include "jit/passes/pipeline.h"

#include <unistd.h>

#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "jit/passes/editing.h"
#include "jit/passes/escape/candidates.h"
#include "jit/passes/escape/remarks.h"
#include "jit/passes/passes.h"
#include "runtime/base/os.h"

namespace jkiln::jit {
namespace {

// Gives each pass its timing, its dump and its verification.
class PassRunner {
 public:
  PassRunner(Graph& graph, Facts& facts, const PipelineOptions& options)
      : graph_(graph), facts_(facts), options_(options) {}

  bool require(std::string_view name, Pass& pass) {
    const int64_t start = os::monotonicNanos();
    const bool changed = pass(graph_, facts_);
    times.push_back({name, static_cast<uint64_t>(os::monotonicNanos() - start)});
    if (options_.verifies) verify(name);
    return changed;
  }

  bool optimize(std::string_view name, Pass& pass) {
    JKILN_ASSERT(isAmong(kOptionalPasses, name));
    if (isAmong(graph_.target.options.skippedPasses, name)) return false;
    const bool changed = require(name, pass);
    if (changed) noteChange(name);
    return changed;
  }

  void noteChange(std::string_view name) {
    if (!isAmong(graph_.effectivePasses, name)) graph_.effectivePasses.push_back(name);
    print(name);
  }

  void cleanUp() {
    require("simplifyControlFlow", simplifyControlFlow);
    require("removeDeadCode", removeDeadCode);
  }

  void simplify() {
    optimize("inferTypes", inferTypes);
    optimize("numberValues", numberValues);
    cleanUp();
  }

  void print(std::string_view after) const {
    if (!options_.printsIr) return;
    const std::string name = facts_.about(graph_.method).fullName();
    os::writeAll(STDOUT_FILENO,
                 fmt::format("--- {}, after {}\n{}\n", name, after, printGraph(graph_, facts_)));
  }

  void verify(std::string_view after) const {
    const std::string flaw = findFlaw(graph_);
    if (flaw.empty()) return;
    fatal("The IR of {} is broken after {}: {}\n{}", facts_.about(graph_.method).fullName(), after, flaw,
          printGraph(graph_, facts_));
  }

  std::vector<PassTime> times;

 private:
  Graph& graph_;
  Facts& facts_;
  const PipelineOptions& options_;
};

// Else a Refine would keep the type of one that is found to be needless.
void forgetTypesOfPhis(const Graph& graph) {
  for (const Block* block : graph.blocks) {
    for (Node* node = block->first; node->is(Op::Phi); node = node->next) {
      node->refType = {};
    }
  }
}

// The passes take a loop's state from its poll, which they keep up like any other node.
void forgetLoopStates(const Graph& graph) {
  for (Block* block : graph.blocks) {
    block->loopState = nullptr;
  }
}

bool hasLoops(const Graph& graph) {
  return std::ranges::any_of(graph.blocks,
                             [](const Block* block) { return block->firstAfterPhis()->is(Op::Poll); });
}

bool inlineCalls(Graph& graph, Facts& /*facts*/) {
  if (!graph.inliner->takeTurn()) graph.inliner.reset();
  forgetLoopStates(graph);
  return true;
}

void simplifyNewCode(PassRunner& passes) {
  passes.cleanUp();
  if (passes.optimize("threadBranches", threadBranches)) passes.cleanUp();
  passes.simplify();
  if (passes.optimize("eliminateLoads", eliminateLoads)) passes.simplify();
}

bool removeObjects(PassRunner& passes) {
  if (!passes.optimize("replaceScalars", replaceScalars)) return false;
  passes.cleanUp();
  passes.simplify();
  if (passes.optimize("eliminateLoads", eliminateLoads)) passes.simplify();
  return true;
}

void undoMerges(PassRunner& passes) {
  passes.require("estimateFrequencies", estimateFrequencies);
  if (!passes.optimize("duplicateMerges", duplicateMerges)) return;
  simplifyNewCode(passes);
  passes.require("estimateFrequencies", estimateFrequencies);
}

void inlineInTurns(PassRunner& passes, Graph& graph, Facts& facts, Level level) {
  while (graph.inliner != nullptr) {
    if (level == Level::Llvm) {
      simplifyNewCode(passes);
      undoMerges(passes);
      if (mayHideReceiver(graph, facts) || storesBoxInNewArray(graph)) removeObjects(passes);
      passes.optimize("removeBoxes", removeBoxes);
    }
    passes.require("inlineCalls", inlineCalls);
    passes.noteChange("inlineCalls");
  }
}

void optimizeForLlvm(PassRunner& passes) {
  simplifyNewCode(passes);
  undoMerges(passes);
  while (passes.optimize("unrollLoops", unrollLoops)) {
    passes.cleanUp();
    passes.simplify();
    if (passes.optimize("eliminateLoads", eliminateLoads)) passes.simplify();
  }
  // Replacing some objects can fold the tests, and with them the paths, on which others escape.
  if (removeObjects(passes)) removeObjects(passes);
  if (passes.require("unboxVectors", unboxVectors)) {
    passes.noteChange("unboxVectors");
    passes.simplify();
  }
  if (passes.optimize("hoistFromLoops", hoistFromLoops)) {
    passes.optimize("eliminateLoads", eliminateLoads);
    passes.simplify();
  }
  passes.optimize("mergeLocks", mergeLocks);
  passes.optimize("relaxFirstStores", relaxFirstStores);
  passes.optimize("placePolls", placePolls);
  passes.optimize("groupAllocations", groupAllocations);
  passes.optimize("shareExits", shareExits);
  passes.optimize("skipCardMarks", skipCardMarks);
}

// The builder has folded most of what can be, except around loops.
void optimizeQuickly(PassRunner& passes, bool hasLoops) {
  passes.cleanUp();
  if (passes.optimize("threadBranches", threadBranches)) passes.cleanUp();
  if (hasLoops) {
    passes.simplify();
    if (passes.optimize("hoistFromLoops", hoistFromLoops)) passes.simplify();
  }
  passes.optimize("placePolls", placePolls);
  passes.optimize("skipCardMarks", skipCardMarks);
}

}  // namespace

std::vector<PassTime> runPipeline(Graph& graph, Facts& facts, const PipelineOptions& options) {
  PassRunner passes(graph, facts, options);
  graph.takesRemarks = options.takesRemarks;
  if (options.verifies) passes.verify("parsing");
  forgetLoopStates(graph);
  inlineInTurns(passes, graph, facts, options.level);
  if (options.level == Level::Llvm) optimizeForLlvm(passes);
  if (options.level == Level::Llvm && graph.takesRemarks) remarkOnEscapes(graph, facts);
  if (options.level == Level::Quick || options.level == Level::Surveying)
    optimizeQuickly(passes, hasLoops(graph));
  passes.require("lower", lower);
  forgetTypesOfPhis(graph);
  if (options.level != Level::Llvm) passes.optimize("reduceDivisions", reduceDivisions);
  passes.cleanUp();
  if (options.level == Level::Llvm) {
    passes.require("attachBarriers", attachBarriers);
  } else {
    passes.require("expandBarriers", expandBarriers);
  }
  return std::move(passes.times);
}

}  // namespace jkiln::jit
