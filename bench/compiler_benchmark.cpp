// Compilation, from bytecode to machine code, of the same methods at each level. Reports bytecode a second.

#include <algorithm>
#include <vector>

#include <benchmark/benchmark.h>

#include "jit/builder/builder.h"
#include "jit/driver/llvm_library.h"
#include "jit/passes/pipeline.h"
#include "jit/quick/quick_back_end.h"
#include "tests/jit/static_facts.h"
#include "tests/jit/test_target.h"

namespace jkiln::jit {
namespace {

// Every method has run, and every branch has gone both ways. The answers that take a search are kept, as the
// VM keeps what it has resolved.
class WarmFacts final : public test::StaticFacts {
 public:
  MethodCounts historyOf(MethodId /*method*/) override { return {.hasProfile = true, .calls = 1000}; }
  BranchCounts branchCounts(MethodId /*method*/, uint32_t /*bci*/) override { return {500, 500}; }

  ClassId classAt(MethodId from, uint32_t index) override {
    return recall(classes_, from, index, [&] { return StaticFacts::classAt(from, index); });
  }
  FieldId fieldAt(MethodId from, uint32_t bci) override {
    return recall(fields_, from, bci, [&] { return StaticFacts::fieldAt(from, bci); });
  }
  std::optional<CallFacts> callAt(MethodId from, uint32_t bci) override {
    return recall(calls_, from, bci, [&] { return StaticFacts::callAt(from, bci); });
  }

 private:
  template <typename Answer>
  using Answers = std::unordered_map<uint64_t, Answer>;

  template <typename Answer, typename Find>
  static Answer recall(Answers<Answer>& answers, MethodId method, uint32_t place, Find find) {
    const auto [entry, isNew] = answers.try_emplace(uint64_t{std::to_underlying(method)} << 32U | place);
    if (isNew) entry->second = find();
    return entry->second;
  }

  Answers<ClassId> classes_;
  Answers<FieldId> fields_;
  Answers<std::optional<CallFacts>> calls_;
};

void compileMethods(benchmark::State& state, Level level) {
  const CompilerOptions options;
  const auto backEnd =
      level == Level::Llvm ? loadLlvmBackEnd(JKILN_LIBRARY_FOLDER, options) : createQuickBackEnd();
  if (!backEnd) return state.SkipWithError(backEnd.error().c_str());
  WarmFacts facts;
  std::vector<MethodId> methods;
  for (const auto* name :
       {"java/util/HashMap", "java/util/ArrayList", "java/util/TimSort", "java/lang/Long"}) {
    std::ranges::copy_if(facts.methodsOf(facts.classNamed(ClassId::None, name)), std::back_inserter(methods),
                         [&](MethodId method) { return facts.about(method).code != nullptr; });
  }
  // This loads the classes that they use.
  for (const MethodId method : methods) {
    benchmark::DoNotOptimize(buildGraph(facts, testTarget(), {.method = method, .level = level}));
  }

  int64_t bytes = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    for (const MethodId method : methods) {
      const std::unique_ptr<Graph> graph =
          buildGraph(facts, testTarget(), {.method = method, .level = level}).value();
      runPipeline(*graph, facts, {.level = level});
      JKILN_CHECK((*backEnd)->compile(*graph, nullptr));
      bytes += facts.about(method).code->size();
    }
  }
  state.SetBytesProcessed(bytes);
}

// LLVM works on a thread of its own.
BENCHMARK_CAPTURE(compileMethods, profiling, Level::Profiling)
    ->MeasureProcessCPUTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(compileMethods, quick, Level::Quick)
    ->MeasureProcessCPUTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(compileMethods, llvm, Level::Llvm)->MeasureProcessCPUTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace jkiln::jit
