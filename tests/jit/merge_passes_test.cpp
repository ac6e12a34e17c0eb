#include <gmock/gmock.h>

#include "tests/jit/ir_text.h"

namespace jkiln::jit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using DuplicateMerges = PassTest;

// A new object or the argument reaches the merge, and what is loaded from it is needed in and after a loop.
std::string loadFromEither(std::string_view frequency) {
  return fmt::format(R"(
b0:
  v0 = Parameter 0 : Point!
  v1 = Parameter 1 : int
  v2 = Compare > (v1, 0) : bool
  Branch (v2) -> b1 -> b2
b1: frequency {}
  v3 = NewInstance (Point) : exact Point!
      at T.m@0 [v1] []
  Store .x (v3, 0, 42)
  Jump -> b3
b2:
  Jump -> b3
b3:
  v4 = Phi (v3, v0) : Point!
  v5 = Load .x (v4, 0) : int
  Jump -> b4
b4:
  v6 = Phi (0, v7) : int
  Poll
      at T.m@5 [v5, v6] []
  v7 = Add (v6, v5) : int
  v8 = Compare < (v7, v1) : bool
  Branch (v8) -> b4 -> b5
b5:
  Return (v5)
)",
                     frequency);
}

TEST_F(DuplicateMerges, FreesANewObjectAndRepairsTheLaterUses) {
  const std::string ir =
      after({duplicateMerges, simplifyControlFlow, removeDeadCode, replaceScalars}, loadFromEither("0.5"));
  EXPECT_THAT(ir, AllOf(Not(HasSubstr("NewInstance")), HasSubstr("Load .x (v0, 0)"),
                        testing::ContainsRegex(R"(Phi \((v5, 42|42, v5)\))")));
}

TEST_F(DuplicateMerges, LeavesARarePathAlone) {
  EXPECT_EQ(after({duplicateMerges}, loadFromEither("0.001")), after({}, loadFromEither("0.001")));
}

std::string testOfEither(std::string_view first) {
  return fmt::format(R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Parameter 1 : int
  v9 = Parameter 2 : Point
  v2 = Compare > (v1, 0) : bool
  Branch (v2) -> b1 -> b2
b1:
  Jump -> b3
b2:
  Jump -> b3
b3:
  v3 = Phi ({}, v0) : Point
  v4 = Mul (v1, v1) : int
  v5 = Compare == (v3, null) : bool
  Branch (v5) -> b4 -> b5
b4:
  Return (v4)
b5:
  Return (0)
)",
                     first);
}

TEST_F(DuplicateMerges, FoldsATestOnThePathThatDecidesIt) {
  const std::string ir = after({duplicateMerges, simplifyControlFlow, numberValues}, testOfEither("null"));
  EXPECT_THAT(ir, AllOf(HasSubstr("Compare == (v0, null)"), Not(testing::ContainsRegex("Phi.*Point"))));
}

TEST_F(DuplicateMerges, CopiesNothingIfNoPathKnowsMore) {
  EXPECT_EQ(after({duplicateMerges}, testOfEither("v9")), after({}, testOfEither("v9")));
}

TEST_F(DuplicateMerges, KeepsTheHeaderOfALoop) {
  constexpr std::string_view kLoop = R"(
b0:
  v0 = Parameter 0 : int
  Jump -> b1
b1:
  v1 = Phi (0, v3) : int
  v2 = Compare < (v1, 9) : bool
  Branch (v2) -> b2 -> b3
b2:
  v3 = Add (v1, v0) : int
  Jump -> b1
b3:
  Return (v1)
)";
  EXPECT_EQ(after({duplicateMerges}, kLoop), after({}, kLoop));
}

using LoadsAtMerges = PassTest;

std::string loadAfter(std::string_view otherPath) {
  return fmt::format(R"(
b0:
  v0 = Parameter 0 : Point!
  v1 = Parameter 1 : int
  v2 = Compare > (v1, 0) : bool
  Branch (v2) -> b1 -> b2
b1:
  Store .x (v0, 0, 7)
  Jump -> b3
b2:
  {}
  Jump -> b3
b3:
  v3 = Load .x (v0, 0) : int
  Return (v3)
)",
                     otherPath);
}

TEST_F(LoadsAtMerges, BecomeAPhiOfWhatEachPathStored) {
  EXPECT_THAT(after({eliminateLoads}, loadAfter("Store .x (v0, 0, v1)")),
              AllOf(HasSubstr("Phi (7, v1)"), Not(HasSubstr("Load"))));
}

TEST_F(LoadsAtMerges, StayIfOnePathKnowsNothing) {
  EXPECT_THAT(after({eliminateLoads}, loadAfter("Store .y (v0, 0, v1)")), HasSubstr("Load .x"));
}

}  // namespace
}  // namespace jkiln::jit
