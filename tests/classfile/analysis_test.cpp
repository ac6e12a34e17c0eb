// Decoding, control flow, liveness, reference maps, subroutine inlining and null-pointer messages.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "classfile/control_flow.h"
#include "classfile/instruction.h"
#include "classfile/liveness.h"
#include "classfile/null_pointer_message.h"
#include "classfile/reference_map.h"
#include "classfile/subroutines.h"
#include "tests/support/class_builder.h"
#include "tests/support/class_library.h"

namespace jkiln::classfile {
namespace {

using testing::ElementsAre;

std::string repeated(std::string_view text, int count) {
  std::string result;
  while (count-- > 0) {
    result += text;
  }
  return result;
}

std::vector<Instruction> instructionsOf(const Code& code) {
  std::vector<Instruction> instructions;
  for (uint32_t bci = 0; bci < code.size(); bci = instructions.back().nextBci()) {
    instructions.push_back(decode(code.bytes, bci));
  }
  return instructions;
}

std::string listing(const Code& code) {
  std::string text;
  for (const Instruction& instruction : instructionsOf(code)) {
    text.append(text.empty() ? "" : " ").append(nameOf(instruction.op));
  }
  return text;
}

class AnalysisTest : public testing::Test {
 protected:
  const Code& assemble(std::string_view descriptor, std::string_view code) {
    file_ = library_.define(test::ClassBuilder("T", kJava5).method(kAccStatic, "f", descriptor, code).bytes())
                .value();
    return method().code;
  }

  Code inlined(std::string_view descriptor, std::string_view code) {
    return inlineSubroutines(assemble(descriptor, code), library_.allocator()).value();
  }

  const ReferenceMap* referenceMap(const Code& code) {
    return ReferenceMap::build(method(), code, file_->pool, library_.allocator());
  }

  // "locals/stack" before each instruction that has opcode `op`.
  std::vector<std::string> framesAt(Op op, const Code& code) {
    const ReferenceMap* map = referenceMap(code);
    std::vector<std::string> frames;
    for (const Instruction& instruction : instructionsOf(code)) {
      if (instruction.op != op) continue;
      const FrameKinds frame = map->at(instruction.bci);
      frames.push_back(letters(frame.locals) + '/' + letters(frame.stack));
    }
    return frames;
  }

  // For the last instruction of `code`.
  std::string nullMessage(std::string_view descriptor, const std::string& code) {
    const std::vector<Instruction> instructions = instructionsOf(assemble(descriptor, code + ", return"));
    return nullPointerMessage(method(), method().code, file_->pool, instructions.rbegin()[1].bci)
        .value_or("none");
  }

 private:
  const MethodInfo& method() const { return file_->methods[0]; }

  static std::string letters(std::span<const SlotKind> kinds) {
    std::string text;
    for (const SlotKind kind : kinds) {
      text += "-IFJDA"[static_cast<size_t>(kind)];
    }
    return text;
  }

