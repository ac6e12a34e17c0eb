#include <gtest/gtest.h>

#include "classfile/control_flow.h"
#include "jit/builder/builder.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "jit/passes/pipeline.h"
#include "jit/quick/quick_back_end.h"
#include "tests/jit/arbitrary_facts.h"
#include "tests/jit/test_target.h"

namespace jkiln::jit {
namespace {

void compile(Facts& facts, const Target& target, const BuildRequest& request) {
  auto graph = buildGraph(facts, target, request);
  const std::string name = facts.about(request.method).fullName();
  ASSERT_TRUE(graph) << name << ": " << nameOf(graph.error());
  ASSERT_EQ(findFlaw(**graph), "") << name << "\n" << printGraph(**graph, facts);
  runPipeline(**graph, facts, {.level = request.level, .verifies = true});
  if (request.level == Level::Llvm) return;
  if (target.features.runsQuickCode) EXPECT_TRUE(createQuickBackEnd()->compile(**graph, nullptr)) << name;
}

void compileAtEachLevel(Facts& facts, BuildRequest request, const Target& target = testTarget()) {
  for (const Level level : {Level::Profiling, Level::Quick, Level::Surveying, Level::Llvm}) {
    request.level = level;
    compile(facts, target, request);
  }
}

class LibrarySweep : public testing::TestWithParam<const char*> {};

TEST_P(LibrarySweep, EveryMethodAndLoopGivesSoundIr) {
  ArbitraryFacts facts;
  Target withoutProfile = testTarget();
  withoutProfile.options.usesProfile = false;
  for (const MethodId method : facts.methodsOf(facts.classNamed(ClassId::None, GetParam()))) {
    const classfile::Code* code = facts.about(method).code;
    if (code == nullptr) continue;
    compileAtEachLevel(facts, {.method = method}, withoutProfile);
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
