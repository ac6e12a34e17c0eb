#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/lookup.h"
#include "runtime/core/loading/dictionary.h"
#include "runtime/core/loading/field_layout.h"
#include "tests/support/class_assembler.h"
#include "tests/support/class_library.h"

namespace jkiln {
namespace {

using classfile::kAccAbstract;
using classfile::kAccFinal;
using classfile::kAccPublic;
using test::ClassBuilder;

constexpr uint16_t kPackagePrivate = 0;

ClassBuilder subclass(std::string_view name, std::string_view super = "java/lang/Object") {
  return ClassBuilder(name, classfile::kJava17, super);
}

// With a method run()V.
ClassBuilder runner(std::string_view name, uint16_t flags, std::string_view super = "java/lang/Object") {
  return subclass(name, super).method(flags, "run", "()V", "return");
}

ClassBuilder runnerInterface(std::string_view name, uint16_t flags) {
  return ClassBuilder(name, classfile::kJava17, "java/lang/Object", classfile::kAccInterface | kAccAbstract)
      .method(kAccPublic | flags, "run", "()V", flags == kAccAbstract ? "" : "return");
}

bool isDeclaredSubtype(const Class* klass, const Class* target) {
  if (klass == nullptr) return false;
  return klass == target || isDeclaredSubtype(klass->super, target) ||
         std::ranges::any_of(klass->interfaces,
                             [&](const Class* each) { return isDeclaredSubtype(each, target); });
}

class LoadingTest : public testing::Test, protected test::ClassAssembler {
 protected:
  std::vector<Class*> jdkClassesIn(std::string_view package) {
    std::vector<Class*> classes;
    for (const auto& resource : test::jdkImage().resources()) {
      if (resource.parent == package && resource.extension == "class") {
        classes.push_back(find(fmt::format("{}/{}", package, resource.base)));
      }
    }
    return classes;
  }

