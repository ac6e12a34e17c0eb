#include "tests/jit/ir_text.h"

namespace jkiln::jit {
namespace {

using NumberValues = PassTest;
using ThreadBranches = PassTest;
using SimplifyControlFlow = PassTest;
using EliminateLoads = PassTest;

TEST_F(NumberValues, DropsATestThatABranchHasMade) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Parameter 1 : int
  v2 = Compare == (v0, null) : bool
  Branch (v2) -> b1 -> b2
b1:
  Return (0)
b2:
  v3 = Compare != (v0, null) : bool
  v4 = Guard null-check (v3)
      at T.m@1 [v0] []
  v5 = Refine (v0) after v4 : Point!
  v6 = Load .x (v5, 0) : int
  v7 = Add (v6, v1) : int
  v8 = Add (v1, v6) : int
  v9 = Mul (v7, v8) : int
  Return (v9)
)";
  EXPECT_EQ(after({numberValues}, kBefore), R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Parameter 1 : int
  v2 = Compare == (v0, null) : bool
  Branch (v2) -> b1 -> b2
b1:
  Return (0)
b2:
  v57 = Refine (v0) : Point!
  v6 = Load .x (v57, 0) : int
  v7 = Add (v6, v1) : int
  v9 = Mul (v7, v7) : int
  Return (v9)
)");
}

TEST_F(NumberValues, KnowsThatACounterStaysInItsArray) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : exact [I!
  v1 = ArrayLength (v0) : int
  Jump -> b1
b1:
  v2 = Phi (0, v6) : int
  v3 = Compare < (v2, v1) : bool
  Branch (v3) -> b2 -> b3
b2:
  v4 = Compare u< (v2, v1) : bool
  v5 = Guard range-check (v4)
      at T.m@1 [v0] []
  v6 = Add (v2, 1) : int
  v7 = Compare u< (v6, v1) : bool
  v8 = Guard range-check (v7)
      at T.m@2 [v0] []
  Jump -> b1
b3:
  Return
)";
  EXPECT_EQ(after({numberValues}, kBefore), R"(
b0:
  v0 = Parameter 0 : exact [I!
  v1 = ArrayLength (v0) : int
  Jump -> b1
b1:
  v2 = Phi (0, v6) : int
  v3 = Compare < (v2, v1) : bool
  Branch (v3) -> b2 -> b3
b2:
  v6 = Add (v2, 1) : int
  v7 = Compare u< (v6, v1) : bool
  v8 = Guard range-check (v7)
      at T.m@2 [v0] []
  Jump -> b1
b3:
  Return
)");
}

TEST_F(NumberValues, UsesTheTypeOfAPhi) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Pixel!
  v1 = Parameter 1 : Pixel!
  Jump -> b1
b1:
  v2 = Phi (v0, v3) : ref
  v3 = Phi (v1, v2) : ref
  v4 = ClassOf (v2) : int
  v5 = IsSubtype (v4, Point) : bool
  v6 = Guard cast-check (v5)
      at T.m@1 [v2] []
  Store .x (v2, 0, 1)
  Jump -> b1
)";
  EXPECT_EQ(after({inferTypes, numberValues}, kBefore), R"(
b0:
  v0 = Parameter 0 : Pixel!
  v1 = Parameter 1 : Pixel!
  Jump -> b1
b1:
  v2 = Phi (v0, v3) : Pixel!
  v3 = Phi (v1, v2) : Pixel!
  Store .x (v2, 0, 1)
  Jump -> b1
)");
}

TEST_F(ThreadBranches, SkipsTheTestOfAFlag) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Parameter 1 : int
  v2 = Compare < (v1, 5) : bool
  Branch (v2) -> b1 -> b2
b1:
  Jump -> b3
b2:
  Jump -> b3
b3:
  v3 = Phi (1, 0) : int
  v4 = Compare == (v3, 0) : bool
  Branch (v4) -> b4 -> b5
b4:
  Return (10)
b5:
  Return (20)
)";
  EXPECT_EQ(after({threadBranches}, kBefore), R"(
b0:
  v1 = Parameter 1 : int
  v2 = Compare < (v1, 5) : bool
  Branch (v2) -> b11 -> b10
b11:
  Return (20)
b10:
  Return (10)
)");
}

TEST_F(SimplifyControlFlow, EndsABlockAtAGuardThatFails) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Parameter 1 : int
  v2 = Guard cast-check (false)
      at T.m@1 [v1] []
  Jump -> b1
b1:
  Return (v1)
)";
  EXPECT_EQ(after({}, kBefore), R"(
b0:
  v1 = Parameter 1 : int
  Deoptimize cast-check
      at T.m@1 [v1] []
)");
}

TEST_F(EliminateLoads, KeepsFieldsButNotElementsAcrossARawStore) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point!
  v1 = Parameter 1 : ref!
  v2 = Parameter 2 : ref!
  Store .x (v0, 0, 7)
  Store int[] (v1, 0, 8)
  Store raw (v2, 16, 9)
  v3 = Load .x (v0, 0) : int
  v4 = Load int[] (v1, 0) : int
  v5 = Add (v3, v4) : int
  Return (v5)
)";
  const std::string ir = after({eliminateLoads}, kBefore);
  EXPECT_FALSE(ir.contains("Load .x")) << ir;
  EXPECT_TRUE(ir.contains("Load int[]")) << ir;
}

TEST_F(EliminateLoads, StopsAtWhatMayWriteOrOrders) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : Point!
  v1 = Parameter 1 : Point!
  Store .x (v0, 0, 7)
  Store .y (v1, 0, 8)
  v2 = Load .x (v0, 0) : int
  Store .x (v1, 0, v2)
  v3 = Load .x (v0, 0) : int
  v4 = Load .y volatile (v0, 0) : int
  v5 = Load .x (v0, 0) : int
  v6 = Add (v3, v5) : int
  Return (v6)
)";
  EXPECT_EQ(after({eliminateLoads}, kBefore), R"(
b0:
  v0 = Parameter 0 : Point!
  v1 = Parameter 1 : Point!
  Store .x (v0, 0, 7)
  Store .y (v1, 0, 8)
  Store .x (v1, 0, 7)
  v3 = Load .x (v0, 0) : int
  v4 = Load .y volatile (v0, 0) : int
  v5 = Load .x (v0, 0) : int
  v6 = Add (v3, v5) : int
  Return (v6)
)");
}

using FinalFields = PassTest;

std::string loadOfNewObject(std::string_view field, std::string_view between) {
  return fmt::format(R"(
b0:
  v0 = NewInstance (Point) : exact Point!
      at T.m@0 [] []
  Store {0} (v0, 0, 7)
  {1}
  Call (T.m, v0)
      after T.m@5 [] []
  v1 = Load {0} (v0, 0) : int
  Return (v1)
)",
                     field, between);
}

TEST_F(FinalFields, OutlastACallAsOthersDoNot) {
  EXPECT_TRUE(after({eliminateLoads}, loadOfNewObject(".id", "SpinWait")).contains("Return (7)"));
  EXPECT_TRUE(after({eliminateLoads}, loadOfNewObject(".x", "SpinWait")).contains("Return (v1)"));
}

TEST_F(FinalFields, DoNotOutlastAnOrderedStore) {
  EXPECT_TRUE(after({eliminateLoads}, loadOfNewObject(".id", "Store .id volatile (v0, 0, 8)"))
                  .contains("Return (v1)"));
}

}  // namespace
}  // namespace jkiln::jit
