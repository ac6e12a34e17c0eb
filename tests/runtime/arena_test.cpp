#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include <gtest/gtest.h>

#include "runtime/base/metadata_arena.h"

namespace jkiln {
namespace {

TEST(MetadataArena, GivesAlignedZeroedMemoryWithLowAddresses) {
  // The second round reuses the chunks that the first has dirtied.
  for (int round = 0; round < 2; ++round) {
    MetadataArena arena;
    for (const size_t bytes : {1, 24, 1000, 5000, 300'000, 7}) {
      const std::span memory(static_cast<char*>(arena.allocate(bytes, 16)), bytes);
      EXPECT_EQ(reinterpret_cast<uintptr_t>(memory.data()) % 16, 0U);
      EXPECT_EQ(LowPointer<char>(memory.data()).get(), memory.data());
      EXPECT_EQ(static_cast<size_t>(std::ranges::count(memory, 0)), bytes);
      std::ranges::fill(memory, 1);
    }
  }
}

TEST(MetadataArena, GivesItsChunksBack) {
  const size_t before = MetadataArena::totalBytes();
  {
    MetadataArena arena;
    EXPECT_EQ(arena.copy("java/lang/Object"), "java/lang/Object");
    EXPECT_GT(MetadataArena::totalBytes(), before);
  }
  EXPECT_EQ(MetadataArena::totalBytes(), before);
}

void fillWithSmallChunksAndReport() {
  constexpr size_t kLargeBytes = size_t{30} << 20;
  size_t filledBytes = 0;
  {
    MetadataArena arena;
    while (MetadataArena::canAllocate(kLargeBytes)) {
      arena.allocate(kLargeBytes / 100, 8);
    }
    filledBytes = MetadataArena::totalBytes();
  }
  std::fprintf(stderr, "over 1 GiB: %d, room again: %d", filledBytes > size_t{1} << 30,
               MetadataArena::canAllocate(kLargeBytes));
  _exit(0);
}

// In a process of its own, for it leaves no low addresses to the heaps of later tests.
TEST(MetadataArenaDeathTest, SmallChunksThatAreGivenBackServeALargeOne) {
  EXPECT_EXIT(fillWithSmallChunksAndReport(), testing::ExitedWithCode(0), "over 1 GiB: 1, room again: 1");
}

TEST(TentativeArena, LeavesNothingBehindUnlessItIsKept) {
  MetadataArena owner;
  owner.allocate(8);
  const size_t before = MetadataArena::totalBytes();
  for (const size_t bytes : {100, 1500, 100'000, 100}) {
    TentativeArena arena(owner);
    const std::span memory = arena.allocateArray<char>(bytes);
    EXPECT_EQ(static_cast<size_t>(std::ranges::count(memory, 0)), bytes);
    std::ranges::fill(memory, 1);
  }
  EXPECT_EQ(MetadataArena::totalBytes(), before);
}

TEST(TentativeArena, WhatIsKeptOutlivesWhatIsDroppedAroundIt) {
  MetadataArena owner;
  std::vector<std::string_view> kept;
  for (int round = 0; round < 500; ++round) {
    TentativeArena subclass(owner);
    subclass.copy("dropped");
    TentativeArena superclass(owner);
    kept.push_back(superclass.copy("kept"));
    superclass.keep();
  }
  EXPECT_EQ(std::ranges::count(kept, "kept"), 500);
}

}  // namespace
}  // namespace jkiln
