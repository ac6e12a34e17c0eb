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
  v60 = Convert (v1) : long
  v75 = Convert (v5) : long
  v76 = Compare < (v60, v75) : bool
  v78 = Compare <= (v1, 0) : bool
  v79 = Or (v78, v76) : bool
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

// A loop that checks `v10`, a Long that is made of the counter, as `check` says.
std::string loopOverOffsets(std::string_view shift, std::string_view check) {
  return fmt::format(R"(
b0:
  v0 = Parameter 0 : long
  v1 = Parameter 1 : long
  Jump -> b1
b1: frequency 100
  v2 = Phi (0, v3) : int
  Poll
      at T.m@2 [v2] []
  v4 = Compare < (v2, 100) : bool
  Branch (v4) -> b2 -> b3
b2: frequency 99
  v8 = Convert (v2) : long
  v9 = Shl (v8, {}) : long
  v10 = Add (v9, v0) : long
  {}
  v7 = Guard range-check (v6)
      at T.m@9 [v2] []
  v3 = Add (v2, 1) : int
  Jump -> b1
b3:
  Return (v2)
)",
                     shift, check);
}

constexpr std::string_view kAlignmentCheck = "v5 = And (v10, 3L) : long\n  v6 = Compare == (v5, 0L) : bool";

TEST_F(HoistFromLoops, ChecksALongOffsetAtBothEnds) {
  EXPECT_EQ(after({hoistFromLoops}, loopOverOffsets("2", "v6 = Compare u< (v10, v1) : bool")), R"(
b0:
  v0 = Parameter 0 : long
  v1 = Parameter 1 : long
  v76 = Add (v0, 396L) : long
  v77 = Compare >= (v1, 0L) : bool
  v78 = Compare u< (v0, v1) : bool
  v79 = Compare u< (v76, v1) : bool
  v85 = Sub (v76, v0) : long
  v88 = Compare == (v85, 396L) : bool
  v89 = And (v77, v78) : bool
  v90 = And (v89, v79) : bool
  v92 = And (v90, v88) : bool
  v96 = Guard loop-guess (v92)
      at T.m@2 [0] []
  Jump -> b1
b1:
  v2 = Phi (0, v3) : int
  Poll
      at T.m@2 [v2] []
  v4 = Compare < (v2, 100) : bool
  Branch (v4) -> b2 -> b3
b2:
  v3 = Add (v2, 1) no-wrap : int
  Jump -> b1
b3:
  Return (v2)
)");
}

TEST_F(HoistFromLoops, ChecksAlignmentOnce) {
  EXPECT_EQ(after({hoistFromLoops}, loopOverOffsets("2", kAlignmentCheck)), R"(
b0:
  v0 = Parameter 0 : long
  v64 = And (v0, 3L) : long
  v65 = Compare == (v64, 0L) : bool
  v69 = Guard loop-guess (v65)
      at T.m@2 [0] []
  Jump -> b1
b1:
  v2 = Phi (0, v3) : int
  Poll
      at T.m@2 [v2] []
  v4 = Compare < (v2, 100) : bool
  Branch (v4) -> b2 -> b3
b2:
  v3 = Add (v2, 1) no-wrap : int
  Jump -> b1
b3:
  Return (v2)
)");
}

TEST_F(HoistFromLoops, LeavesAnAlignmentThatChanges) {
  EXPECT_THAT(after({hoistFromLoops}, loopOverOffsets("1", kAlignmentCheck)),
              testing::HasSubstr("Guard range-check"));
}

TEST_F(PlacePolls, KeepsAnObjectAliveAheadOfALoopWithNoSafepoint) {
  constexpr std::string_view kBefore = R"(
b0:
  v1 = Parameter 0 : ref
  Jump -> b1
b1: frequency 100
  v2 = Phi (0, v6) : int
  Poll
      at T.m@2 [v1, v2] []
  v4 = Compare < (v2, 100) : bool
  Branch (v4) -> b2 -> b3
b2: frequency 99
  KeepAlive (v1)
  v6 = Add (v2, 1) : int
  Jump -> b1
b3:
  Return (v2)
)";
  EXPECT_EQ(after({placePolls}, kBefore), R"(
b0:
  v1 = Parameter 0 : ref
  KeepAlive (v1)
  Jump -> b1
b1:
  v2 = Phi (0, v6) : int
  v4 = Compare < (v2, 100) : bool
  Branch (v4) -> b2 -> b3
b2:
  v6 = Add (v2, 1) : int
  Jump -> b1
b3:
  Return (v2)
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
