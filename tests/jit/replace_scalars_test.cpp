#include "tests/jit/ir_text.h"

namespace jkiln::jit {
namespace {

using ReplaceScalars = PassTest;

TEST_F(ReplaceScalars, DescribesALockedObjectToTheInterpreter) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Parameter 1 : int
  v2 = NewInstance (Point) : exact Point!
      at T.m@0 [v1] []
  Store .x (v2, 0, v1)
  Store .next (v2, 0, v2)
  MonitorEnter (v2)
      at T.m@3 [v2] [] locked v2
  v3 = Compare > (v1, 0) : bool
  v4 = Guard unreached (v3)
      at T.m@4 [v2] [] locked v2
  MonitorExit (v2)
  v5 = Load .x (v2, 0) : int
  v6 = Load .y (v2, 0) : int
  v7 = Sub (v6, v5) : int
  Return (v7)
)";
  EXPECT_EQ(after({replaceScalars}, kBefore), R"(
b0:
  v1 = Parameter 1 : int
  v3 = Compare > (v1, 0) : bool
  v4 = Guard unreached (v3)
      at T.m@4 [v2] [] elided v2
      v2 is a Point +8=v1 +16=v2
  v7 = Sub (0, v1) : int
  Return (v7)
)");
}

TEST_F(ReplaceScalars, AllocatesOnlyOnThePathThatEscapes) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Parameter 1 : int
  v2 = NewInstance (Point) : exact Point!
      at T.m@0 [v1] []
  Store .x (v2, 0, v1)
  v3 = Compare < (v1, 0) : bool
  Branch (v3) -> b1 -> b2
b1: frequency 0.01
  Call (T.m, v2)
      after T.m@5 [v1] []
  Jump -> b2
b2:
  Return (v1)
)";
  EXPECT_EQ(after({replaceScalars}, kBefore), R"(
b0:
  v1 = Parameter 1 : int
  v3 = Compare < (v1, 0) : bool
  Branch (v3) -> b1 -> b2
b1:
  v59 = NewInstance (Point) or-deoptimize : exact Point!
      at T.m@0 [v1] []
  Store .x (v59, 0, v1)
  Publish (v59)
  Call (T.m, v59)
      after T.m@5 [v1] []
  Jump -> b2
b2:
  Return (v1)
)");
}

TEST_F(ReplaceScalars, DoesNotRestartBeforeASideEffect) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point!
  v1 = Parameter 1 : int
  v2 = NewInstance (Point) : exact Point!
      at T.m@0 [v1] []
  Store .x (v0, 0, v1)
  v3 = Compare < (v1, 0) : bool
  Branch (v3) -> b1 -> b2
b1: frequency 0.01
  Return (v2)
b2:
  Return (null)
)";
  EXPECT_EQ(after({replaceScalars}, kBefore), R"(
b0:
  v0 = Parameter 0 : Point!
  v1 = Parameter 1 : int
  v2 = NewInstance (Point) : exact Point!
      at T.m@0 [v1] []
  Store .x (v0, 0, v1)
  v3 = Compare < (v1, 0) : bool
  Branch (v3) -> b1 -> b2
b1:
  Return (v2)
b2:
  Return (null)
)");
}

TEST_F(ReplaceScalars, CarriesANewObjectAroundALoop) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Parameter 1 : int
  v2 = NewInstance (Point) : exact Point!
      at T.m@0 [v1] []
  Jump -> b1
b1: frequency 100
  v3 = Phi (v2, v6) : exact Point!
  Poll
      at T.m@2 [v1, v3] []
  v4 = Load .x (v3, 0) : int
  v5 = Compare < (v4, v1) : bool
  Branch (v5) -> b2 -> b3
b2: frequency 99
  v6 = NewInstance (Point) : exact Point!
      at T.m@7 [v1, v3] []
  v7 = Add (v4, 3) : int
  Store .x (v6, 0, v7)
  Jump -> b1
b3:
  Return (v3)
)";
  EXPECT_EQ(after({replaceScalars}, kBefore), R"(
b0:
  v1 = Parameter 1 : int
  Jump -> b1
b1:
  v61 = Phi (0, v7) : int
  Poll
      at T.m@2 [v1, v3] []
      v3 is a Point +8=v61
  v5 = Compare < (v61, v1) : bool
  Branch (v5) -> b2 -> b3
b2:
  v7 = Add (v61, 3) : int
  Jump -> b1
b3:
  v62 = NewInstance (Point) or-deoptimize : exact Point!
      at T.m@2 [v1, v3] []
      v3 is a Point +8=v61
  Store .x (v62, 0, v61)
  Publish (v62)
  Return (v62)
)");
}

TEST_F(ReplaceScalars, KeepsTheIdentityOfAnObjectWithTwoNames) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Parameter 1 : int
  v2 = NewInstance (Point) : exact Point!
      at T.m@0 [v1] []
  v3 = Compare < (v1, 0) : bool
  Branch (v3) -> b1 -> b2
b1: frequency 0.5
  v4 = NewInstance (Point) : exact Point!
      at T.m@4 [v1, v2] []
  Jump -> b3
b2: frequency 0.5
  Jump -> b3
b3:
  v5 = Phi (v4, v2) : exact Point!
  Store .x (v5, 0, 1)
  v6 = Load .x (v2, 0) : int
  Return (v6)
)";
  EXPECT_EQ(after({replaceScalars}, kBefore), R"(
b0:
  v1 = Parameter 1 : int
  v2 = NewInstance (Point) : exact Point!
      at T.m@0 [v1] []
  v3 = Compare < (v1, 0) : bool
  Branch (v3) -> b1 -> b3
b1:
  v4 = NewInstance (Point) : exact Point!
      at T.m@4 [v1, v2] []
  Jump -> b3
b3:
  v5 = Phi (v4, v2) : exact Point!
  Store .x (v5, 0, 1)
  v6 = Load .x (v2, 0) : int
  Return (v6)
)");
}

TEST_F(ReplaceScalars, TakesASmallArrayApart) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Parameter 1 : int
  v2 = NewArray ([I, 2) : exact [I!
      at T.m@0 [v1] []
  v3 = Compare < (v1, 0) : bool
  Branch (v3) -> b1 -> b2
b1:
  Store int[] (v2, 1, v1)
  Jump -> b2
b2:
  v4 = Load int[] (v2, 1) : int
  Return (v4)
)";
  EXPECT_EQ(after({replaceScalars}, kBefore), R"(
b0:
  v1 = Parameter 1 : int
  v3 = Compare < (v1, 0) : bool
  Branch (v3) -> b2 -> b10
b10:
  Jump -> b2
b2:
  v59 = Phi (0, v1) : int
  Return (v59)
)");
}

TEST_F(ReplaceScalars, ZeroesAnArrayWhoseStoresOfZeroItDrops) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : int
  v1 = NewArray ([I, 2, 2) : exact [I!
      at T.m@0 [v0] []
  Store int[] (v1, 0, 0)
  Store int[] (v1, 1, v0)
  v2 = Compare < (v0, 0) : bool
  Branch (v2) -> b1 -> b2
b1: frequency 0.01
  Call (T.m, v1)
      after T.m@5 [v0] []
  Jump -> b2
b2:
  Return (v0)
)";
  EXPECT_THAT(after({replaceScalars}, kBefore), testing::HasSubstr("NewArray ([I, 2)"));
}

}  // namespace
}  // namespace jkiln::jit
