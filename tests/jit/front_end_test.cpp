#include "jit/driver/front_end.h"

#include <gtest/gtest.h>

#include "runtime/base/containment.h"
#include "tests/jit/static_facts.h"
#include "tests/jit/test_target.h"

namespace jkiln::jit {
namespace {

class FrontEnd : public testing::Test, public test::StaticFacts {
 protected:
  // The reason for the failure, or "lowered". `fault` runs between the builder and the passes.
  std::string run(const std::function<void()>& fault, bool verifies = false) {
    const auto graph = runFrontEnd(*this, testTarget(), {.method = method_}, {.verifies = verifies},
                                   [&](std::string_view /*stage*/, const Graph& /*graph*/) { fault(); });
    return graph ? "lowered" : graph.error();
  }

 private:
  const MethodId method_ = methodNamed(
      define(test::ClassBuilder("T").method(classfile::kAccStatic, "run", "()V", "return")), "run");
};

void failCheck() { fatal("no such block"); }

TEST_F(FrontEnd, FailedCheckFailsOneCompilation) {
  EXPECT_EQ(run(failCheck), "abandoned: no such block");
  EXPECT_EQ(run([] {}), "lowered");
}

TEST_F(FrontEnd, FailedCheckIsFatalWhileVerifying) { EXPECT_DEATH(run(failCheck, true), "no such block"); }

TEST_F(FrontEnd, FailedCheckIsFatalWhileLocksMayBeHeld) {
  const auto failInsideTheVm = [] {
    const Containment::Pause pause;
    failCheck();
  };
  EXPECT_DEATH(run(failInsideTheVm), "no such block");
}

}  // namespace
}  // namespace jkiln::jit
