// Stored code is right only if the compiler goes by nothing but its Facts and its Target.

#include <gtest/gtest.h>

#include "jit/builder/builder.h"
#include "jit/ir/printer.h"
#include "jit/passes/pipeline.h"
#include "tests/jit/arbitrary_facts.h"
#include "tests/jit/stored_facts.h"
#include "tests/jit/test_target.h"

namespace jkiln::jit {
namespace {

std::string loweredIrOf(Facts& facts, const Target& target, const BuildRequest& request) {
  const std::unique_ptr<Graph> graph = buildGraph(facts, target, request).value();
  runPipeline(*graph, facts, {.level = request.level});
  return printGraph(*graph, facts);
}

class Replay : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Classes, Replay,
                         testing::Values("java/util/ArrayList", "java/util/concurrent/ConcurrentHashMap",
                                         "java/lang/String"));

TEST_P(Replay, StoredAnswersGiveTheSameIr) {
  ArbitraryFacts live;
  for (const MethodId method : live.methodsOf(live.classNamed(ClassId::None, GetParam()))) {
    if (live.about(method).code == nullptr) continue;
    for (const Level level : {Level::Quick, Level::Llvm}) {
      const BuildRequest request{.method = method, .level = level};
      StoredAnswers answers;
      StoredFacts recorder(answers, &live);
      const std::string original = loweredIrOf(recorder, testTarget(), request);
      StoredFacts replayer(answers, nullptr);
      ASSERT_EQ(loweredIrOf(replayer, Target(testTarget()), request), original)
          << live.about(method).fullName();
    }
  }
}

TEST(ReplayTarget, TheLayoutComesFromTheTarget) {
  ArbitraryFacts facts;
  const BuildRequest request{
      .method = facts.methodNamed(facts.classNamed(ClassId::None, "java/util/ArrayList"), "iterator"),
      .level = Level::Profiling};
  Target other = testTarget();
  other.layout.method.calls = 123'456;
  EXPECT_FALSE(loweredIrOf(facts, testTarget(), request).contains("123456"));
  EXPECT_TRUE(loweredIrOf(facts, other, request).contains("123456"));
}

}  // namespace
}  // namespace jkiln::jit
