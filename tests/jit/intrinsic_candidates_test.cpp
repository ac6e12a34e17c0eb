#include "tests/jit/intrinsic_candidates.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <ranges>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "jit/builder/intrinsics/intrinsics.h"
#include "tests/support/class_library.h"

namespace jkiln::jit {
namespace {

bool matches(std::string_view patterns, std::string_view name) {
  return std::ranges::any_of(std::views::split(patterns, ' '), [&](const auto& word) {
    const std::string_view pattern(word);
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
  });
}

bool isAccountedFor(std::string_view holder, const classfile::MethodInfo& method) {
  const MethodFacts facts{.holderName = holder,
                          .name = method.name,
                          .descriptor = method.descriptor,
                          .flags = method.flags,
                          .isPrivileged = true};
  return isIntrinsic(facts) || std::ranges::any_of(kIntrinsicCandidates, [&](const IntrinsicCandidates& row) {
           return row.holder == holder && (row.names.empty() || matches(row.names, method.name));
         });
}

void expectAllAccountedFor(const classfile::ModuleImage& image) {
  std::set<std::string> missing;
  int candidates = 0;
  for (const classfile::ModuleImage::Resource& resource : image.resources()) {
    if (resource.extension != "class" || resource.parent.empty()) continue;
    classfile::ScratchArena arena;
    const auto file = classfile::parseClassFile(
        image.read(resource, arena.allocator()).value(),
        {.newestMajorVersion = UINT16_MAX, .previewEnabled = true, .checkFormat = false, .privileged = true},
        arena.allocator());
    ASSERT_TRUE(file) << file.error().message;
    for (const classfile::MethodInfo& method : (*file)->methods) {
      if (!method.vmAnnotations.has(classfile::VmAnnotation::IntrinsicCandidate)) continue;
      ++candidates;
      if (!isAccountedFor((*file)->name, method))
        missing.insert(std::string((*file)->name) + "." + std::string(method.name));
    }
  }
  EXPECT_GT(candidates, 300) << image.path();
  EXPECT_THAT(missing, testing::IsEmpty()) << image.path();
}

TEST(IntrinsicCandidates, AreAllAccountedForOnEachJdk) {
  expectAllAccountedFor(test::jdkImage());
  const char* others = std::getenv("JKILN_OTHER_JDKS");
  for (const auto& home : std::views::split(std::string_view(others != nullptr ? others : ""), ':')) {
    expectAllAccountedFor(
        classfile::ModuleImage::open(std::string(std::string_view(home)) + "/lib/modules").value());
  }
}

TEST(IntrinsicCandidates, NameTheBenchmarksThatMeasureThem) {
  for (const IntrinsicCandidates& row : kIntrinsicCandidates) {
    const bool isMeasured = row.treatment == Treatment::Plain || row.treatment == Treatment::Slower;
    const std::string source = "bench/java/" + std::string(row.benchmark) + ".java";
    EXPECT_EQ(std::filesystem::exists(source), isMeasured) << row.holder << " " << row.names;
  }
}

}  // namespace
}  // namespace jkiln::jit
