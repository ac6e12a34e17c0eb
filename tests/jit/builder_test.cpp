#include "jit/builder/builder.h"

#include <set>

#include <gmock/gmock.h>

#include "jit/ir/inlining.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "tests/jit/static_facts.h"
#include "tests/jit/test_target.h"

namespace jkiln::jit {
namespace {

using classfile::kAccPublic;
using classfile::kAccStatic;
using test::ClassBuilder;
using testing::HasSubstr;
using testing::Not;

// The profile is that of the method `run`, and by bci.
class Builder : public testing::Test, public test::StaticFacts {
 protected:
  MethodCounts historyOf(MethodId /*method*/) override { return {.hasProfile = true, .calls = 1000}; }
  bool hasFailed(MethodId /*method*/, uint32_t bci, DeoptReason reason) override {
    return failures.contains({bci, reason});
  }
  BranchCounts branchCounts(MethodId /*method*/, uint32_t bci) override { return branches[bci]; }
  SeenTypes seenTypes(MethodId /*method*/, uint32_t /*bci*/) override { return types; }

  std::string irOf(std::string_view descriptor, std::string_view code, uint32_t osrBci = kNotOsr) {
    const ClassId klass = define(holder.method(kAccPublic | kAccStatic, "run", descriptor, code));
    const auto graph = buildGraph(*this, target, {.method = methodNamed(klass, "run"), .osrBci = osrBci});
    EXPECT_EQ(findFlaw(**graph), "");
    return "\n" + printGraph(**graph, *this, detail);
  }

