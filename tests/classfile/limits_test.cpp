#include "classfile/limits.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/class_builder.h"
#include "tests/support/class_library.h"

namespace jkiln::classfile {
namespace {

using testing::HasSubstr;

constexpr uint16_t kInferred = kJava5;

// `pattern`, with each number below `count` in turn for its "{0}", and the next for its "{1}".
std::string repeat(size_t count, std::string_view pattern) {
  std::string text;
  for (size_t index = 0; index < count; ++index) {
    text += fmt::format(fmt::runtime(pattern), index, index + 1);
  }
  return text;
}

std::string verdict(uint16_t version, const std::string& code) {
  test::ClassLibrary library;
  const auto file =
      library.define(test::ClassBuilder("T", version).method(kAccStatic, "f", "()V", code).bytes());
  if (!file) return file.error().message;
  const auto result = library.verify(**file);
  return result ? "accepted" + test::findUnmappableMethod(**file) : result.error().message;
}

std::string overlappingHandlers(size_t count, size_t rangeBytes) {
  return repeat(count, ".catch a b h, ") + "a:, " + repeat(rangeBytes, "nop, ") +
         "b:, return, h:, .frame / java/lang/Throwable, athrow";
}

TEST(Limits, HandlerCoverage) {
  EXPECT_EQ(verdict(kJava17, overlappingHandlers(4096, kMaxHandlerCoverage / 4096)), "accepted");
  EXPECT_THAT(verdict(kJava17, overlappingHandlers(4097, kMaxHandlerCoverage / 4096)),
              HasSubstr("handlers add up to more than the limit"));
}

TEST(Limits, ManyShortHandlersAreNoBurden) {
  const std::string code = repeat(5000, ".catch a{0} a{1} h, a{0}:, nop, ") +
                           "a5000:, return, h:, .frame / java/lang/Throwable, athrow";
  EXPECT_EQ(verdict(kJava17, code), "accepted");
  EXPECT_EQ(verdict(kInferred, "jsr s, " + code + ", s:, astore_0, ret 0"), "accepted");
}

// Each store makes the verifier compare the whole frame with that of each handler.
TEST(Limits, StepsOfVerification) {
  const std::string code = ".limits 1 200, iconst_0, istore 199, " + repeat(1000, ".catch a b h, ") + "a:, " +
                           repeat(1000, "iconst_0, istore_0, ") + "b:, return, h:, .frame " +
                           repeat(199, "top ") + "I / java/lang/Throwable, athrow";
  for (const uint16_t version : {kInferred, kJava6, kJava17}) {
    EXPECT_THAT(verdict(version, code), HasSubstr("steps for this class"));
  }
}

TEST(Limits, FramesThatInferenceKeeps) {
  const auto code = [](size_t blocks) {
    return ".limits 1 65535, iconst_0, istore 65534, " + repeat(blocks, "goto a{0}, a{0}:, ") + "return, " +
           repeat(20'000, "nop, ") + "return";
  };
  EXPECT_EQ(verdict(kInferred, code(20)), "accepted");
  EXPECT_THAT(verdict(kInferred, code(200)), HasSubstr("slots in the frames at branch targets"));
}

TEST(Limits, FramesOfAllInstructions) {
  const auto code = [](size_t depth) { return ".limits 65535 0, " + repeat(depth, "iconst_0, ") + "return"; };
  EXPECT_EQ(verdict(kJava17, code(2000)), "accepted");
  EXPECT_THAT(verdict(kJava17, code(30'000)), HasSubstr("slots in the frames of all instructions"));
}

TEST(Limits, LocalsThatHoldReturnAddresses) {
  const auto code = [](size_t count) {
    return ".limits 1 300, " + repeat(count, "jsr s{0}, ") + "return" +
           repeat(count, ", s{0}:, astore {0}, ret {0}");
  };
  EXPECT_EQ(verdict(kInferred, code(kMaxReturnAddressLocals)), "accepted");
  EXPECT_THAT(verdict(kInferred, code(kMaxReturnAddressLocals + 1)), HasSubstr("hold return addresses"));
}

}  // namespace
}  // namespace jkiln::classfile
