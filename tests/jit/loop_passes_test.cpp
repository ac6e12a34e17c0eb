#include "tests/jit/ir_text.h"

namespace jkiln::jit {
namespace {

using HoistFromLoops = PassTest;
using PlacePolls = PassTest;
using UnrollLoops = PassTest;

TEST_F(HoistFromLoops, MovesChecksAheadOfACountedLoop) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : exact [I
  v1 = Parameter 1 : int
  Jump -> b1
b1: frequency 100
  v2 = Phi (0, v10) : int
  v3 = Phi (0, v9) : int
  Poll
      at T.m@2 [v0, v1, v2, v3] []
  v4 = Compare < (v2, v1) : bool
  Branch (v4) -> b2 -> b3
b2: frequency 99
  v11 = Compare != (v0, null) : bool
  v12 = Guard null-check (v11)
      at T.m@9 [v0, v1, v2, v3] []
  v13 = Refine (v0) after v12 : exact [I!
  v5 = ArrayLength (v13) : int
  v10 = Add (v2, 1) : int
  v6 = Compare u< (v10, v5) : bool
  v7 = Guard range-check (v6)
      at T.m@9 [v0, v1, v2, v3] []
  v8 = Load int[] (v13, v10) after v7 : int
  v9 = Add (v3, v8) : int
  Jump -> b1
b3:
  Return (v3)
)";
  EXPECT_EQ(after({hoistFromLoops}, kBefore), R"(
b0:
  v0 = Parameter 0 : exact [I
  v1 = Parameter 1 : int
  v11 = Compare != (v0, null) : bool
  v12 = Guard loop-guess (v11)
      at T.m@2 [v0, v1, 0, 0] []
  v13 = Refine (v0) after v12 : exact [I!
  v5 = ArrayLength (v13) : int
  v58 = Compare <= (v1, 0) : bool
  v61 = Convert (v1) : long
  v76 = Convert (v5) : long
  v77 = Compare < (v61, v76) : bool
  v79 = Or (v58, v77) : bool
  v80 = Guard loop-guess (v79)
      at T.m@2 [v0, v1, 0, 0] []
  Jump -> b1
b1:
  v2 = Phi (0, v10) : int
  v3 = Phi (0, v9) : int
  Poll
      at T.m@2 [v0, v1, v2, v3] []
  v4 = Compare < (v2, v1) : bool
  Branch (v4) -> b2 -> b3
b2:
  v10 = Add (v2, 1) no-wrap : int
  v81 = Convert (v2) : long
  v84 = Add (v81, 1L) : long
  v8 = Load int[] (v13, v84) : int
  v9 = Add (v3, v8) : int
  Jump -> b1
b3:
  Return (v3)
)");
}

TEST_F(HoistFromLoops, DoesNotRepeatAWrongGuess) {
  facts.failures = {DeoptReason::LoopGuess};
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : exact [I
  v1 = Parameter 1 : int
  Jump -> b1
b1: frequency 100
  v2 = Phi (0, v10) : int
  v3 = Phi (0, v9) : int
  Poll
      at T.m@2 [v0, v1, v2, v3] []
  v4 = Compare < (v2, v1) : bool
  Branch (v4) -> b2 -> b3
b2: frequency 99
  v11 = Compare != (v0, null) : bool
  v12 = Guard null-check (v11)
      at T.m@9 [v0, v1, v2, v3] []
  v13 = Refine (v0) after v12 : exact [I!
  v5 = ArrayLength (v13) : int
  v10 = Add (v2, 1) : int
  v6 = Compare u< (v10, v5) : bool
  v7 = Guard range-check (v6)
      at T.m@9 [v0, v1, v2, v3] []
  v8 = Load int[] (v13, v10) after v7 : int
  v9 = Add (v3, v8) : int
  Jump -> b1
b3:
  Return (v3)
)";
  EXPECT_EQ(after({hoistFromLoops}, kBefore), R"(
b0:
  v0 = Parameter 0 : exact [I
  v1 = Parameter 1 : int
  v11 = Compare != (v0, null) : bool
  Jump -> b1
b1:
  v2 = Phi (0, v10) : int
  v3 = Phi (0, v9) : int
  Poll
      at T.m@2 [v0, v1, v2, v3] []
  v4 = Compare < (v2, v1) : bool
  Branch (v4) -> b2 -> b3
b2:
  v12 = Guard null-check (v11)
      at T.m@9 [v0, v1, v2, v3] []
  v13 = Refine (v0) after v12 : exact [I!
  v5 = ArrayLength (v13) : int
  v10 = Add (v2, 1) no-wrap : int
  v6 = Compare u< (v10, v5) : bool
  v7 = Guard range-check (v6)
      at T.m@9 [v0, v1, v2, v3] []
  v8 = Load int[] (v13, v10) after v7 : int
  v9 = Add (v3, v8) : int
  Jump -> b1
b3:
  Return (v3)
)");
}

TEST_F(PlacePolls, LeavesNoneInAShortLoopOfALeaf) {
  constexpr std::string_view kBefore = R"(
b0:
  v1 = Parameter 0 : int
  CheckStack
      entering T.m@0 [v1] []
  Jump -> b1
b1: frequency 1000
  v2 = Phi (0, v6) : int
  v3 = Phi (1, v5) : int
  Poll
      at T.m@2 [v1, v2, v3] []
  v4 = Compare < (v2, 100) : bool
  Branch (v4) -> b2 -> b3
b2: frequency 999
  v5 = Xor (v3, v2) : int
  v6 = Add (v2, 1) : int
  Jump -> b1
b3:
  Return (v3)
)";
  EXPECT_EQ(after({placePolls}, kBefore), R"(
b0:
  Jump -> b1
b1:
  v2 = Phi (0, v6) : int
  v3 = Phi (1, v5) : int
  v4 = Compare < (v2, 100) : bool
  Branch (v4) -> b2 -> b3
b2:
  v5 = Xor (v3, v2) : int
  v6 = Add (v2, 1) : int
  Jump -> b1
b3:
  Return (v3)
)");
}

TEST_F(PlacePolls, PollsALongLoopBetweenStrips) {
  constexpr std::string_view kBefore = R"(
b0:
  v1 = Parameter 0 : int
  CheckStack
      entering T.m@0 [v1] []
  Jump -> b1
b1: frequency 1000
  v2 = Phi (0, v6) : int
  v3 = Phi (1, v5) : int
  Poll
      at T.m@2 [v1, v2, v3] []
  v4 = Compare < (v2, v1) : bool
  Branch (v4) -> b2 -> b3
b2: frequency 999
  v5 = Xor (v3, v2) : int
  v6 = Add (v2, 1) : int
  Jump -> b1
b3:
  Return (v3)
)";
  EXPECT_EQ(after({placePolls}, kBefore), R"(
b0:
  v1 = Parameter 0 : int
  Jump -> b10
b10:
  v60 = Phi (0, v2) : int
  v61 = Phi (1, v3) : int
  Poll
      at T.m@2 [v1, v60, v61] []
  v62 = Sub (v1, v60) : int
  v63 = Compare < (v60, v1) : bool
  v65 = Compare u> (v62, 16384) : bool
  v66 = And (v63, v65) : bool
  v67 = Add (v60, 16384) : int
  v68 = Select (v66, v67, v1) : int
  Jump -> b1
b1:
  v2 = Phi (v60, v6) : int
  v3 = Phi (v61, v5) : int
  v69 = Compare < (v2, v68) : bool
  Branch (v69) -> b2 -> b11
b2:
  v5 = Xor (v3, v2) : int
  v6 = Add (v2, 1) : int
  Jump -> b1
b11:
  v70 = Compare >= (v2, v1) : bool
  Branch (v70) -> b3 -> b10
b3:
  Return (v3)
)");
}

TEST_F(PlacePolls, KeepsThePollIfTheCounterMayWrap) {
  constexpr std::string_view kBefore = R"(
b0:
  v1 = Parameter 0 : int
  CheckStack
      entering T.m@0 [v1] []
  Jump -> b1
b1: frequency 1000
  v2 = Phi (0, v6) : int
  v3 = Phi (1, v5) : int
  Poll
      at T.m@2 [v1, v2, v3] []
  v4 = Compare <= (v2, v1) : bool
  Branch (v4) -> b2 -> b3
b2: frequency 999
  v5 = Xor (v3, v2) : int
  v6 = Add (v2, 1) : int
  Jump -> b1
b3:
  Return (v3)
)";
  EXPECT_EQ(after({placePolls}, kBefore), R"(
b0:
  v1 = Parameter 0 : int
  Jump -> b1
b1:
  v2 = Phi (0, v6) : int
  v3 = Phi (1, v5) : int
  Poll
      at T.m@2 [v1, v2, v3] []
  v4 = Compare <= (v2, v1) : bool
  Branch (v4) -> b2 -> b3
b2:
  v5 = Xor (v3, v2) : int
  v6 = Add (v2, 1) : int
  Jump -> b1
b3:
  Return (v3)
)");
}

TEST_F(UnrollLoops, CopiesTheBodyOfAShortLoop) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : int
  Jump -> b1
b1: frequency 4
  v2 = Phi (0, v6) : int
  v3 = Phi (1, v5) : int
  Poll
      at T.m@2 [v0, v2, v3] []
  v4 = Compare < (v2, 3) : bool
  Branch (v4) -> b2 -> b3
b2: frequency 3
  v5 = Mul (v3, v0) : int
  v6 = Add (v2, 1) : int
  Jump -> b1
b3:
  Return (v3)
)";
  EXPECT_EQ(after({unrollLoops, simplifyControlFlow, numberValues}, kBefore), R"(
b0:
  v0 = Parameter 0 : int
  v65 = Mul (v0, v0) : int
  v70 = Mul (v65, v0) : int
  Return (v70)
)");
}

TEST_F(UnrollLoops, LeavesALongLoop) {
  constexpr std::string_view kBefore = R"(
b0:
  v0 = Parameter 0 : int
  Jump -> b1
b1: frequency 4
  v2 = Phi (0, v6) : int
  v3 = Phi (1, v5) : int
  Poll
      at T.m@2 [v0, v2, v3] []
  v4 = Compare < (v2, 100) : bool
  Branch (v4) -> b2 -> b3
b2: frequency 3
  v5 = Mul (v3, v0) : int
  v6 = Add (v2, 1) : int
  Jump -> b1
b3:
  Return (v3)
)";
  EXPECT_EQ(after({unrollLoops}, kBefore), after({}, kBefore));
}

}  // namespace
}  // namespace jkiln::jit