  const Method* select(std::string_view receiver, std::string_view resolvedIn) {
    return selectMethod(find(receiver), lookUpMethod(find(resolvedIn), "run", "()V"));
  }
};

TEST_F(LoadingTest, ASubclassFillsTheGapsOfItsSuperclass) {
  define(subclass("A").field(0, "object", "LA;").field(0, "wide", "J"));
  const Class* klass = define(subclass("B", "A").field(0, "flag", "Z").field(0, "letter", "C")).klass;
  EXPECT_EQ(klass->findField("letter", "C")->offset, 12U);
  EXPECT_EQ(klass->findField("flag", "Z")->offset, 14U);
  EXPECT_EQ(klass->instanceBytes, 24U);
}

TEST_F(LoadingTest, FieldsAreAlignedAndApartAndTheRunsHoldExactlyTheReferences) {
  for (const Class* klass : jdkClassesIn("java/util/concurrent")) {
    std::set<uint32_t> usedBytes;
    std::set<uint32_t> references;
    for (const Class* holder = klass; holder != nullptr; holder = holder->super) {
      for (const Field& field : holder->fields) {
        if (field.isStatic()) continue;
        const uint32_t bytes = fieldBytes(field.type);
        ASSERT_EQ(field.offset % bytes, 0U) << klass->name;
        ASSERT_TRUE(field.offset >= kHeaderBytes && field.offset + bytes <= klass->instanceBytes)
            << klass->name;
        for (uint32_t byte = 0; byte < bytes; ++byte) {
          ASSERT_TRUE(usedBytes.insert(field.offset + byte).second) << klass->name;
        }
        if (field.type == classfile::Type::Reference && field.name() != "referent")
          references.insert(field.offset);
      }
    }
    std::set<uint32_t> inRuns;
    for (const ReferenceRun run : klass->references) {
      for (uint32_t index = 0; index < run.count; ++index) {
        inRuns.insert(run.offset + (index * sizeof(Narrow)));
      }
    }
    ASSERT_EQ(inRuns, references) << klass->name;
  }
}

TEST_F(LoadingTest, SubtypeTestsAgreeWithTheDeclarations) {
  std::vector<Class*> classes = jdkClassesIn("java/util/stream");
  std::string super = "java/util/ArrayList";
  for (uint32_t depth = 0; depth < 2 * Class::kDisplaySize; ++depth) {
    const std::string name = fmt::format("Deep{}", depth);
    classes.push_back(define(subclass(name, super)).klass);
    super = name;
  }
  for (const Class* klass : classes) {
    for (const Class* target : classes) {
      if (klass->isSubtypeOf(target) != isDeclaredSubtype(klass, target)) {
        FAIL() << klass->name << " and " << target->name;
      }
    }
  }
}

TEST_F(LoadingTest, APackagePrivateMethodIsOverriddenOnlyFromItsPackage) {
  define(runner("p/A", kPackagePrivate));
  define(runner("q/B", kPackagePrivate, "p/A"));
  define(runner("p/C", kPackagePrivate, "q/B"));
  EXPECT_EQ(select("q/B", "p/A")->holder->name, "p/A");
  EXPECT_EQ(select("p/C", "p/A")->holder->name, "p/C");
  EXPECT_EQ(select("p/C", "q/B")->holder->name, "q/B");
}

TEST_F(LoadingTest, OverridingIsTransitive) {
  define(runner("p/A", kPackagePrivate));
  define(runner("p/B", kAccPublic, "p/A"));
  define(runner("q/C", kAccPublic, "p/B"));
  EXPECT_EQ(select("q/C", "p/A")->holder->name, "q/C");
}

TEST_F(LoadingTest, OnlyAnAccessibleFinalMethodCannotBeRedeclared) {
  define(runner("p/A", kAccFinal));
  EXPECT_NE(define(runner("p/B", kAccPublic, "p/A")).overriddenFinal, nullptr);
  EXPECT_EQ(define(runner("q/B", kAccPublic, "p/A")).overriddenFinal, nullptr);
}

TEST_F(LoadingTest, InterfaceTablesHoldTheMostSpecificDefaultOrAnError) {
  define(runnerInterface("Base", 0));
  define(runnerInterface("Refined", 0), {"Base"});
  define(runnerInterface("Withdrawn", kAccAbstract), {"Base"});
  define(runnerInterface("Rival", 0));
  define(subclass("Specific"), {"Refined", "Base"});
  define(subclass("Unimplemented"), {"Base", "Withdrawn"});
  define(subclass("Torn"), {"Base", "Rival"});
  define(runner("Secretive", kPackagePrivate), {"Base"});
  EXPECT_EQ(select("Specific", "Base")->holder->name, "Refined");
  EXPECT_EQ(select("Unimplemented", "Base")->kind, MethodKind::Abstract);
  EXPECT_EQ(select("Torn", "Base")->kind, MethodKind::ConflictingDefaults);
  EXPECT_EQ(select("Secretive", "Base")->kind, MethodKind::Inaccessible);
}

TEST_F(LoadingTest, TheDictionaryKeepsEveryClassAsItGrows) {
  const std::vector<Class*> classes = jdkClassesIn("java/util");
  for (const Class* klass : classes) {
    ASSERT_EQ(loader().classes.find(klass->name), klass);
  }
  EXPECT_EQ(loader().classes.find("java/util/Absent"), nullptr);
}

TEST_F(LoadingTest, ConstraintsPassThroughALoaderThatHasLoadedNothing) {
  test::ClassAssembler middle;
  test::ClassAssembler other;
  define(subclass("Token"));
  other.define(subclass("Token"));
  EXPECT_EQ(the<Dictionary>().constrainLoaders(&loader(), &middle.loader(), "(I[LToken;)V"), std::nullopt);
  EXPECT_EQ(the<Dictionary>().constrainLoaders(&middle.loader(), &other.loader(), "(LUnrelated;)V"),
            std::nullopt);
  EXPECT_EQ(the<Dictionary>().constrainLoaders(&middle.loader(), &other.loader(), "()LToken;"), "Token");
}

}  // namespace
}  // namespace jkiln
