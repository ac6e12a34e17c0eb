#include <map>
#include <set>

#include <gmock/gmock.h>

#include "jit/builder/builder.h"
#include "jit/ir/printer.h"
#include "jit/passes/pipeline.h"
#include "tests/jit/static_facts.h"
#include "tests/jit/test_target.h"

namespace jkiln::jit {
namespace {

using classfile::kAccStatic;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string repeated(std::string_view code, int count) {
  std::string text;
  for (; count > 0; --count) {
    text += code;
  }
  return text;
}

class Inliner : public testing::Test, public test::StaticFacts {
 protected:
  MethodCounts historyOf(MethodId /*method*/) override { return {.hasProfile = true, .calls = 1000}; }
  bool hasFailed(MethodId method, uint32_t /*bci*/, DeoptReason reason) override {
    return reason == DeoptReason::Exception && throwers.contains(about(method).name);
  }
  BranchCounts branchCounts(MethodId method, uint32_t bci) override {
    return about(method).name == "run" && branches.contains(bci) ? branches[bci] : BranchCounts{500, 500};
  }
  bool assumeNotRewritten(FieldId /*field*/) override { return !finalsAreRewritten; }
  SeenTypes seenTypes(MethodId /*method*/, uint32_t /*bci*/) override { return types; }

  // Only within the call at that place in `run`.
  bool isSurveyed(const Context& context) const {
    return context.callers != nullptr && context.callers->bci == surveyedCall;
  }
  std::vector<uint32_t> surveyedCounts(const Context& context, Surveyed what) override {
    return isSurveyed(context) && what == Surveyed::Ways ? surveyedWays : std::vector<uint32_t>();
  }
  SeenTypes surveyedTypes(const Context& context) override {
    return isSurveyed(context) ? surveyedClasses : SeenTypes();
  }
  bool hasFailedIn(const Context& context, DeoptReason reason) override {
    return reason == DeoptReason::ContextGuess ? hasContextFailed
                                               : hasFailed(context.method, context.bci, reason);
  }

  // Code that makes a method too large to be inlined as soon as it is met.
  static std::string padding() { return repeated("nop, ", 40); }

  std::string compile(std::string_view descriptor, std::string_view code) {
    const ClassId klass = define(holder.method(kAccStatic, "run", descriptor, code));
    graph = buildGraph(*this, target, {.method = methodNamed(klass, "run"), .level = level}).value();
    runPipeline(*graph, *this, {.level = level, .verifies = true});
    return printGraph(*graph, *this, PrintDetail::CodeAndStates);
  }

  // Each is indented by its depth.
  std::vector<std::string> decisions() {
    std::vector<std::string> rows;
    for (const InlineRecord& call : graph->inlining) {
      rows.push_back(
          fmt::format("{:{}}{} {}", "", call.depth, about(call.callee).name, nameOf(call.verdict)));
    }
    return rows;
  }

  void seeManyLists() {
    types = {
        .rows = {{classNamed(ClassId::None, "java/util/LinkedList"), 100}}, .otherCount = 900, .total = 1000};
  }

