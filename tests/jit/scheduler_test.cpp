#include "jit/policy/scheduler.h"

#include <fstream>

#include <gmock/gmock.h>

#include "jit/policy/policies.h"
#include "tests/jit/fake_method.h"

namespace jkiln::jit {
namespace {

using testing::HasSubstr;

class Scheduling : public testing::Test {
 protected:
  void use(std::string_view text, const Resources& resources = {}) {
    policy = std::move(createPolicy(text).value());
    scheduler.emplace(*policy, resources,
                      [this](const Verdict& verdict) { actions.push_back(verdict.action); });
  }

  // The level that is requested, or Interpreter for none.
  static Level levelOf(const Scheduler::Outcome& outcome) {
    return outcome.request ? outcome.request->level : Level::Interpreter;
  }

  Level afterCalls(FakeMethod& subject, uint32_t calls) {
    subject.counts.calls = calls;
    return levelOf(scheduler->onCall(subject, false));
  }

  Level afterSample(FakeMethod& subject, double millis) {
    scheduler->onProcessorTime(millis);
    return levelOf(
        scheduler->onSample(subject, kWholeMethod, subject.codeAt(kWholeMethod).level, millis, false));
  }

  void compileNext(Lane lane) {
    const Request request = scheduler->take(lane).value();
    static_cast<FakeMethod*>(request.method)->code[request.osrBci] = {request.level, 800};
    scheduler->onCompiled(request, scheduler->resources().costs.compileMillis(request.level, request.size));
  }

