#include "jit/llvm/optimizer.h"

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/RewriteStatepointsForGC.h>

#include "jit/llvm/alias_classes.h"
#include "jit/llvm/references.h"

namespace jkiln::jit {
namespace {

// Our own passes have inlined, numbered values and removed checks, so far less is needed than for C.
constexpr llvm::StringRef kStraightPasses =
    "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,jump-threading,dse,simplifycfg";
constexpr llvm::StringRef kLoopPasses =
    "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,jump-threading,correlated-propagation,"
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch),gvn,irce,loop(indvars,loop-deletion),dse,"
    "loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg";

// For loops that turn often. LLVM unrolls only those that are small, and call nothing.
constexpr llvm::StringRef kUnrollingPasses =
    "loop-unroll<O2;runtime;partial;no-peeling;no-upperbound;no-profile-peeling>,early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg";

bool hasLoop(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

llvm::AAManager aliasAnalyses() {
  llvm::AAManager analyses;
  analyses.registerFunctionAnalysis<llvm::TypeBasedAA>();
  analyses.registerFunctionAnalysis<CallAliasAnalysis>();
  analyses.registerFunctionAnalysis<llvm::ScopedNoAliasAA>();
  analyses.registerFunctionAnalysis<llvm::BasicAA>();
  return analyses;
}

}  // namespace

struct Optimizer::Managers {
  explicit Managers(llvm::TargetMachine& machine) : library(machine.getTargetTriple()), builder(&machine) {
    // Compiled code can call only what the VM offers it.
    library.disableAllFunctions();
    functions.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
    functions.registerPass([] { return CallAliasAnalysis(); });
    functions.registerPass(aliasAnalyses);
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    llvm::cantFail(builder.parsePassPipeline(straightPasses, kStraightPasses));
    llvm::cantFail(builder.parsePassPipeline(loopPasses, kLoopPasses));
    llvm::cantFail(builder.parsePassPipeline(unrollingPasses, kUnrollingPasses));
  }

  void forgetResults() {
    loops.clear();
    functions.clear();
    modules.clear();
  }

  llvm::TargetLibraryInfoImpl library;
  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::FunctionPassManager straightPasses;
  llvm::FunctionPassManager loopPasses;
  llvm::FunctionPassManager unrollingPasses;
};

Optimizer::Optimizer(llvm::TargetMachine& machine) : managers_(std::make_unique<Managers>(machine)) {}

Optimizer::~Optimizer() = default;

void Optimizer::optimize(llvm::Function& function, bool unrolls) {
  (hasLoop(function) ? managers_->loopPasses : managers_->straightPasses).run(function, managers_->functions);
  if (unrolls) managers_->unrollingPasses.run(function, managers_->functions);
  managers_->forgetResults();
}

std::vector<ReferenceWrite> Optimizer::rewriteStatepoints(llvm::Function& function, unsigned referenceShift) {
  return lowerReferences(function, referenceShift, [&] {
    llvm::RewriteStatepointsForGC().run(*function.getParent(), managers_->modules);
    managers_->forgetResults();
  });
}

}  // namespace jkiln::jit