  ClassBuilder holder{"T"};
  Target target = testTarget();
  PrintDetail detail = PrintDetail::Code;
  std::set<std::pair<uint32_t, DeoptReason>> failures;
  std::map<uint32_t, BranchCounts> branches;
  SeenTypes types;
};

TEST_F(Builder, ChecksAnArrayOnce) {
  EXPECT_EQ(irOf("([II)I", "aload_0, iload_1, iaload, aload_0, iload_1, iaload, iadd, ireturn"), R"(
b0:
  v0 = Parameter 0 : exact [I
  v1 = Parameter 1 : int
  CheckStack
  v4 = Compare != (v0, null) : bool
  v5 = Guard null-check (v4)
  v6 = Refine (v0) after v5 : exact [I!
  v8 = ArrayLength (v6) : int
  v9 = Compare u< (v1, v8) : bool
  v10 = Guard range-check (v9)
  v11 = Load int[] (v6, v1) after v10 : int
  v14 = Load int[] (v6, v1) after v10 : int
  v15 = Add (v11, v14) : int
  Return (v15)
)");
}

TEST_F(Builder, OneCheckCoversAllCoverageProbes) {
  holder.method(kAccPublic | kAccStatic | classfile::kAccNative, "probes", "()[Z", "");
  const std::string code =
      "invokestatic T probes ()[Z, astore_0, aload_0, iconst_2, iconst_1, bastore, aload_0, bipush 9, "
      "iconst_1, bastore, return";
  const std::string ir = irOf("()V", code);
  EXPECT_THAT(ir, testing::AllOf(HasSubstr(", 9) : bool"), Not(HasSubstr(", 2) : bool"))));
}

TEST_F(Builder, LeavesOutTheSetUpOfALazyGetterThatHasRun) {
  holder.field(kAccStatic, "value", "[Z");
  branches[4] = {.taken = 1000, .notTaken = 1};
  const std::string ir = irOf("()[Z",
                              "getstatic T value [Z, dup, ifnonnull done, pop, iconst_3, newarray Z, dup, "
                              "putstatic T value [Z, done:, areturn");
  EXPECT_THAT(ir, testing::AllOf(HasSubstr("Guard unreached"), Not(HasSubstr("NewArray"))));
}

// A mask between the phi and its test would keep threadBranches from the two.
TEST_F(Builder, DoesNotMaskABooleanThatIsChosenFromConstants) {
  branches[1] = {1, 1};
  const std::string ir = irOf("(I)Z", "iload_0, ifeq no, iconst_1, goto end, no:, iconst_0, end:, ireturn");
  EXPECT_THAT(ir, HasSubstr("Phi"));
  EXPECT_THAT(ir, Not(HasSubstr("And")));
}

TEST_F(Builder, MasksABooleanThatALoopMayChange) {
  branches[6] = {1, 1};
  EXPECT_THAT(irOf("(I)Z",
                   "iconst_0, istore_1, top:, iload_1, iconst_1, iand, iload_0, if_icmpeq end,"
                   "iinc 1 3, goto top, end:, iconst_0, ireturn"),
              HasSubstr("And"));
}

TEST_F(Builder, GoesStraightToTheHandlerOfACheckThatHasFailed) {
  failures = {{2, DeoptReason::ZeroDivisor}};
  EXPECT_EQ(irOf("(II)I",
                 "try:, iload_0, iload_1, idiv, ireturn, catch:, iconst_m1, ireturn,"
                 ".catch try catch catch java/lang/ArithmeticException"),
            R"(
b0:
  v0 = Parameter 0 : int
  v1 = Parameter 1 : int
  CheckStack
  v5 = Compare != (v1, 0) : bool
  Branch (v5) -> b1 -> b2
b1: <- b0
  v3 = JavaDiv (v0, v1) : int
  Return (v3)
b2: <- b0
  v10 = ZeroExtend (java/lang/ArithmeticException) : long
  v11 = CallRuntime CatchThrow (v10, 17) or-deoptimize : exact java/lang/ArithmeticException!
  Return (-1)
)");
}

TEST_F(Builder, ThrowsForADebuggerWhereACheckHasFailed) {
  target.options.reportsThrows = true;
  failures = {{2, DeoptReason::ZeroDivisor}};
  EXPECT_EQ(irOf("(II)I",
                 "try:, iload_0, iload_1, idiv, ireturn, catch:, iconst_m1, ireturn,"
                 ".catch try catch catch java/lang/ArithmeticException"),
            R"(
b0:
  v0 = Parameter 0 : int
  v1 = Parameter 1 : int
  CheckStack
  v5 = Compare != (v1, 0) : bool
  Branch (v5) -> b1 -> b2
b1: <- b0
  v3 = JavaDiv (v0, v1) : int
  Return (v3)
b2: <- b0
  CallRuntime ThrowDivisionByZero or-catch -> b3 -> b4
b3: <- b2
  Unreachable
b4: <- b2
  v10 = CaughtException : java/lang/Throwable!
  v11 = ClassOf (v10) : int
  v13 = IsSubtype (v11, java/lang/ArithmeticException) : bool
  Branch (v13) -> b5 -> b6
b5: <- b4
  v16 = Refine (v10) : java/lang/ArithmeticException!
  Return (-1)
b6: <- b4
  CallRuntime Throw (v10)
  Unreachable
)");
}

TEST_F(Builder, GuardsABranchThatWentOneWayAndKeepsOnlyLiveLocals) {
  branches[3] = {.taken = 0, .notTaken = 1000};
  detail = PrintDetail::CodeAndStates;
  EXPECT_EQ(
      irOf("(DDI)I", "dload_0, dload_2, dcmpg, ifge other, iconst_1, ireturn, other:, iload 4, ireturn"), R"(
b0:  frequency 1
  v0 = Parameter 0 : double
  v1 = Parameter 1 : double
  v2 = Parameter 2 : int
  CheckStack
      entering T.run@0 [v0, _, v1, _, v2] []
  v4 = Compare3 1 (v0, v1) : int
  v6 = Compare u>= (v0, v1) : bool
  v7 = Compare < (v0, v1) : bool
  v8 = Guard unreached (v7)
      at T.run@3 [_, _, _, _, v2] [0]
  Return (1)
)");
}

TEST_F(Builder, GivesALoopPhisOnlyForWhatItAssigns) {
  EXPECT_EQ(
      irOf("(II)I", "head:, iload_0, iload_1, if_icmpge done, iinc 0 1, goto head, done:, iload_0, ireturn"),
      R"(
b0:
  v0 = Parameter 0 : int
  v1 = Parameter 1 : int
  CheckStack
  Jump -> b1
b1: <- b0 <- b3
  v4 = Phi (v0, v10) : int
  Poll
  v6 = Compare >= (v4, v1) : bool
  Branch (v6) -> b2 -> b3
b2: <- b1
  Return (v4)
b3: <- b1
  v10 = Add (v4, 1) : int
  Jump -> b1
)");
}

TEST_F(Builder, FoldsConstantsThroughAnInlinedCall) {
  holder.method(kAccStatic, "twice", "(I)I", "iload_0, iconst_2, imul, ireturn");
  EXPECT_EQ(irOf("()I", "bipush 21, invokestatic T twice (I)I, ireturn"), R"(
b0:
  CheckStack
  Return (42)
)");
}

TEST_F(Builder, InlinesTheOnlyReceiverSeenUnderAGuard) {
  types = {.rows = {{classNamed(ClassId::None, "java/util/ArrayList"), 1000}}, .total = 1000};
  EXPECT_EQ(irOf("(Ljava/util/List;)I", "aload_0, invokeinterface java/util/List size ()I, ireturn"), R"(
b0:
  v0 = Parameter 0 : ref
  CheckStack
  v3 = Compare != (v0, null) : bool
  v4 = Guard null-check (v3)
  v5 = Refine (v0) after v4 : ref!
  v7 = ClassOf (v5) : int
  v9 = Compare == (v7, java/util/ArrayList) : bool
  v10 = Guard class-guess (v9)
  v11 = Refine (v5) after v10 : exact java/util/ArrayList!
  v14 = Load .size (v11, 0) : int
  Return (v14)
)");
}

TEST_F(Builder, DoesNotGuessAReceiverTwice) {
  types = {.rows = {{classNamed(ClassId::None, "java/util/ArrayList"), 1000}}, .total = 1000};
  failures = {{1, DeoptReason::ClassGuess}};
  const std::string ir =
      irOf("(Ljava/util/List;)I", "aload_0, invokeinterface java/util/List size ()I, ireturn");
  EXPECT_THAT(ir, HasSubstr("InterfaceTarget"));
  EXPECT_THAT(ir, Not(HasSubstr("class-guess")));
}

TEST_F(Builder, LeavesUnbalancedMonitorsToTheInterpreter) {
  EXPECT_THAT(irOf("(Ljava/lang/Object;)V", "aload_0, monitorenter, return"),
              HasSubstr("Deoptimize locking"));
}

TEST_F(Builder, EntersALoopWithItsMonitorHeld) {
  detail = PrintDetail::CodeAndStates;
  EXPECT_EQ(irOf("(Ljava/lang/Object;I)V",
                 ".limits 2 2, aload_0, monitorenter, head:, iinc 1 -1, iload_1, ifne head, aload_0, "
                 "monitorexit, return",
                 2),
            R"(
b0:  frequency 1
  v0 = Parameter 0 : long
  v2 = Load runtime reference +0 opaque (v0, 0) : java/lang/Object
  v3 = Load runtime int +8 opaque (v0, 0) : int
  v4 = Load runtime reference +16 opaque (v0, 0) : ref!
  Jump -> b1
b1: <- b0 <- b2  frequency 1
  v6 = Phi (v3, v9) : int
  Poll or-deoptimize
      at T.run@2 [v2, v6] [] locked v4
  v9 = Add (v6, -1) : int
  v10 = Compare != (v9, 0) : bool
  Branch (v10) -> b2 -> b3
b2: <- b1  frequency 0.5
  Jump -> b1
b3: <- b1  frequency 0.5
  v14 = Compare == (v2, v4) : bool
  v15 = Guard locking (v14)
      at T.run@10 [v2] [v2] locked v4
  MonitorExit (v4)
  Return
)");
}

TEST_F(Builder, ParsesALoopWithTwoEntries) {
  EXPECT_THAT(irOf("(II)I",
                   "iload_0, ifeq second, first:, iinc 1 3, second:, iinc 1 -5, iload_1, ifgt first, "
                   "iload_1, ireturn"),
              HasSubstr("Poll"));
}

TEST(Inlining, NamesItsReason) {
  const InlineSite hot{.hasCode = true, .warmBytes = 200, .hasProfile = true, .frequency = 1};
  const auto with = [&](auto member, auto value) {
    InlineSite site = hot;
    site.*member = value;
    return judgeInline(site);
  };
  EXPECT_EQ(judgeInline(hot), InlineVerdict::Hot);
  EXPECT_EQ(with(&InlineSite::warmBytes, 5U), InlineVerdict::Trivial);
  EXPECT_EQ(with(&InlineSite::warmBytes, 1000U), InlineVerdict::TooLarge);
  EXPECT_EQ(with(&InlineSite::frequency, 0.0001), InlineVerdict::TooCold);
  EXPECT_EQ(with(&InlineSite::recursion, 2U), InlineVerdict::Recursive);
  EXPECT_EQ(with(&InlineSite::depth, 50U), InlineVerdict::TooDeep);
  EXPECT_EQ(with(&InlineSite::graphSize, 100'000U), InlineVerdict::OverBudget);
  EXPECT_EQ(with(&InlineSite::compiledBytes, 100'000U), InlineVerdict::CompiledLarge);
  EXPECT_EQ(with(&InlineSite::isForbidden, true), InlineVerdict::Forbidden);
}

TEST(Inlining, GoesDeeperForASmallMethodInALoop) {
  InlineSite site{.hasCode = true, .warmBytes = 16, .hasProfile = true, .frequency = 1, .depth = 20};
  EXPECT_EQ(judgeInline(site), InlineVerdict::TooDeep);
  site.frequency = 1000;
  EXPECT_EQ(judgeInline(site), InlineVerdict::Small);
  site.warmBytes = 200;
  EXPECT_EQ(judgeInline(site), InlineVerdict::TooDeep);
}

}  // namespace
}  // namespace jkiln::jit
