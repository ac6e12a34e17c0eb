#include <set>

#include <gtest/gtest.h>

#include "jit/store/records.h"
#include "jit/store/repository.h"
#include "runtime/base/hashing.h"
#include "runtime/library/release.h"
#include "tests/jit/test_target.h"

namespace jkiln::jit {
namespace {

// Stores hold these bytes, so they must decode in every later build.
const std::vector<uint8_t> kProfileOfFormat1 = {
    9, 0xac, 0x02, 7,                          // Bytes of code, calls, loops.
    2, 0x11, 0x01,                             // Reached.
    1, 4,    2,    5,    6,    1,    0x63, 8,  // A site, with its counts and one class.
    1, 4,    9,                                // A failure.
    1, 4,    0,    0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x40};  // A credit.

TEST(StoreRecords, AProfileOfFormat1KeepsItsMeaning) {
  const std::optional<SavedProfile> profile = decodeProfile(kProfileOfFormat1);
  ASSERT_TRUE(profile);
  EXPECT_EQ(profile->calls, 300U);
  EXPECT_EQ(profile->loops, 7U);
  EXPECT_TRUE(profile->wasReached(0) && profile->wasReached(4) && profile->wasReached(8));
  EXPECT_FALSE(profile->wasReached(1));
  EXPECT_EQ(profile->siteAt(4)->counts, (std::vector<uint32_t>{5, 6}));
  EXPECT_EQ(profile->siteAt(4)->classes[0].fingerprint, 0x63U);
  EXPECT_EQ(profile->failures[0].reason, DeoptReason::ClassGuess);
  EXPECT_EQ(profile->credits[0].workMillis, 2.0);
  EXPECT_EQ(encodeProfile(*profile), kProfileOfFormat1);
}

TEST(StoreRecords, AProfileOfFormat3AddsWhatIsKnownByContext) {
  std::vector<uint8_t> bytes = kProfileOfFormat1;
  bytes.insert(bytes.end(), {1, 0x22, 2, 0, 7, 0,  // A surveyed site: its key, its counts and no class.
                             0x33});               // The context of the failure.
  const std::optional<SavedProfile> profile = decodeProfile(bytes);
  ASSERT_TRUE(profile);
  EXPECT_EQ(profile->surveyedAt(0x22)->counts, (std::vector<uint32_t>{0, 7}));
  EXPECT_EQ(profile->surveyedAt(0x23), nullptr);
  EXPECT_EQ(profile->failures[0].context, 0x33U);
  EXPECT_EQ(encodeProfile(*profile), bytes);
}

// Profiles are found by these.
TEST(StoreRecords, TheHashesOfFormat1StayTheSame) { EXPECT_EQ(hashText("jkiln", 1), 0xdfdf240a1c0d8a8aU); }

TEST(StoreRecords, NoPartOfARecordIsTakenForOne) {
  for (size_t length = 0; length < kProfileOfFormat1.size(); ++length) {
    EXPECT_FALSE(decodeProfile(std::span(kProfileOfFormat1).first(length))) << length;
  }
}

TEST(StoreRecords, ProfilesAddUpAndKeepThreeClasses) {
  SavedProfile sum = *decodeProfile(kProfileOfFormat1);
  SavedProfile other = sum;
  other.sites[0].classes = {{0x63, 1}, {1, 10}, {2, 20}, {3, 30}};
  sum.add(other);
  EXPECT_EQ(sum.calls, 600U);
  EXPECT_EQ(sum.failures.size(), 1U);
  EXPECT_EQ(sum.sites[0].classes.size(), 3U);
  EXPECT_EQ(sum.sites[0].classes[0].count, 9U);
  EXPECT_EQ(sum.sites[0].counts, (std::vector<uint32_t>{40, 12}));
}

TEST(StoreRecords, CodeIsForOneTarget) {
  const Target& here = testTarget();
  EXPECT_NE(here.vmBuild, "");
  EXPECT_EQ(describeHost({}, nullptr).hash(), here.hash());
  const std::vector<void (*)(Target&)> changes = {
      [](Target& there) { there.vmBuild += "1"; },
      [](Target& there) { there.jdkRelease += "1"; },
      [](Target& there) { there.layout.typeProfile.nullCount += 4; },
      [](Target& there) { there.instructionSets += "1"; },
      [](Target& there) { there.features.hasCiphers = !there.features.hasCiphers; },
      [](Target& there) { there.strictFunctions = {"sin"}; },
      [](Target& there) { there.options.usesProfile = false; },
      [](Target& there) { there.options.keepsLocals = true; },
      [](Target& there) { there.options.reportsThrows = true; },
      [](Target& there) { there.options.finalizes = false; },
      [](Target& there) { there.options.skippedPasses = {"a"}; },
      [](Target& there) { there.options.neverInlined.patterns = {"a"}; },
      [](Target& there) { there.options.alwaysInlined.patterns = {"a"}; },
      [](Target& there) { there.options.blackholes.patterns = {"a"}; },
  };
  std::set<uint64_t> keys = {here.hash()};
  for (const auto change : changes) {
    Target there = here;
    change(there);
    keys.insert(there.hash());
  }
  EXPECT_EQ(keys.size(), changes.size() + 1);
}

TEST(StoreRecords, AProgramHasItsNameOnAnyPathAndWithAnyArguments) {
  const auto nameOf = [](std::string_view command, std::string_view classPath) {
    Options options;
    options.setProperty("sun.java.command", command);
    options.setProperty("java.class.path", classPath);
    return programNameOf(options);
  };
  EXPECT_EQ(nameOf("app.Main one two", "app"), "app.Main");
  EXPECT_EQ(nameOf("/my apps/shop.jar --port 80", "/my apps/shop.jar"), "shop.jar");
  EXPECT_EQ(nameOf("shop.jar", "shop.jar"), "shop.jar");
}

}  // namespace
}  // namespace jkiln::jit
