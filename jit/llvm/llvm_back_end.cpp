// The entry point of libjkiln-llvm.so: the steps from a lowered graph to machine code.

#include <mutex>

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "jit/ir/back_end.h"
#include "jit/llvm/cpu.h"
#include "jit/llvm/diagnostics.h"
#include "jit/llvm/object_reader.h"
#include "jit/llvm/optimizer.h"
#include "jit/llvm/references.h"
#include "jit/llvm/translator.h"
#include "runtime/base/containment.h"

namespace jkiln::jit {
namespace {

void startLlvm() {
  llvm_cpu::registerWithLlvm();
  std::vector<const char*> arguments = {
      "jkiln",
      "-enable-implicit-null-checks",
      // At the default of 99%, tests that the processor predicts well become selects, whose latency adds up
      // in a loop.
      "-predictable-branch-threshold=85",
      // A few tests, in the order of the profile, resolve sooner than a jump through a table.
      "-min-jump-table-entries=10",
      // A slow path goes to the end of the code, even from within a loop.
      "-force-loop-cold-block",
      // Tests that share an exit stay branches, which cost less than combining their results.
      "-simplifycfg-branch-fold-threshold=0",
      // A guard is an exit too.
      "-unroll-runtime-multi-exit",
      // These two would store only the bytes of an int that change, so a race could mix two values
      // (JLS 17.7).
      "-combiner-reduce-load-op-store-width=false",
      "-combiner-shrink-load-replace-store-with-store=false",
  };
  llvm::append_range(arguments, llvm_cpu::options());
  llvm::cl::ParseCommandLineOptions(static_cast<int>(arguments.size()), arguments.data());
  // Code has lines but no variables. To follow them all the same, this pass would make a table of every
  // register and stack slot for each block.
  static const llvm::RegisterTargetPassConfigCallback withoutVariables(
      [](llvm::TargetMachine& /*machine*/, llvm::PassManagerBase& /*passes*/,
         llvm::TargetPassConfig* config) { config->disablePass(&llvm::LiveDebugValuesID); });
  llvm::install_fatal_error_handler(
      [](void* /*data*/, const char* reason, bool /*diagnose*/) { fatal("LLVM: {}", reason); });
  llvm::install_bad_alloc_error_handler(
      [](void* /*data*/, const char* reason, bool /*diagnose*/) { fatal("LLVM: {}", reason); });
  llvm::install_out_of_memory_new_handler();
}

std::string describeHost(llvm::SubtargetFeatures& features) {
  for (const auto& [name, isPresent] : llvm::sys::getHostCPUFeatures()) {
    features.AddFeature(name, isPresent);
  }
  llvm_cpu::adjustFeatures(features);
  return llvm::sys::getHostCPUName().str();
}

std::unique_ptr<llvm::TargetMachine> createMachine(std::string_view baseline) {
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) fatal("LLVM: {}", error);
  llvm::SubtargetFeatures features;
  const std::string processor =
      baseline.empty() ? describeHost(features) : llvm_cpu::describeBaseline(baseline, features);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  // A call that does not return still has its return address inside the code.
  options.TrapUnreachable = true;
  options.NoTrapAfterNoreturn = false;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, processor, features.getString(), options, llvm::Reloc::PIC_,
                                  llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

void list(std::string* listing, std::string_view stage, const llvm::Function& function) {
  if (listing != nullptr) llvm::raw_string_ostream(*listing) << "; " << stage << "\n" << function << "\n";
}

bool hasLongLoop(const Graph& graph) {
  constexpr double kManyTurns = 32;
  return std::ranges::any_of(graph.blocks, [](const Block* block) {
    return std::min(block->tripCount, block->frequency) >= kManyTurns;
  });
}

class LlvmBackEnd final : public BackEnd {
 public:
  LlvmBackEnd(Containment& containment, std::string_view baseline)
      : containment_(containment), machine_(createMachine(baseline)) {}

  std::expected<MachineCode, std::string> compile(const Graph& graph, std::string* listing) override {
    containment_.adopt();
    llvm::LLVMContext context;
    context.setDiscardValueNames(listing == nullptr);
    auto handler = std::make_unique<Diagnostics>(graph.takesRemarks);
    Diagnostics& diagnostics = *handler;
    std::string& errors = diagnostics.errors;
    context.setDiagnosticHandler(std::move(handler));
    llvm::Module module("java", context);
    module.setTargetTriple(machine_->getTargetTriple());
    module.setDataLayout(optimizerLayout_);

    SideTables tables;
    llvm::Function& function = translate(graph, module, tables);
    llvm::raw_string_ostream errorStream(errors);
    if ((kChecked || listing != nullptr) && llvm::verifyFunction(function, &errorStream)) {
      list(listing, "invalid", function);
      return std::unexpected("invalid LLVM IR: " + errors);
    }
    optimizer_.optimize(function, hasLongLoop(graph));
    list(listing, "optimized", function);
    insertBarriers(graph, optimizer_.rewriteStatepoints(function, graph.target.referenceShift), tables);
    module.setDataLayout(layout_);
    function.setDoesNotThrow();  // The runtime unwinds by frame pointers, and needs no table for that.

    if (listing != nullptr) {
      const auto assembly = emit(*llvm::CloneModule(module), llvm::CodeGenFileType::AssemblyFile);
      const std::string_view text(assembly.data(), assembly.size());
      *listing += text.substr(0, text.find(".Lfunc_end"));
    }
    const auto object = emit(module, llvm::CodeGenFileType::ObjectFile);
    if (!errors.empty()) return std::unexpected("LLVM: " + errors);
    auto code = readObject({reinterpret_cast<const uint8_t*>(object.data()), object.size()}, tables, graph);
    if (code) code->remarks = std::move(diagnostics.remarks);
    return code;
  }

 private:
  llvm::SmallVector<char, 0> emit(llvm::Module& module, llvm::CodeGenFileType type) {
    llvm::SmallVector<char, 0> output;
    llvm::raw_svector_ostream stream(output);
    llvm::legacy::PassManager passes;
    JKILN_CHECK(!machine_->addPassesToEmitFile(passes, stream, nullptr, type));
    passes.run(module);
    return output;
  }

  Containment& containment_;
  const std::unique_ptr<llvm::TargetMachine> machine_;
  // A frame is aligned to 16 bytes only, and some of LLVM's temporaries there take their type's alignment for
  // granted.
  const llvm::DataLayout layout_{machine_->createDataLayout().getStringRepresentation() +
                                 "-v256:128-v512:128-v1024:128-v2048:128-v4096:128"};
  // In it references are non-integral.
  const llvm::DataLayout optimizerLayout_{layout_.getStringRepresentation() +
                                          "-ni:" + std::to_string(kHeapAddressSpace)};
  Optimizer optimizer_{*machine_};
};

}  // namespace

extern "C" {

// An empty `baseline` is this processor.
[[gnu::visibility("default")]] BackEnd* jkilnCreateLlvmBackEnd(Containment& containment,
                                                               std::string_view baseline) {
  static std::once_flag started;
  std::call_once(started, startLlvm);
  return new LlvmBackEnd(containment, baseline);
}

// The linker sends LLVM's static destructors here, to be forgotten: a compilation may be running at exit.
// NOLINTNEXTLINE(readability-identifier-naming)
int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }

}  // extern "C"

}  // namespace jkiln::jit
