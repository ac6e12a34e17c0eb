#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "classfile/class_file.h"
#include "classfile/scratch_arena.h"
#include "tests/support/class_builder.h"
#include "tests/support/class_library.h"

namespace jkiln::classfile {
namespace {

using test::ByteVector;
using test::ClassBuilder;
using testing::HasSubstr;

class ParserTest : public testing::Test {
 protected:
  const ClassFile& jdkClass(std::string_view name, bool privileged = true) {
    return *parseClassFile(test::jdkClassBytes(name), {.privileged = privileged}, arena_.allocator()).value();
  }

  std::string errorOf(const ByteVector& bytes, const ParseOptions& options = {}) {
    const auto file = parseClassFile(bytes, options, arena_.allocator());
    return file ? "none" : file.error().message;
  }
  std::string errorOf(const ClassBuilder& builder) { return errorOf(builder.bytes()); }

 private:
  ScratchArena arena_;
};

TEST_F(ParserTest, ReadsNamesAndMembers) {
  const ClassFile& file = jdkClass("java/lang/Long");
  EXPECT_EQ(file.name, "java/lang/Long");
  EXPECT_EQ(file.superName, "java/lang/Number");
  EXPECT_EQ(file.interfaceNames[0], "java/lang/Comparable");
  EXPECT_EQ(file.sourceFile, "Long.java");
  EXPECT_THAT(file.attributes.signature(), HasSubstr("Comparable<Ljava/lang/Long;>"));
  EXPECT_EQ(file.pool.longValue(file.findField("MIN_VALUE", "J")->constantValueIndex), INT64_MIN);
  const IndexTable thrown = file.findMethod("parseLong", "(Ljava/lang/String;)J")->exceptions();
  ASSERT_EQ(thrown.size(), 1U);
  EXPECT_EQ(file.pool.className(thrown[0]), "java/lang/NumberFormatException");
}

TEST_F(ParserTest, ReadsNestsSealedClassesRecordsAndBootstrapMethods) {
  const ClassFile& entry = jdkClass("java/util/Map$Entry");
  EXPECT_EQ(entry.pool.className(entry.nestHostIndex()), "java/util/Map");
  EXPECT_EQ(entry.pool.utf8(entry.innerClasses()[0].nameIndex), "Entry");
  EXPECT_TRUE(entry.pool.is(entry.bootstrapMethods[0].methodHandleIndex, Tag::MethodHandle));
  EXPECT_FALSE(entry.permittedSubclasses());
  EXPECT_EQ(jdkClass("java/util/Map").nestMembers().size(), 1U);
  EXPECT_EQ(jdkClass("java/lang/reflect/Executable").permittedSubclasses()->size(), 2U);

  const ClassFile& record = jdkClass("jdk/net/UnixDomainPrincipal");
  ASSERT_TRUE(record.isRecord);
  EXPECT_EQ(record.recordComponents[1].name, "group");
}

TEST_F(ParserTest, ReadsVmAnnotationsOnlyOfPrivilegedClasses) {
  const auto annotationsOfInvoke = [&](bool privileged) {
    return jdkClass("java/lang/reflect/Method", privileged)
        .findMethod("invoke", "(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;")
        ->vmAnnotations;
  };
  EXPECT_TRUE(annotationsOfInvoke(true).has(VmAnnotation::CallerSensitive));
  EXPECT_TRUE(annotationsOfInvoke(true).has(VmAnnotation::ForceInline));
  EXPECT_FALSE(annotationsOfInvoke(true).has(VmAnnotation::Hidden));
  EXPECT_FALSE(annotationsOfInvoke(false).has(VmAnnotation::CallerSensitive));
  EXPECT_TRUE(jdkClass("java/lang/String").findField("value", "[B")->vmAnnotations.has(VmAnnotation::Stable));
}

TEST_F(ParserTest, ReportsEveryTruncationWithOrWithoutFormatChecks) {
  const Bytes whole = test::jdkClassBytes("java/lang/Number");
  for (size_t length = 0; length < whole.size(); ++length) {
    const ByteVector part(whole.begin(), whole.begin() + length);
    ASSERT_EQ(errorOf(part, {.checkFormat = length % 2 == 0}), "Truncated class file") << length;
  }
}

TEST_F(ParserTest, JudgesVersions) {
  EXPECT_EQ(
      errorOf(ClassBuilder("T", 62).bytes(), {.expectedName = "T"}),
      "T has been compiled by a more recent version of the Java Runtime (class file version 62.0), this "
      "version of the Java Runtime only recognizes class file versions up to 61.0");
  EXPECT_THAT(errorOf(ClassBuilder("T", 44)), HasSubstr("invalid major version"));

  ByteVector preview = ClassBuilder("T").bytes();
  preview[4] = preview[5] = 0xFF;
  EXPECT_THAT(errorOf(preview), HasSubstr("Try running with '--enable-preview'"));
  EXPECT_EQ(errorOf(preview, {.previewEnabled = true}), "none");
}

TEST_F(ParserTest, RejectsIllegalMembers) {
  EXPECT_EQ(errorOf(ClassBuilder("T").field(0, "a.b", "I")), "Illegal field name \"a.b\" in class T");
  EXPECT_EQ(errorOf(ClassBuilder("T").field(0, "a", "V")),
            "Field \"a\" in class T has illegal signature \"V\"");
  EXPECT_EQ(errorOf(ClassBuilder("T").field(kAccFinal | kAccVolatile, "a", "I")),
            "Illegal field modifiers in class T: 0x50");
  EXPECT_EQ(errorOf(ClassBuilder("T").field(0, "a", "I").field(kAccStatic, "a", "I")),
            "Duplicate field name \"a\" with signature \"I\" in class file T");
  EXPECT_THAT(errorOf(ClassBuilder("T").method(0, "<init>", "()I", "return")),
              HasSubstr("illegal signature"));
  EXPECT_THAT(errorOf(ClassBuilder("T").method(0, "f", "()V", "")), HasSubstr("Absent Code attribute"));
  EXPECT_THAT(errorOf(ClassBuilder("T").method(0, "f", "(J)V", ".limits 0 2, return")),
              HasSubstr("can't fit into locals"));
  EXPECT_THAT(errorOf(ClassBuilder("T").method(0, "f", "()V", ".catch a a a, a:, return")),
              HasSubstr("Illegal exception table range"));
}

TEST_F(ParserTest, AppliesRulesByVersion) {
  EXPECT_EQ(errorOf(ClassBuilder("T", kJava5).field(0, "a-b", "I")), "none");
  EXPECT_THAT(errorOf(ClassBuilder("T", 48).field(0, "a-b", "I")), HasSubstr("Illegal field name"));
  EXPECT_EQ(errorOf(ClassBuilder("T", kJava5, "java/lang/Object", kAccInterface)), "none");
  EXPECT_THAT(errorOf(ClassBuilder("T", kJava6, "java/lang/Object", kAccInterface)),
              HasSubstr("Illegal class modifiers"));
  EXPECT_EQ(errorOf(ClassBuilder("T", 48).attribute("InnerClasses", {0, 0, 0})), "none");
  EXPECT_THAT(errorOf(ClassBuilder("T", 48).attribute("InnerClasses", {0, 1, 0})),
              HasSubstr("Wrong InnerClasses"));
  EXPECT_EQ(errorOf(ClassBuilder("T", kJava9).attribute("NestHost", {0})), "none");
  EXPECT_THAT(errorOf(ClassBuilder("T", kJava11).attribute("NestHost", {0})),
              HasSubstr("Wrong NestHost attribute length"));
}

TEST_F(ParserTest, TrustedClassesSkipFormatChecks) {
  EXPECT_EQ(errorOf(ClassBuilder("T").field(0, "a.b", "V").bytes(), {.checkFormat = false}), "none");
}

}  // namespace
}  // namespace jkiln::classfile
