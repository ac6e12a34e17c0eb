// Descriptors and modified UTF-8.

#include <random>

#include <gtest/gtest.h>

#include "classfile/descriptor.h"
#include "classfile/modified_utf8.h"

namespace jkiln::classfile {
namespace {

using namespace std::string_view_literals;

TEST(Descriptor, TellsValidFromInvalid) {
  for (const std::string_view valid : {"I", "[[J", "Lp/C;", "La b(c);"}) {
    EXPECT_TRUE(isValidFieldDescriptor(valid)) << valid;
  }
  for (const std::string_view invalid :
       {"", "V", "[", "[V", "II", "L;", "Lp/C", "Lp.C;", "Lp//C;", "L/C;", "Lp/;", "LC;;"}) {
    EXPECT_FALSE(isValidFieldDescriptor(invalid)) << invalid;
  }
  for (const std::string_view invalid : {"", "(", "()", "V", "(V)V", "(I", "()VV", "(LC)V"}) {
    EXPECT_FALSE(isValidMethodDescriptor(invalid)) << invalid;
  }
  EXPECT_TRUE(isValidFieldDescriptor(std::string(255, '[') + 'I'));
  EXPECT_FALSE(isValidFieldDescriptor(std::string(256, '[') + 'I'));
}

TEST(Descriptor, HasReadableForms) {
  EXPECT_EQ(readableMethod("p/C", "f", "([[ILjava/lang/String;)V"), "void p.C.f(int[][], java.lang.String)");
  EXPECT_EQ(readableClassName("[Lp/C;"), "p.C[]");
  EXPECT_EQ(readableClassName("I"), "I");
}

TEST(Descriptor, RandomMethodDescriptorsComeApartAsTheyWereBuilt) {
  const std::vector<std::string_view> types = {"Z", "J", "D", "[D", "Lp/C;", "[[LL;", "La)b;"};
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::string_view> parameters(random() % 10);
    std::string descriptor = "(";
    uint32_t slots = 0;
    for (std::string_view& parameter : parameters) {
      parameter = types[random() % types.size()];
      descriptor += parameter;
      slots += parameter == "J" || parameter == "D" ? 2 : 1;
    }
    const std::string_view result = types[random() % types.size()];
    descriptor.append(")").append(result);

    std::vector<std::string_view> found;
    for (const std::string_view parameter : Parameters(descriptor)) {
      found.push_back(parameter);
    }
    ASSERT_TRUE(isValidMethodDescriptor(descriptor)) << descriptor;
    ASSERT_EQ(found, parameters);
    ASSERT_EQ(argumentSlots(descriptor), slots);
    ASSERT_EQ(returnDescriptor(descriptor), result);
    ASSERT_FALSE(isValidMethodDescriptor(descriptor.substr(0, random() % descriptor.size()))) << descriptor;
  }
}

TEST(ModifiedUtf8, DiffersFromUtf8InZeroAndSurrogates) {
  const std::string text = toModifiedUtf8(u"\0é\U0001F600"sv);
  EXPECT_EQ(text, "\xC0\x80\xC3\xA9\xED\xA0\xBD\xED\xB8\x80");
  EXPECT_EQ(toStandardUtf8(text), "\0é\U0001F600"sv);
}

TEST(ModifiedUtf8, RejectsMalformedText) {
  for (const std::string_view invalid : {"a\0"sv, "\x80"sv, "\xC3"sv, "\xE2\x82"sv, "\xF0\x9F\x98\x80"sv}) {
    EXPECT_FALSE(isValidModifiedUtf8(invalid, Overlong::Allowed));
  }
  EXPECT_FALSE(isValidModifiedUtf8("\xC1\x81"));
  EXPECT_TRUE(isValidModifiedUtf8("\xC1\x81", Overlong::Allowed));
}

TEST(ModifiedUtf8, RandomStringsSurviveARoundTrip) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    std::u16string units(random() % 20, u'\0');
    for (char16_t& unit : units) {
      const auto bits = static_cast<char16_t>(random());
      unit = bits >> (random() % 17);
    }
    const std::string encoded = toModifiedUtf8(units);
    ASSERT_TRUE(isValidModifiedUtf8(encoded)) << seed;
    ASSERT_TRUE(toUtf16(encoded) == units) << seed;
  }
}

}  // namespace
}  // namespace jkiln::classfile
