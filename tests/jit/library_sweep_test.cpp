#include <gtest/gtest.h>

#include "classfile/control_flow.h"
#include "jit/ir/builder.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "jit/passes/pipeline.h"
#include "jit/quick/quick_back_end.h"
#include "tests/jit/static_facts.h"

namespace jkiln::jit {
namespace {

// Arbitrary but steady answers, which need not agree with each other: the IR must be sound whatever they are.
class ArbitraryFacts final : public test::StaticFacts {
 public:
  ClassId classAt(MethodId from, uint32_t index) override {
    return oneIn(20, from, index) ? ClassId::None : StaticFacts::classAt(from, index);
  }
  FieldId fieldAt(MethodId from, uint32_t bci) override {
    return oneIn(20, from, bci) ? FieldId::None : StaticFacts::fieldAt(from, bci);
  }
  std::optional<CallFacts> callAt(MethodId from, uint32_t bci) override {
    return oneIn(20, from, bci) ? std::nullopt : StaticFacts::callAt(from, bci);
  }
  bool isInitialized(ClassId klass) override {
    return !oneIn(8, MethodId::None, static_cast<uint32_t>(klass));
  }
  bool assumeNotOverridden(MethodId method) override { return oneIn(2, method, 0); }

  MethodCounts historyOf(MethodId method) override {
    return {.hasProfile = !oneIn(10, method, 1), .calls = 100};
  }
  bool wasReached(MethodId method, uint32_t bci) override { return !oneIn(40, method, bci + 1); }
  bool hasFailed(MethodId method, uint32_t bci, DeoptReason reason) override {
    return oneIn(3, method, bci * 16 + static_cast<uint32_t>(reason));
  }
  BranchCounts branchCounts(MethodId method, uint32_t bci) override {
    return {oneIn(8, method, bci) ? 0U : 100U, oneIn(8, method, bci + 1) ? 0U : 300U};
  }
  std::vector<uint32_t> switchCounts(MethodId method, uint32_t bci, uint32_t rows) override {
    std::vector<uint32_t> counts;
    for (uint32_t row = 0; row <= rows; ++row) {
      counts.push_back(oneIn(3, method, bci + row) ? 0 : 50);
    }
    return counts;
  }
  SeenTypes seenTypes(MethodId method, uint32_t bci) override {
    SeenTypes seen{.otherCount = oneIn(2, method, bci) ? 100U : 0U,
                   .nullCount = oneIn(2, method, bci + 1) ? 100U : 0U};
    for (const std::string_view name : {"java/lang/String", "java/util/ArrayList", "java/util/HashMap"}) {
      if (oneIn(2, method, bci + name.size())) seen.rows.push_back({classNamed(ClassId::None, name), 1000});
    }
    seen.total = seen.otherCount + seen.nullCount + 1000 * seen.rows.size();
    return seen;
  }

 private:
  static bool oneIn(uint64_t chances, MethodId method, uint64_t salt) {
    uint64_t mixed = (static_cast<uint64_t>(method) << 32 | salt) * 0x9e37'79b9'7f4a'7c15 + chances;
    mixed = (mixed ^ mixed >> 29) * 0xbf58'476d'1ce4'e5b9;
    return (mixed >> 32) % chances == 0;
  }
};

void compile(Facts& facts, const BuildRequest& request) {
  auto graph = buildGraph(facts, request);
  const std::string name = facts.about(request.method).fullName();
  ASSERT_TRUE(graph) << name << ": " << nameOf(graph.error());
  ASSERT_EQ(findFlaw(**graph), "") << name << "\n" << printGraph(**graph, facts);
  runPipeline(**graph, facts, {.level = request.level, .verifies = true});
  if (request.level == Level::Llvm) return;
  if (const auto backEnd = createQuickBackEnd()) EXPECT_TRUE((*backEnd)->compile(**graph, nullptr)) << name;
}

void compileAtEachLevel(Facts& facts, BuildRequest request) {
  for (const Level level : {Level::Profiling, Level::Quick, Level::Llvm}) {
    request.level = level;
    compile(facts, request);
  }
}

class LibrarySweep : public testing::TestWithParam<const char*> {};

TEST_P(LibrarySweep, EveryMethodAndLoopGivesSoundIr) {
  ArbitraryFacts facts;
  for (const MethodId method : facts.methodsOf(facts.classNamed(ClassId::None, GetParam()))) {
    const classfile::Code* code = facts.about(method).code;
    if (code == nullptr) continue;
    compileAtEachLevel(facts, {.method = method, .usesProfile = false});
    compileAtEachLevel(facts, {.method = method});
    const classfile::ControlFlow flow(*code);
    for (const classfile::BasicBlock& block : flow.blocks()) {
      if (block.isLoopHeader && !block.isHandler)
        compileAtEachLevel(facts, {.method = method, .osrBci = block.startBci});
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Jdk, LibrarySweep,
    testing::Values("java/lang/String", "java/lang/Class", "java/lang/Math", "java/lang/ClassLoader",
                    "java/util/Arrays", "java/util/HashMap", "java/util/DualPivotQuicksort",
                    "java/util/concurrent/ConcurrentHashMap", "java/util/concurrent/ForkJoinPool",
                    "java/util/regex/Pattern", "java/math/BigDecimal", "java/io/ObjectInputStream",
                    "jdk/internal/misc/Unsafe", "jdk/internal/org/objectweb/asm/ClassReader"));

}  // namespace
}  // namespace jkiln::jit