  FakeMethod method;
  std::unique_ptr<Policy> policy;
  std::optional<Scheduler> scheduler;
  std::vector<Verdict::Action> actions;
};

TEST_F(Scheduling, ThresholdGoesByFixedCounts) {
  use("threshold,calls=1000");
  EXPECT_EQ(afterCalls(method, 99), Level::Interpreter);
  EXPECT_EQ(afterCalls(method, 100), Level::Profiling);
  EXPECT_TRUE(method.isBusy);
  compileNext(Lane::Quick);
  EXPECT_FALSE(method.isBusy);
  EXPECT_EQ(afterCalls(method, 999), Level::Interpreter);
  EXPECT_EQ(afterCalls(method, 1000), Level::Llvm);
}

TEST_F(Scheduling, UsesTheNearestTierThatIsOn) {
  use("threshold,calls=1000", {.hasQuick = false});
  EXPECT_EQ(afterCalls(method, 500), Level::Interpreter);
  EXPECT_EQ(afterCalls(method, 1000), Level::Llvm);

  FakeMethod other;
  use("threshold,calls=1000", {.hasLlvm = false});
  EXPECT_EQ(afterCalls(other, 1000), Level::Quick);
}

TEST_F(Scheduling, FallsBackOnTheOtherCompilerAfterARefusal) {
  use("threshold,calls=1000");
  EXPECT_EQ(afterCalls(method, 1000), Level::Llvm);
  scheduler->onRefused(scheduler->take(Lane::Llvm).value());
  EXPECT_EQ(afterCalls(method, 1001), Level::Quick);
}

TEST_F(Scheduling, TieredRaisesItsThresholdsWithTheQueue) {
  use("tiered");
  std::array<FakeMethod, 5> others;
  for (FakeMethod& other : others) {
    EXPECT_EQ(afterCalls(other, 1000), Level::Profiling);
  }
  EXPECT_EQ(afterCalls(method, 399), Level::Interpreter);
  EXPECT_EQ(afterCalls(method, 400), Level::Profiling);
}

TEST_F(Scheduling, SamplingGoesByShare) {
  use("sampling,share=0.1");
  method.code[kWholeMethod] = {Level::Quick, 800};
  scheduler->onProcessorTime(900);
  EXPECT_EQ(afterSample(method, 20), Level::Interpreter);
  EXPECT_EQ(afterSample(method, 100), Level::Llvm);
}

TEST_F(Scheduling, CostBenefitAsksMoreOfALargerMethod) {
  use("cost-benefit,survey=off");
  FakeMethod large;
  method.code[kWholeMethod] = {Level::Quick, 200};
  large.code[kWholeMethod] = {Level::Quick, 200'000};
  EXPECT_EQ(afterSample(method, 40), Level::Llvm);
  EXPECT_EQ(afterSample(large, 40), Level::Interpreter);
  EXPECT_EQ(afterSample(large, 40'000), Level::Llvm);
}

TEST_F(Scheduling, ASurveyComesBeforeLlvmAndEndsAtItsFirstSample) {
  use("cost-benefit");
  FakeMethod hotter;
  method.code[kWholeMethod] = hotter.code[kWholeMethod] = {Level::Quick, 200};
  EXPECT_EQ(afterSample(method, 40), Level::Surveying);
  compileNext(Lane::Llvm);
  EXPECT_EQ(afterSample(hotter, 4000), Level::Surveying);
  EXPECT_EQ(afterSample(method, 1), Level::Llvm);
  EXPECT_EQ(scheduler->take(Lane::Llvm)->method, &method);
}

TEST_F(Scheduling, ARefusedSurveyCostsAMethodNeitherCompiler) {
  use("cost-benefit");
  method.code[kWholeMethod] = {Level::Quick, 200};
  afterSample(method, 40);
  scheduler->onRefused(scheduler->take(Lane::Llvm).value());
  EXPECT_EQ(afterSample(method, 1), Level::Llvm);
}

TEST_F(Scheduling, EarlierRunsHastenLlvmUntilTheProgramHasSettled) {
  use("cost-benefit,runs=6");
  std::array<FakeMethod, 3> methods;
  for (const auto& [subject, runs] : {std::pair(0, 0), std::pair(1, 5), std::pair(2, 6)}) {
    methods[subject].code[kWholeMethod] = {Level::Quick, 2000};
    methods[subject].inherit({}, {}, runs);
  }
  EXPECT_EQ(afterSample(methods[0], 4), Level::Interpreter);
  EXPECT_EQ(afterSample(methods[1], 4), Level::Surveying);
  EXPECT_EQ(afterSample(methods[2], 40), Level::Interpreter);
  EXPECT_EQ(afterSample(methods[2], 400), Level::Surveying);
}

TEST_F(Scheduling, ReplayCompilesOnlyWhatAnEarlierRunDid) {
  const std::string path = testing::TempDir() + "earlier.jsonl";
  std::ofstream(path) << R"j({"event":"started","format":1}
{"event":"compiled","method":"T$$Lambda$1/0x10::run()V","tier":"llvm"}
)j";
  use("replay,calls=100,log=" + path, {.hasQuick = false});
  FakeMethod lambda("T$$Lambda$1/0x20::run()V");
  EXPECT_EQ(afterCalls(lambda, 100), Level::Llvm);
  EXPECT_EQ(afterCalls(method, 1'000'000), Level::Interpreter);
}

TEST_F(Scheduling, CompilesTheLoopOfAMethodThatIsCalledOnce) {
  use("threshold,osr=1000", {.hasQuick = false});
  method.counts = {.calls = 1, .loops = 10};
  EXPECT_FALSE(scheduler->onLoop(method, 7, false).request);
  method.counts.loops = 1'000'000;
  EXPECT_EQ(scheduler->onLoop(method, 7, false).request.value().osrBci, 7U);
}

TEST_F(Scheduling, ServesTheBestGainFirstAndDropsWhatWentCold) {
  use("threshold,calls=1000");
  FakeMethod hotter;
  afterCalls(method, 1000);
  afterCalls(hotter, 1000);
  hotter.counts.calls = 50'000;
  EXPECT_EQ(scheduler->take(Lane::Llvm).value().method, &hotter);

  scheduler->setTime(policy->coldMillis() + 1);
  EXPECT_FALSE(scheduler->take(Lane::Llvm));
  EXPECT_EQ(actions.back(), Verdict::Action::Drop);
  EXPECT_FALSE(method.isBusy);
}

TEST_F(Scheduling, AMethodThatLosesItsCodeMustHeatUpAgain) {
  use("threshold,calls=1000", {.hasQuick = false});
  afterCalls(method, 1000);
  compileNext(Lane::Llvm);
  method.code.clear();
  scheduler->onCodeLost(method, kWholeMethod, false);
  EXPECT_EQ(afterCalls(method, 1999), Level::Interpreter);
  EXPECT_EQ(afterCalls(method, 2000), Level::Llvm);
}

TEST(Policies, NameWhatIsWrongWithTheirText) {
  EXPECT_THAT(createPolicy("fast").error(), HasSubstr("Unknown policy 'fast'; the policies are threshold, "));
  EXPECT_THAT(createPolicy("threshold,call=5").error(), HasSubstr("no key 'call'; the keys are calls, "));
  EXPECT_THAT(createPolicy("threshold,calls=-1").error(),
              HasSubstr("'calls' needs a positive number, not '-1'"));
  EXPECT_THAT(createPolicy("cost-benefit,survey=no").error(), HasSubstr("'survey' is on or off, not 'no'"));
  EXPECT_THAT(createPolicy("replay").error(), HasSubstr("log=FILE"));
  EXPECT_THAT(createPolicy("replay,log=/dev/null").error(), HasSubstr("/dev/null is not an event log"));
}

}  // namespace
}  // namespace jkiln::jit