  test::ClassBuilder holder{"T"};
  std::unique_ptr<Graph> graph;
  std::map<uint32_t, BranchCounts> branches;
  std::set<std::string_view> throwers;
  SeenTypes types;
  bool finalsAreRewritten = false;
  Target target = testTarget();
  Level level = Level::Llvm;
  uint32_t surveyedCall = 1;
  std::vector<uint32_t> surveyedWays;
  SeenTypes surveyedClasses;
  bool hasContextFailed = false;
};

TEST_F(Inliner, GivesTheBudgetToTheFrequentCallThoughItComesLast) {
  const std::string large = "iload_0, " + repeated("dup, imul, ", 150) + "ireturn";
  holder.method(kAccStatic, "seldom", "(I)I", large).method(kAccStatic, "often", "(I)I", large);
  branches[1] = {.taken = 700, .notTaken = 300};
  compile("(I)I", "iload_0, ifeq usual, iload_0, " + repeated("invokestatic T seldom (I)I, ", 30) +
                      "ireturn, usual:, iload_0, invokestatic T often (I)I, ireturn");
  EXPECT_THAT(decisions(), AllOf(testing::Contains("seldom hot"), testing::Contains("seldom over-budget")));
  EXPECT_EQ(decisions().back(), "often hot");
}

TEST_F(Inliner, ListsEachCallAfterTheOneThatHoldsIt) {
  holder.method(kAccStatic, "inner", "()V", padding() + "return");
  holder.method(kAccStatic, "outer", "()V", padding() + "invokestatic T inner ()V, return");
  holder.method(kAccStatic, "tiny", "()V", "return");
  compile("()V", "invokestatic T outer ()V, invokestatic T tiny ()V, return");
  EXPECT_THAT(decisions(), ElementsAre("outer hot", " inner hot", "tiny trivial"));
}

TEST_F(Inliner, BindsACallByTheResultOfOneThatWasPostponed) {
  seeManyLists();
  holder.method(
      kAccStatic, "make", "()Ljava/util/List;",
      padding() + "new java/util/ArrayList, dup, invokespecial java/util/ArrayList <init> ()V, areturn");
  const std::string ir = compile(
      "()I", "invokestatic T make ()Ljava/util/List;, invokeinterface java/util/List size ()I, ireturn");
  EXPECT_THAT(ir, AllOf(HasSubstr("Return (0)"), Not(HasSubstr("Call "))));
}

// The call in between may change any array but one that has not escaped.
constexpr std::string_view kListThroughArray =
    "iconst_1, anewarray java/lang/Object, dup, astore_0, iconst_0, new java/util/ArrayList, dup, "
    "invokespecial java/util/ArrayList <init> ()V, aastore, {}, invokestatic T opaque (Ljava/lang/Object;)V, "
    "aload_0, iconst_0, aaload, invokeinterface java/util/List size ()I, ireturn";

TEST_F(Inliner, BindsACallByWhatEscapeAnalysisFinds) {
  seeManyLists();
  holder.method(kAccStatic | classfile::kAccNative, "opaque", "(Ljava/lang/Object;)V", "");
  EXPECT_THAT(compile("()I", fmt::format(kListThroughArray, "aconst_null")), HasSubstr("Return (0)"));
  EXPECT_EQ(decisions().back(), "size trivial");
}

TEST_F(Inliner, LeavesACallUnboundIfItsReceiverMayHaveChanged) {
  seeManyLists();
  holder.method(kAccStatic | classfile::kAccNative, "opaque", "(Ljava/lang/Object;)V", "");
  EXPECT_THAT(compile("()I", fmt::format(kListThroughArray, "aload_0")), Not(HasSubstr("Return (0)")));
  EXPECT_THAT(decisions(), testing::Contains("opaque no-code"));
  EXPECT_EQ(decisions().back(), "size many-targets");
}

constexpr std::string_view kCatching =
    "try:, aload_0, invokestatic T fail (Ljava/lang/Error;)I, ireturn, catch:, pop, bipush 7, ireturn,"
    ".catch try catch catch java/lang/Throwable";

TEST_F(Inliner, LeadsAThrowInALateCalleeToTheCallersHandler) {
  throwers = {"run"};
  holder.method(kAccStatic, "fail", "(Ljava/lang/Error;)I", padding() + "aload_0, athrow");
  EXPECT_THAT(compile("(Ljava/lang/Error;)I", kCatching),
              AllOf(HasSubstr("Return (7)"), Not(HasSubstr("Throw"))));
}

TEST_F(Inliner, LeavesAThrowToTheInterpreterIfTheCallerHasSeenNone) {
  holder.method(kAccStatic, "fail", "(Ljava/lang/Error;)I", padding() + "aload_0, athrow");
  EXPECT_THAT(compile("(Ljava/lang/Error;)I", kCatching),
              AllOf(testing::ContainsRegex("Throw.*or-deoptimize"), Not(HasSubstr("Return"))));
}

TEST_F(Inliner, UnboxesInALateCalleeWithNoBox) {
  holder.method(kAccStatic, "open", "(Ljava/lang/Integer;)I",
                padding() + "aload_0, invokevirtual java/lang/Integer intValue ()I, ireturn");
  const std::string ir = compile("(I)I",
                                 "iload_0, invokestatic java/lang/Integer valueOf (I)Ljava/lang/Integer;, "
                                 "invokestatic T open (Ljava/lang/Integer;)I, ireturn");
  EXPECT_THAT(ir, AllOf(HasSubstr("Return (v0)"), Not(HasSubstr("java/lang/Integer"))));
}

TEST_F(Inliner, LoadsFromABoxOnceItsFieldMayBeRewritten) {
  holder.method(kAccStatic | classfile::kAccNative, "opaque", "(Ljava/lang/Object;)V", "");
  finalsAreRewritten = true;
  const std::string ir = compile(
      "(I)I",
      "iload_0, invokestatic java/lang/Integer valueOf (I)Ljava/lang/Integer;, dup, "
      "invokestatic T opaque (Ljava/lang/Object;)V, invokevirtual java/lang/Integer intValue ()I, ireturn");
  EXPECT_THAT(ir, Not(HasSubstr("Return (v0)")));
}

constexpr std::string_view kPick = "iload_0, ifeq zero, sipush 111, ireturn, zero:, sipush 222, ireturn";
constexpr std::string_view kCallOfPick = "iload_0, invokestatic T pick (I)I, ireturn";

TEST_F(Inliner, LeavesOutAPathThatOnlyOtherCallersTake) {
  surveyedWays = {0, 1000};
  holder.method(kAccStatic, "pick", "(I)I", kPick);
  EXPECT_THAT(compile("(I)I", kCallOfPick), AllOf(HasSubstr("context-guess"), Not(HasSubstr("222"))));
}

TEST_F(Inliner, KeepsThePathAtAnotherCall) {
  surveyedWays = {0, 1000};
  surveyedCall = 9;
  holder.method(kAccStatic, "pick", "(I)I", kPick);
  EXPECT_THAT(compile("(I)I", kCallOfPick), HasSubstr("222"));
}

TEST_F(Inliner, KeepsThePathAfterAShortSurvey) {
  surveyedWays = {0, 30};
  holder.method(kAccStatic, "pick", "(I)I", kPick);
  EXPECT_THAT(compile("(I)I", kCallOfPick), HasSubstr("222"));
}

TEST_F(Inliner, KeepsThePathOnceTheGuessHasFailedThere) {
  surveyedWays = {0, 1000};
  hasContextFailed = true;
  holder.method(kAccStatic, "pick", "(I)I", kPick);
  EXPECT_THAT(compile("(I)I", kCallOfPick), HasSubstr("222"));
}

TEST_F(Inliner, BindsASharedCallByTheClassThatItsCallerBrings) {
  seeManyLists();
  surveyedClasses = {.rows = {{classNamed(ClassId::None, "java/util/ArrayList"), 1000}}, .total = 1000};
  holder.method(kAccStatic, "count", "(Ljava/util/List;)I",
                "aload_0, invokeinterface java/util/List size ()I, ireturn");
  EXPECT_THAT(compile("(Ljava/util/List;)I", "aload_0, invokestatic T count (Ljava/util/List;)I, ireturn"),
              AllOf(HasSubstr("context-guess"), Not(HasSubstr("Call "))));
}

TEST_F(Inliner, LeavesALoopOutOfProfilingCode) {
  level = Level::Profiling;
  holder.method(kAccStatic, "spin", "(I)V", "again:, iinc 0 -1, iload_0, ifne again, return");
  compile("(I)V", "iload_0, invokestatic T spin (I)V, return");
  EXPECT_THAT(decisions(), ElementsAre("spin has-loop"));
}

TEST_F(Inliner, ComputesWhatABlackholeIsGiven) {
  target.options.blackholes.patterns = {"T::sink"};
  holder.method(kAccStatic, "sink", "(I)V", "return").method(kAccStatic, "drop", "(I)V", "return");
  EXPECT_THAT(
      compile(
          "(I)V",
          "iload_0, dup, imul, invokestatic T sink (I)V, iload_0, ineg, invokestatic T drop (I)V, return"),
      AllOf(HasSubstr("Mul"), HasSubstr("Consume"), Not(HasSubstr("Neg"))));
}

TEST_F(Inliner, DoesNotZeroWhatACopyOverwrites) {
  EXPECT_THAT(compile("([II)[I", "aload_0, iload_1, invokestatic java/util/Arrays copyOf ([II)[I, areturn"),
              HasSubstr("NewArrayToFill"));
}

TEST_F(Inliner, ZeroesACopyOfReferences) {
  EXPECT_THAT(compile("([Ljava/lang/Object;I)[Ljava/lang/Object;",
                      "aload_0, iload_1, invokestatic java/util/Arrays copyOf "
                      "([Ljava/lang/Object;I)[Ljava/lang/Object;, areturn"),
              Not(HasSubstr("NewArrayToFill")));
}

TEST_F(Inliner, LeavesABoxThatOnlyAStateHoldsToDeoptimization) {
  holder.method(kAccStatic | classfile::kAccNative, "opaque", "()V", "");
  const std::string ir =
      compile("(I)I",
              "iload_0, invokestatic java/lang/Integer valueOf (I)Ljava/lang/Integer;, "
              "invokestatic T opaque ()V, invokevirtual java/lang/Integer intValue ()I, ireturn");
  EXPECT_THAT(
      ir, AllOf(HasSubstr("Return (v0)"), HasSubstr("java/lang/Integer"), Not(HasSubstr("NewInstance ("))));
  EXPECT_THAT(decisions(), Not(testing::Contains("valueOf small")));
}

TEST_F(Inliner, KeepsABoxThatIsReturned) {
  compile("(I)Ljava/lang/Object;",
          "iload_0, invokestatic java/lang/Integer valueOf (I)Ljava/lang/Integer;, areturn");
  EXPECT_EQ(decisions().front(), "valueOf small");
}

}  // namespace
}  // namespace jkiln::jit