  test::ClassLibrary library_;
  const ClassFile* file_ = nullptr;
};

TEST(Opcodes, TableIsIndexedByOpcode) {
  for (size_t opcode = 0; opcode < kOpCount; ++opcode) {
    EXPECT_EQ(static_cast<size_t>(kOps[opcode].op), opcode);
  }
}

TEST_F(AnalysisTest, DecodingFoldsEncodings) {
  const Code& code =
      assemble("()V", "a:, dload_2, iinc 300 -400, iconst_m1, goto_w a, lookupswitch a -5 b, b:, return");
  const std::vector<Instruction> decoded = instructionsOf(code);
  EXPECT_EQ(listing(code), "dload iinc iconst_m1 goto lookupswitch return");
  EXPECT_EQ(decoded[0].index, 2U);
  EXPECT_EQ(decoded[1].index, 300U);
  EXPECT_EQ(decoded[1].value, -400);
  EXPECT_EQ(decoded[2].value, -1);
  const SwitchTable table(code.bytes, decoded[4].bci);
  EXPECT_EQ(table.key(0), -5);
  EXPECT_EQ(table.target(0), decoded[5].bci);
  EXPECT_EQ(checkedLength(code.bytes.first(decoded[5].bci - 1), decoded[4].bci), 0U);
}

TEST_F(AnalysisTest, FindsBlocksLoopsAndHandlers) {
  const ControlFlow flow(assemble("(I)V",
                                  ".catch body out h, head:, iload_0, ifeq out, body:, iinc 0 -1, goto head, "
                                  "out:, return, h:, athrow, return"));
  ASSERT_EQ(flow.blocks().size(), 5U);
  EXPECT_THAT(flow.block(0).successors, ElementsAre(2, 1));
  EXPECT_THAT(flow.block(0).predecessors, ElementsAre(1));
  EXPECT_TRUE(flow.block(0).isLoopHeader);
  EXPECT_FALSE(flow.block(1).isLoopHeader);
  ASSERT_EQ(flow.block(1).handlers.size(), 1U);
  EXPECT_EQ(flow.block(1).handlers[0].block, 3U);
  EXPECT_FALSE(flow.block(4).isReachable());
}

TEST_F(AnalysisTest, LivenessGoesRoundNestedLoops) {
  const Code& code = assemble("(II)V", "outer:, iload_1, pop, inner:, iload_0, ifeq outer, nop, goto inner");
  const Liveness liveness(code, ControlFlow(code));
  for (const Instruction& instruction : instructionsOf(code)) {
    EXPECT_TRUE(liveness.isLive(0, instruction.bci) && liveness.isLive(1, instruction.bci))
        << instruction.bci;
  }
}

TEST_F(AnalysisTest, ALocalKeepsItsKindAfterItsLastUse) {
  const Code& code =
      assemble("(LT;JF)V", "nop, lload_1, aload_0, dup_x2, nop, astore_3, pop2, nop, aload_3, athrow");
  EXPECT_THAT(framesAt(Op::Nop, code), ElementsAre("AJ-F/", "AJ-F/AJ-A", "AJ-A/A"));
}

TEST_F(AnalysisTest, ALocalIsDeadWherePathsDisagreeOrALongOverlapsIt) {
  EXPECT_THAT(framesAt(Op::Nop, assemble("(LT;LT;)V", "a:, nop, iconst_0, istore_1, goto a")),
              ElementsAre("A/"));
  EXPECT_THAT(
      framesAt(Op::Nop, assemble("(LT;LT;)V", "lconst_0, lstore_0, nop, aconst_null, astore_1, nop, return")),
      ElementsAre("J/", "-A/"));
}

TEST_F(AnalysisTest, AHandlerSeesEachStoreButTheLastInstructions) {
  const Code& code = assemble(
      "(LT;LT;)V", ".catch a b h, a:, iconst_0, istore_0, iconst_0, istore_1, b:, return, h:, nop, athrow");
  EXPECT_THAT(framesAt(Op::Nop, code), ElementsAre("-A/A"));
}

TEST_F(AnalysisTest, WhatAHandlerReadsIsLiveAcrossAStore) {
  const Code& code = assemble(
      "(LT;)V", ".catch a b h, a:, nop, aconst_null, astore_0, b:, nop, return, h:, nop, aload_0, athrow");
  EXPECT_THAT(framesAt(Op::Nop, code), ElementsAre("A/", "A/", "A/A"));
}

TEST_F(AnalysisTest, AStackSlotThatMergesUnlikeValuesIsDead) {
  const Code& code = assemble(
      "(I)V", "iload_0, ifeq b, aconst_null, goto c, b:, iconst_0, c:, nop, goto d, d:, nop, return");
  EXPECT_THAT(framesAt(Op::Nop, code), ElementsAre("I/-", "I/-"));
}

TEST_F(AnalysisTest, InconsistentCodeHasNoMap) {
  EXPECT_EQ(referenceMap(assemble("()V", "pop, return")), nullptr);
  EXPECT_EQ(referenceMap(assemble("()V", "a:, iconst_0, goto a")), nullptr);
  EXPECT_EQ(referenceMap(assemble("()V", ".bytes 167 0 1")), nullptr);
}

TEST_F(AnalysisTest, EachCallOfASubroutineGetsItsOwnKinds) {
  const Code code =
      inlined("()V",
              ".line 1, iconst_0, istore_0, jsr s, iload_0, newarray I, astore_0, jsr s, aload_0, "
              "athrow, s:, .line 9, astore_1, nop, ret 1");
  EXPECT_EQ(listing(code),
            "iconst_0 istore aconst_null astore nop goto iload newarray astore aconst_null astore nop goto "
            "aload athrow");
  // The second local holds the null that stands for the return address.
  EXPECT_THAT(framesAt(Op::Nop, code), ElementsAre("IA/", "AA/"));
  EXPECT_EQ(code.lineAt(2), 1);
  EXPECT_EQ(code.lineAt(3), 9);
  EXPECT_EQ(code.lineAt(code.size() - 1), 1);
}

TEST_F(AnalysisTest, LeavingSubroutinesByExceptionsDoesNotMultiplyTheCode) {
  std::string calls;
  std::string bodies;
  for (int i = 0; i < 40; ++i) {
    const std::string n = std::to_string(i);
    calls.append("jsr s").append(n).append(", ");
    bodies.append("s").append(n).append(":, astore ").append(n).append(", ret ").append(n).append(", ");
  }
  const Code code =
      inlined("()V", ".limits 1 40, .catch a h h, a:, " + calls + "return, " + bodies + "h:, pop, goto a");
  EXPECT_LT(code.size(), 300U);
  EXPECT_NE(referenceMap(code), nullptr);
}

TEST_F(AnalysisTest, InliningMayPassTheLimitOfAClassFile) {
  const Code code = inlined(
      "(I)V",
      "iload_0, ifeq end, jsr s, jsr s, jsr s, iload_0, tableswitch 3 end end, end:, return, s:, astore_1, " +
          repeated("nop, ", 30000) + "ret 1");
  ASSERT_GT(code.size(), 90000U);
  const std::vector<Instruction> instructions = instructionsOf(code);
  EXPECT_EQ(instructions[1].op, Op::IfNe);
  EXPECT_EQ(instructions[2].target, code.size() - 1);
  EXPECT_EQ(SwitchTable(code.bytes, instructions.rbegin()[1].bci).target(0), code.size() - 1);
  EXPECT_NE(referenceMap(code), nullptr);
}

TEST_F(AnalysisTest, NullPointerMessagesNameTheActionAndTheSource) {
  EXPECT_EQ(nullMessage("(JLT;)V", "aload_2, lconst_0, putfield T f J"),
            R"(Cannot assign field "f" because "<parameter2>" is null)");
  EXPECT_EQ(nullMessage("([I)V", "aconst_null, astore_0, aload_0, iconst_0, baload"),
            R"(Cannot load from byte/boolean array because "<local0>" is null)");
  EXPECT_EQ(nullMessage("()V",
                        "getstatic p/C all [LT;, invokestatic T i ()I, aaload, getfield T a [I, arraylength"),
            R"x(Cannot read the array length because "p.C.all[T.i()].a" is null)x");
  EXPECT_EQ(nullMessage("()V",
                        "invokestatic T g ()LT;, checkcast T, dup, aconst_null, invokevirtual "
                        "java/lang/String m (Ljava/lang/StringBuilder;)V"),
            R"x(Cannot invoke "String.m(StringBuilder)" because the return value of "T.g()" is null)x");
  EXPECT_EQ(nullMessage("()V", "aconst_null, " + repeated("iconst_0, aaload, ", 7) + "monitorenter"),
            R"(Cannot enter synchronized block because "<array>[0][0][0][0][0]" is null)");
  EXPECT_EQ(nullMessage("(ILT;)V", "iload_0, ifeq a, aload_1, goto b, a:, aconst_null, b:, athrow"),
            "Cannot throw exception");
  EXPECT_EQ(nullMessage("()V", "new T, invokespecial T <init> ()V"), "none");
}

}  // namespace
}  // namespace jkiln::classfile
