#include "jit/facts/public_numbers.h"

#include <gtest/gtest.h>

#include "jit/facts/saved_profile.h"

namespace jkiln::jit {
namespace {

using JavaType = classfile::Type;

TEST(PublicNumbers, FlagsSmallSizesAndMasksMayBeStored) {
  for (const int64_t value :
       {0L, -1L, 12L, 1000L, 1L << 20, (1L << 40) - 1, -(1L << 16), INT64_MIN, INT64_MAX}) {
    EXPECT_TRUE(isFlagOrSmallSize(JavaType::Long, value)) << value;
  }
  EXPECT_TRUE(isFlagOrSmallSize(JavaType::Boolean, 1));
}

TEST(PublicNumbers, KeysAndLettersMayNot) {
  EXPECT_FALSE(isFlagOrSmallSize(JavaType::Int, 4711));
  EXPECT_FALSE(isFlagOrSmallSize(JavaType::Long, 0x1122334455667788));
  EXPECT_FALSE(isFlagOrSmallSize(JavaType::Char, 'Q'));
  EXPECT_FALSE(isFlagOrSmallSize(JavaType::Byte, '@'));
  EXPECT_FALSE(isFlagOrSmallSize(JavaType::Double, std::bit_cast<int64_t>(0.37)));
}

TEST(PublicNumbers, AStoredProfileHasRoundCounts) {
  SavedProfile profile{.calls = 3, .loops = 4711, .sites = {{{.counts = {0, 123'456}}}}};
  profile.blur();
  EXPECT_EQ(profile.calls, 3U);
  EXPECT_EQ(profile.loops, 4608U);
  EXPECT_EQ(profile.sites[0].counts, (std::vector<uint32_t>{0, 122'880}));
}

}  // namespace
}  // namespace jkiln::jit
