#include <random>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "classfile/opcodes.h"
#include "tests/support/class_builder.h"
#include "tests/support/class_library.h"

namespace jkiln::classfile {
namespace {

using test::ClassBuilder;
using test::ClassLibrary;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kAccepted = "accepted";

std::string verdict(const ClassBuilder& builder) {
  ClassLibrary library;
  const ClassFile& file = *library.define(builder.bytes()).value();
  const auto result = library.verify(file);
  return result ? std::string(kAccepted) + test::findUnmappableMethod(file) : result.error().message;
}

ClassBuilder function(uint16_t version, std::string_view descriptor, std::string_view code) {
  return ClassBuilder("T", version).method(kAccStatic, "f", descriptor, code);
}

struct Case {
  std::string_view descriptor;
  std::string_view code;
  std::string_view expected;
};

TEST(Verifier, BothAlgorithmsApplyTheInstructionRules) {
  const Case cases[] = {
      {"()V", "pop, return", "Operand stack underflow"},
      {"()V", ".limits 1 0, lconst_0, return", "Operand stack overflow"},
      {"()V", ".limits 2 1, lconst_0, lstore_0, return", "Illegal local variable number"},
      {"(J)V", "iconst_0, istore_1, lload_0, return", "Bad local variable type"},
      {"(F)V", "iinc 0 1, return", "Bad local variable type"},
      {"()V", "lconst_0, pop, return", "category1"},
      {"()V", "dconst_0, iconst_0, swap, return", "category1"},
      {"()V", "lconst_0, iconst_0, dup2_x1, return", "category1"},
      {"()V", "lconst_0, dconst_0, dup2_x2, pop2, iconst_0, dup_x2, return", kAccepted},
      {"()J", "iconst_0, ireturn", "Bad return type"},
      {"([I)V", "aload_0, iconst_0, aaload, return", "Bad type on operand stack in aaload"},
      {"([Z)V", "aload_0, iconst_0, baload, return", kAccepted},
      {"([I)[Ljava/lang/Object;", "aload_0, areturn", "Bad return type"},
      {"([B)[Z", "aload_0, areturn", "Bad return type"},
      {"([[I)[Ljava/lang/Cloneable;", "aload_0, areturn", kAccepted},
      {"([I)Ljava/util/List;", "aload_0, areturn", "Bad return type"},
      {"(Ljava/lang/Object;)Ljava/util/List;", "aload_0, areturn", kAccepted},
      {"()V", "ldc text, athrow", "not assignable to 'java/lang/Throwable'"},
      {"()V", "new [I, return", "Illegal use of new"},
      {"()V", "iconst_0, multianewarray [I 2, return", "Illegal dimension"},
      {"()V", "iconst_0, lookupswitch a 2 a 1 a, a:, return", "Bad lookupswitch"},
      {"()V", ".bytes 167 0 1", "Illegal target"},
      {"()V", ".bytes 254", "Bad instruction"},
      {"()V", "nop", "code"},
      {"()LT;", "new T, areturn", "Type uninitialized 0"},
      {"()V", "new T, invokespecial java/lang/Object <init> ()V, return", "Call to wrong <init> method"},
      {"()V", "ldc a, invokespecial java/lang/String length ()I, return", "Bad invokespecial"},
      {"()V", "ldc a, invokevirtual java/lang/Object finalize ()V, return", "Bad access to protected data"},
      {"([I)V", "aload_0, invokevirtual java/lang/Object clone ()Ljava/lang/Object;, return", kAccepted},
      {"()V", ".catch a b b java/lang/String, a:, return, b:, return", "not a subclass of Throwable"},
  };
  for (const auto& [descriptor, code, expected] : cases) {
    EXPECT_THAT(verdict(function(kJava17, descriptor, code)), HasSubstr(expected)) << code;
    EXPECT_THAT(verdict(function(kJava5, descriptor, code)), HasSubstr(expected)) << code;
  }
}

TEST(Verifier, ChecksStackMaps) {
  const Case cases[] = {
      {"(I)V", "iload_0, ifeq a, a:, return", "Expecting a stackmap frame at branch target 4"},
      {"()V", "return, return", "Expecting a stack map frame"},
      {"(I)V", "iload_0, ifeq a, a:, .frame F /, return",
       "Type integer (current frame, locals[0]) is not assignable to float"},
      {"()V", "iconst_0, .frame /, return", "stack size doesn't match"},
      {"()V", ".catch a b b, a:, iconst_0, istore_0, return, b:, .frame I / java/lang/Throwable, return",
       "exception handler 3"},
      {"()V", ".limits 0 1, return, .frame J /, return", "StackMapTable format error"},
      {"()V", "a:, return, .frame / @a, return", "bad offset for Uninitialized"},
      {"()V", "a:, new T, .frame / @a, invokespecial T <init> ()V, return", kAccepted},
      {"()V", "jsr a, a:, return", "Bad instruction"},
  };
  for (const auto& [descriptor, code, expected] : cases) {
    EXPECT_THAT(verdict(function(kJava17, descriptor, code)), HasSubstr(expected)) << code;
  }
}

TEST(Verifier, InfersTypesInOldClassFiles) {
  const Case cases[] = {
      {"(ILjava/lang/Integer;Ljava/lang/Long;)Ljava/lang/Number;",
       "aload_1, iload_0, ifeq a, pop, aload_2, a:, areturn", kAccepted},
      {"(I[Ljava/lang/Long;[[I)[Ljava/lang/Object;", "aload_1, iload_0, ifeq a, pop, aload_2, a:, areturn",
       kAccepted},
      {"(I[J[I)[I", "aload_1, iload_0, ifeq a, pop, aload_2, a:, areturn", "Type 'java/lang/Object'"},
      {"(I)V", "iload_0, ifeq a, iconst_0, a:, return", "Inconsistent stack height"},
      {"(I)V", "a:, iload_0, fconst_0, fstore_0, ifeq a, return", "Bad local variable type"},
      {"()V", "jsr a, return, a:, astore_0, jsr b, ret 0, b:, dup, pop, astore_1, ret 1", kAccepted},
      {"()V", "jsr a, return, a:, astore_0, jsr b, nop, b:, astore_1, ret 0", kAccepted},
      {"()V", "iconst_0, istore_0, ret 0", "does not contain return address"},
      {"()V", "jsr a, ret 0, a:, astore_0, ret 0", "does not contain return address"},
      {"()V", "jsr a, return, a:, astore_0, aload_0, pop, ret 0", "Type returnAddress"},
      {"()V", "jsr a, return, a:, astore_0, jsr a, ret 0", "Recursive call to jsr entry"},
  };
  for (const auto& [descriptor, code, expected] : cases) {
    EXPECT_THAT(verdict(function(kJava5, descriptor, code)), HasSubstr(expected)) << code;
    EXPECT_THAT(verdict(function(kJava6, descriptor, code)), HasSubstr(expected)) << code;
  }
}

TEST(Verifier, AConstructorMustInitializeThis) {
  for (const uint16_t version : {kJava5, kJava17}) {
    const auto constructor = [&](const std::string& code) {
      return verdict(ClassBuilder("T", version).field(0, "n", "I").method(0, "<init>", "()V", code));
    };
    const std::string callSuper = "aload_0, invokespecial java/lang/Object <init> ()V, ";
    EXPECT_EQ(constructor("aload_0, iconst_0, putfield T n I, " + callSuper + "return"), kAccepted);
    EXPECT_THAT(constructor("return"), HasSubstr("must call super()"));
    EXPECT_THAT(constructor("aload_0, getfield T n I, " + callSuper + "return"),
                HasSubstr("uninitializedThis"));
    EXPECT_NE(constructor(".catch a b h, a:, " + callSuper +
                          "b:, return, h:, .frame / java/lang/Throwable, return"),
              kAccepted);
  }
}

TEST(Verifier, ErrorsNameThePlaceAndTheTypes) {
  EXPECT_EQ(verdict(function(kJava17, "()I", "fconst_0, iconst_0, iadd, ireturn")),
            "Bad type on operand stack\n"
            "Exception Details:\n"
            "  Location:\n"
            "    T.f()I @2: iadd\n"
            "  Reason:\n"
            "    Type float (current frame, stack[0]) is not assignable to integer\n");
}

TEST(Verifier, LoadsOnlyWhatNamesCannotSettle) {
  ClassLibrary library;
  const auto verifyReturn = [&](std::string_view descriptor) {
    return library.verify(*library.define(function(kJava17, descriptor, "aload_0, areturn").bytes()).value());
  };
  EXPECT_TRUE(verifyReturn("(LAbsent;)LAbsent;"));
  EXPECT_THAT(library.requests(), IsEmpty());
  EXPECT_TRUE(verifyReturn("([LAbsent;)[Ljava/lang/Object;"));
  EXPECT_THAT(library.requests(), IsEmpty());
  EXPECT_TRUE(verifyReturn("(LAbsent;)Ljava/util/List;"));
  EXPECT_THAT(library.requests(), ElementsAre("java/util/List"));
  EXPECT_EQ(verifyReturn("(LAbsent;)Ljava/lang/Number;").error().kind, VerifyError::Kind::HierarchyFailed);
  EXPECT_THAT(library.requests(), ElementsAre("java/lang/Number", "Absent"));
}

// The compiler's stack maps and our inference are two independent proofs about the same code.
TEST(Verifier, AcceptsAndMapsAllOfJavaBaseByBothAlgorithms) {
  ClassLibrary library;
  int classes = 0;
  for (const ModuleImage::Resource& resource : test::jdkImage().resources()) {
    if (resource.module != "java.base" || resource.extension != "class" || resource.parent.empty()) continue;
    ScratchArena arena;
    const auto parsed =
        parseClassFile(test::jdkImage().read(resource, arena.allocator()).value(), {}, arena.allocator());
    ASSERT_TRUE(parsed) << parsed.error().message;
    const auto checked = library.verify(**parsed);
    ASSERT_TRUE(checked) << checked.error().message;
    ASSERT_EQ(test::findUnmappableMethod(**parsed), "");

    ClassFile old = **parsed;
    old.majorVersion = kJava5;
    const auto inferred = library.verify(old);
    // Version 49 cannot call an interface's static or default method.
    ASSERT_TRUE(inferred || inferred.error().message.starts_with("Illegal type at constant pool entry"))
        << inferred.error().message;
    classes += inferred ? 1 : 0;
  }
  EXPECT_GT(classes, 6000);
}

// The collector relies on this: whatever passes verification can be mapped.
TEST(Verifier, MutatedClassesAreRejectedOrCanBeMapped) {
  const Bytes original = test::jdkClassBytes("java/util/StringJoiner");
  ClassLibrary library;
  int accepted = 0;
  int rejected = 0;
  for (unsigned seed = 0; seed < 4000; ++seed) {
    std::mt19937 random(seed);
    test::ByteVector bytes(original.begin(), original.end());
    const size_t position = random() % bytes.size();
    bytes[position] = random() % kOpCount;
    ScratchArena arena;
    const auto file = parseClassFile(bytes, {.privileged = true}, arena.allocator());
    if (!file) continue;
    if (library.verify(**file)) {
      ASSERT_EQ(test::findUnmappableMethod(**file), "") << seed;
      ++accepted;
    } else {
      ++rejected;
    }
  }
  EXPECT_GT(accepted, 100);
  EXPECT_GT(rejected, 100);
}

// A frame may forget what a local holds, but not claim that it holds something else.
TEST(Verifier, RandomStackMapsAreAcceptedExactlyIfTheyWidenTheLocals) {
  const std::string_view descriptors[] = {"I", "F", "Ljava/lang/Long;", "Ljava/lang/Number;"};
  const std::string_view declarations[] = {"I", "F", "java/lang/Long", "java/lang/Number", "top"};
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::string descriptor = "(";
    std::string code = "goto a, a:, .frame";
    bool widens = true;
    for (int local = 0; local < 3; ++local) {
      const size_t actual = random() % 4;
      const size_t declared = random() % 2 == 0 ? actual : random() % 5;
      descriptor += descriptors[actual];
      code.append(" ").append(declarations[declared]);
      widens &= declared == actual || declarations[declared] == "top" || (actual == 2 && declared == 3);
    }
    ASSERT_EQ(verdict(function(kJava17, descriptor + ")V", code + " /, return")) == kAccepted, widens)
        << descriptor << code;
  }
}

}  // namespace
}  // namespace jkiln::classfile
