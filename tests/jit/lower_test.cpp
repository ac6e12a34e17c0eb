#include <gmock/gmock.h>

#include "tests/jit/ir_text.h"

namespace jkiln::jit {
namespace {

using testing::HasSubstr;

using Lower = PassTest;
using SkipCardMarks = PassTest;

TEST_F(Lower, BumpsTheAllocationBuffer) {
  constexpr std::string_view kBefore = R"(
b0:
  v1 = NewInstance (Point) : exact Point!
      at T.m@0 [] []
  Return (v1)
)";
  EXPECT_EQ(after({lower}, kBefore), R"(
b0:
  v52 = CurrentThread : long
  v55 = Load runtime long +16 opaque (v52, 0) : long
  v56 = Add (v55, 24L) : long
  v57 = Load runtime long +24 opaque (v52, 0) : long
  v58 = Compare u> (v56, v57) : bool
  Branch (v58) -> b11 -> b12
b11:
  v64 = ZeroExtend (Point) : long
  v65 = CallRuntime NewInstance (v64) : exact Point!
      at T.m@0 [] []
  Jump -> b10
b12:
  Store runtime long +16 opaque (v52, 0, v56)
  Store runtime int +0 opaque (v55, 0, Point)
  v62 = MakeReference (v55) : exact Point!
  Jump -> b10
b10:
  v67 = Phi (v62, v65) : exact Point!
  Return (v67)
)");
}

TEST_F(Lower, TestsAnInterfaceWithoutABranch) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point!
  v1 = ClassOf (v0) : int
  v2 = IsSubtype (v1, Drawable) : bool
  v3 = ZeroExtend (v2) : int
  Return (v3)
)";
  EXPECT_EQ(after({lower}, kBefore), R"(
b0:
  v0 = Parameter 0 : Point!
  v61 = Load immutable int +0 (v0, 0) : int
  v54 = Load immutable int +44 (v61, 0) : int
  v55 = Mul (v54, Drawable) : int
  v56 = Load immutable byte +48 (v61, 0) : int
  v57 = UShr (v55, v56) : int
  v58 = Load immutable int +40 (v61, 0) : int
  v59 = Load immutable int +0 (v58, v57) : int
  v60 = Compare == (v59, Drawable) : bool
  v3 = ZeroExtend (v60) : int
  Return (v3)
)");
}

TEST_F(Lower, NeverDividesByMinusOne) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : int
  v1 = Parameter 1 : int
  v2 = JavaDiv (v0, v1) : int
  v3 = JavaRem (v2, 10) : int
  Return (v3)
)";
  EXPECT_EQ(after({lower}, kBefore), R"(
b0:
  v0 = Parameter 0 : int
  v1 = Parameter 1 : int
  v59 = Compare == (v1, -1) : bool
  v60 = Select (v59, 1, v1) : int
  v61 = Div (v0, v60) : int
  v62 = Neg (v0) : int
  v63 = Select (v59, v62, v61) : int
  v58 = Rem (v63, 10) : int
  Return (v58)
)");
}

TEST_F(SkipCardMarks, HoldsUntilTheNextSafepoint) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Parameter 1 : int
  v2 = NewInstance (Point) : exact Point!
      at T.m@0 [v0] []
  Store .next (v2, 0, v0)
  v3 = NewInstance (Point) : exact Point!
      at T.m@4 [v2] []
  Store .next (v2, 0, v3)
  Store .next (v2, 0, null)
  Return (v2)
)";
  EXPECT_EQ(after({skipCardMarks}, kBefore), R"(
b0:
  v0 = Parameter 0 : Point
  v2 = NewInstance (Point) : exact Point!
      at T.m@0 [v0] []
  Store .next (v2, 0, v0) no-card
  v3 = NewInstance (Point) : exact Point!
      at T.m@4 [v2] []
  Store .next (v2, 0, v3)
  Store .next (v2, 0, null) no-card
  Return (v2)
)");
}

using GroupAllocations = PassTest;

std::string twoObjects(std::string_view between, std::string_view secondThrows = "") {
  return fmt::format(R"(
b0:
  v0 = NewInstance (Point) : exact Point!
      at T.m@0 [] []
  {}
  v1 = NewInstance (Point) {} : exact Point!
      at T.m@7 [v0] []
  Store .next (v0, 0, v1)
  Return (v0)
)",
                     between, secondThrows);
}

TEST_F(GroupAllocations, TestsTheBufferOnceAndNeedsNoBarrier) {
  const std::string ir =
      after({groupAllocations, skipCardMarks, lower, expandBarriers}, twoObjects("Store .x (v0, 0, 1)"));
  EXPECT_EQ(ir.find("Branch"), ir.rfind("Branch"));
  EXPECT_THAT(
      ir, testing::AllOf(HasSubstr(", 48L)"), HasSubstr("keepAsNew"), testing::Not(HasSubstr("AddressOf"))));
}

TEST_F(GroupAllocations, MovesNoArrayAboveItsFilledCount) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : int
  v1 = NewInstance (Point) : exact Point!
      at T.m@0 [] []
  v2 = Add (v0, 1) : int
  v3 = NewArray ([I, 2, v2) : exact [I!
      at T.m@7 [v1] []
  Store .next (v1, 0, v3)
  Return (v1)
)";
  EXPECT_THAT(after({groupAllocations}, kBefore), HasSubstr("NewArray ([I, 2) after v1"));
}

TEST_F(GroupAllocations, StopsAtASafepoint) {
  const std::string text = twoObjects("Poll\n      at T.m@3 [v0] []");
  EXPECT_EQ(after({groupAllocations}, text), after({}, text));
}

TEST_F(GroupAllocations, KeepsAnObjectWithinItsHandler) {
  const std::string text = twoObjects("Store .x (v0, 0, 1)", "or-deoptimize");
  EXPECT_EQ(after({groupAllocations}, text), after({}, text));
}

}  // namespace
}  // namespace jkiln::jit
