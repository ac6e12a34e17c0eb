#include "tests/runtime/collector_fixture.h"

namespace jkiln {
namespace {

class AnyCollectionTest : public CollectorTest, public testing::WithParamInterface<Collection> {};
INSTANTIATE_TEST_SUITE_P(Kinds, AnyCollectionTest,
                         testing::Values(Collection::Young, Collection::Full, Collection::Old));

TEST_F(CollectorTest, PromotesOnTheSecondSurvival) {
  roots = {make(pair)};
  collect(Collection::Young);
  EXPECT_TRUE(spaces->survivors().holds(addressOf(roots[0])));
  collect(Collection::Young);
  EXPECT_TRUE(spaces->old.holds(addressOf(roots[0])));
  EXPECT_EQ(roots[0]->status(), 1U);
  EXPECT_EQ(spaces->youngUsedBytes(), 0U);
}

TEST_F(CollectorTest, FullCollectionLeavesOnlyLiveBytes) {
  roots = {make(bytes, 5000), make(pair), make(bytes, 3)};
  collect(Collection::Full);
  roots.pop_front();
  collect(Collection::Full);
  EXPECT_EQ(spaces->usedBytes(), 24U + 24U);
}

TEST_F(CollectorTest, CompactsObjectsThatSpanSeveralRegions) {
  constexpr int32_t kLength = 200'000;
  make(pair);
  roots = {make(array, kLength), make(bytes, 700'000), make(array, kLength), make(pair)};
  roots[0]->setElement(kLength - 1, roots[3]);
  roots[2]->setElement(0, roots[0]);
  roots[1] = nullptr;
  collect(Collection::Full, 3);
  EXPECT_EQ(roots[0]->element(kLength - 1).get(), roots[3]);
  EXPECT_EQ(roots[2]->element(0).get(), roots[0]);
  EXPECT_EQ(roots[3]->status(), lastId);
}

TEST_P(AnyCollectionTest, WorkersShareOneLargeArray) {
  constexpr int32_t kLength = 100'001;
  roots = {make(array, kLength)};
  for (int32_t index = 0; index < kLength; ++index) {
    roots[0]->setElement(index, make(pair));
  }
  collect(GetParam(), 8);
  for (int32_t index = 0; index < kLength; ++index) {
    ASSERT_EQ(roots[0]->element(index)->status(), index + 2U);
  }
}

TEST_P(AnyCollectionTest, TracesTheStaticsOfAMirror) {
  Class* mirrored = makeClass(Shape::Instance, 8, {});
  mirrored->mirrorBytes = 48;
  mirrored->staticReferences = {.offset = 40, .count = 2};
  Object* mirror = objectAt(spaces->eden.allocateZeroed(48));
  mirror->setClass(makeClass(Shape::Mirror, 16, {}));
  mirror->store<uint32_t>(kMirroredClassOffset, mirrored->self.address());
  mirror->storeRef(44, make(pair));
  roots = {mirror};
  collect(GetParam());
  EXPECT_EQ(roots[0]->loadRef(44)->status(), lastId);
}

TEST_P(AnyCollectionTest, ClearsOnlyTheWeakReferencesToDeadObjects) {
  Object* live = make(pair);
  roots = {makeReference(Shape::WeakReference, make(pair)), makeReference(Shape::WeakReference, live), live};
  weakRoots = {make(pair), live};
  collect(GetParam());
  EXPECT_FALSE(roots[0]->loadRef(kReferent));
  EXPECT_EQ(roots[1]->loadRef(kReferent).get(), roots[2]);
  EXPECT_EQ(weakRoots, (std::deque<Object*>{nullptr, roots[2]}));
  EXPECT_EQ(takePending(), std::vector{roots[0]});
}

TEST_P(AnyCollectionTest, FinalizationComesBetweenWeakAndPhantomReferences) {
  Object* finalizable = make(pair);
  Object* child = make(pair);
  finalizable->storeRef(kFirstField, child);
  roots = {makeReference(Shape::FinalReference, finalizable), makeReference(Shape::WeakReference, child),
           makeReference(Shape::PhantomReference, child)};
  collect(GetParam());
  EXPECT_FALSE(roots[1]->loadRef(kReferent));
  EXPECT_EQ(roots[2]->loadRef(kReferent), roots[0]->loadRef(kReferent)->loadRef(kFirstField));
  EXPECT_EQ(takePending().size(), 2U);

  collect(Collection::Full);
  EXPECT_TRUE(takePending().empty()) << "the finalizer has not run yet";
  roots[0]->storeRef(kReferent, nullptr);
  collect(Collection::Full);
  EXPECT_EQ(takePending(), std::vector{roots[2]});
}

TEST_F(CollectorTest, SoftReferencesGoOldestFirstAndOnlyByMarking) {
  roots = {makeReference(Shape::SoftReference, make(pair)), makeReference(Shape::SoftReference, make(pair))};
  roots[1]->store<int64_t>(kTimestamp, 10);
  references.softCutoffMillis = 5;
  collect(Collection::Young);
  EXPECT_TRUE(roots[0]->loadRef(kReferent));
  collect(Collection::Full);
  EXPECT_FALSE(roots[0]->loadRef(kReferent));
  EXPECT_TRUE(roots[1]->loadRef(kReferent));
}

TEST_P(AnyCollectionTest, APinnedArrayStaysWhileAllElseGoesOn) {
  make(pair);
  roots = {make(bytes, 100), make(pair)};
  Object* const held = roots[0];
  held->elements<char>()[99] = 'x';
  roots[1]->storeRef(kFirstField, held);
  pinned = {rangeOf(held)};
  for (int round = 0; round < 3; ++round) {
    collect(GetParam());
    for (int count = 0; count < 100; ++count) {
      make(wide);
    }
    ASSERT_EQ(roots[0], held);
    ASSERT_EQ(roots[1]->loadRef(kFirstField).get(), held);
  }
  pinned.clear();
  collect(GetParam());
  EXPECT_NE(roots[0], held);
  EXPECT_EQ(roots[1]->loadRef(kFirstField)->elements<char>()[99], 'x');
}

TEST_F(CollectorTest, AFullCollectionMovesALargeArrayOnlyAsALastResort) {
  make(bytes, 1'000'000);
  roots = {make(bytes, 1'000'000)};
  Object* const large = roots[0];
  largeArrays = LargeArrays::Stay;
  collect(Collection::Full);
  EXPECT_EQ(roots[0], large);
  EXPECT_EQ(spaces->old.regions.takenBytes(), 4 * kRegionBytes);
  largeArrays = LargeArrays::Move;
  collect(Collection::Full);
  EXPECT_EQ(addressOf(roots[0]), spaces->old.extent().start);
}

}  // namespace
}  // namespace jkiln
