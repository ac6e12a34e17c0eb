#include "runtime/heap/card_scanning.h"
#include "tests/runtime/collector_fixture.h"

namespace jkiln {
namespace {

class OldCycleTest : public CollectorTest {
 protected:
  void promoteAll() { collect(Collection::Young, 1, 0); }

  // roots[0] becomes an old array of so many old objects.
  void fillOldSpace(Class* klass, int32_t count, int32_t length = 0) {
    roots = {make(array, count)};
    for (int32_t index = 0; index < count; ++index) {
      roots[0]->setElement(index, make(klass, length));
    }
    promoteAll();
  }

  void keepOneIn(int32_t period) {
    for (int32_t index = 0; index < roots[0]->length(); ++index) {
      if (index % period != 0) roots[0]->setElement(index, nullptr);
    }
  }

  Workers alone;
};

TEST_F(OldCycleTest, FreesALargeArrayWithoutMovingAnything) {
  roots = {make(bytes, 5'000'000), make(bytes, 2'000'000)};
  Object* const kept = roots[1];
  roots[0] = nullptr;
  collect(Collection::Old);
  EXPECT_EQ(roots[1], kept);
  EXPECT_EQ(spaces->old.usedBytes(), rangeOf(kept).bytes());
  EXPECT_EQ(make(bytes, 3'000'000)->elements<char>()[2'500'000], 0);
  EXPECT_EQ(spaces->old.extent().end, alignUp(rangeOf(kept).end, kRegionBytes));
}

TEST_F(OldCycleTest, PromotionFillsTheHolesThatASweepHasLeft) {
  fillOldSpace(bytes, 10'000, 300);
  const size_t takenBytes = spaces->old.regions.takenBytes();
  keepOneIn(2);
  collect(Collection::Old);
  for (int32_t index = 1; index < 10'000; index += 2) {
    roots[0]->setElement(index, make(bytes, 300));
  }
  promoteAll();
  EXPECT_LE(spaces->old.regions.takenBytes(), takenBytes + kRegionBytes);
}

TEST_F(OldCycleTest, TheNextCycleEvacuatesSparseRegions) {
  fillOldSpace(pair, 120'000);
  const size_t takenBytes = spaces->old.regions.takenBytes();
  keepOneIn(50);
  collect(Collection::Old);
  EXPECT_EQ(spaces->old.regions.takenBytes(), takenBytes);
  collect(Collection::Old);
  EXPECT_LT(spaces->old.regions.takenBytes(), takenBytes / 2);
  EXPECT_EQ(roots[0]->element(119'950)->status(), 119'952U);
}

TEST_F(OldCycleTest, AnObjectThatHidesBehindTheMarkerIsFound) {
  roots = {make(pair), make(pair)};
  roots[1]->storeRef(kFirstField, make(pair));
  promoteAll();
  Object* const unseen = std::exchange(roots[1], nullptr);
  cycle.begin(0, 0);
  promoteAll();
  ASSERT_TRUE(cycle.mark(alone, never));
  roots[0]->storeRef(kFirstField, unseen->loadRef(kFirstField));
  finishCycle(alone);
  EXPECT_EQ(roots[0]->loadRef(kFirstField)->status(), lastId);
  EXPECT_EQ(spaces->old.usedBytes(), 2 * pair->instanceBytes);
}

TEST_F(OldCycleTest, ALargeArrayThatIsMadeDuringMarkingKeepsItsClass) {
  roots = {make(pair)};
  promoteAll();
  weakRoots = {array->mirror = roots[0]};
  array->isCollectable = true;
  cycle.begin(0, 0);
  roots = {make(array, 1'000'000)};
  finishCycle(alone);
  EXPECT_EQ(weakRoots[0], array->mirror);
}

TEST_F(OldCycleTest, AReferentThatIsTakenDuringMarkingIsNotCleared) {
  roots = {make(pair), make(pair)};
  roots = {makeReference(Shape::WeakReference, roots[0]), makeReference(Shape::WeakReference, roots[1]),
           roots[0], roots[1]};
  promoteAll();
  roots.resize(2);
  cycle.begin(0, 0);
  promoteAll();
  ASSERT_TRUE(cycle.mark(alone, never));
  roots.push_back(roots[0]->loadRef(kReferent).get());
  finishCycle(alone);
  EXPECT_EQ(roots[0]->loadRef(kReferent).get(), roots[2]);
  EXPECT_EQ(takePending(), std::vector{roots[1]});
}

TEST_F(OldCycleTest, AReferenceOnABusyCardIsStillCleared) {
  roots = {make(pair)};
  roots.push_back(makeReference(Shape::WeakReference, roots[0]));
  promoteAll();
  roots[0] = nullptr;
  cycle.begin(0, 0);
  while (cycle.phase() == OldCycle::Phase::Marking) {
    writeBarrier(references.referentSlot(roots[1]));
    promoteAll();
    if (cycle.phase() == OldCycle::Phase::Marking) cycle.mark(alone, never);
  }
  EXPECT_EQ(takePending(), std::vector{roots[1]});
}

TEST_F(OldCycleTest, ManyDeadReferentsAreClearedOverSeveralPauses) {
  constexpr int32_t kCount = 20'000;
  fillOldSpace(pair, kCount);
  roots.push_back(make(array, kCount));
  Class* weak = makeClass(Shape::WeakReference, 32, {kNext, 2});
  for (int32_t index = 0; index < kCount; ++index) {
    roots[1]->setElement(index, make(weak));
    roots[1]->element(index)->storeRef(kReferent, roots[0]->element(index));
  }
  promoteAll();
  roots[0] = nullptr;
  finishingDeadline = Deadline::afterNanos(0);
  cycle.begin(0, 0);
  promoteAll();
  cycle.mark(alone, never);
  promoteAll();
  const size_t firstCount = takePending().size();
  EXPECT_LT(firstCount, size_t{kCount} / 10);
  finishCycle(alone);
  EXPECT_EQ(firstCount + takePending().size(), size_t{kCount});
}

TEST_F(OldCycleTest, RefinementLeavesOnlyTheCardsThatReferToYoungObjects) {
  fillOldSpace(pair, 100'000);
  for (int32_t index = 1; index < 100'000; ++index) {
    roots[0]->setElement(index, roots[0]->element(0));
  }
  roots[0]->setElement(5000, make(pair));
  EXPECT_NEAR(estimateDirtyCards(spaces->old), 780, 10);
  CardRefinement refinement(spaces->old);
  ASSERT_TRUE(refinement.claim(spaces->old, never));
  roots[0]->setElement(9000, make(pair));
  ASSERT_TRUE(refinement.scan(contextFor(alone), never));
  EXPECT_EQ(collectYoung(contextFor(alone)), 2U);
  EXPECT_EQ(roots[0]->element(9000)->status(), lastId);
}

}  // namespace
}  // namespace jkiln
