#include <deque>
#include <random>
#include <unordered_map>
#include <vector>

#include <gtest/gtest.h>

#include "runtime/heap/collections.h"
#include "runtime/heap/sizing.h"
#include "runtime/heap/workers.h"
#include "runtime/model/class.h"

namespace jkiln {
namespace {

constexpr uint32_t kFirstField = 12;
constexpr uint32_t kReferent = 12;
constexpr uint32_t kNext = 16;
constexpr uint32_t kDiscovered = 20;
constexpr uint32_t kTimestamp = 24;

// Each root is a part, so that several workers get some.
struct ListedRoots final : RootSource {
  explicit ListedRoots(std::deque<Object*>& list) : roots(list) {}
  size_t partCount(const RootScan& /*scan*/) override { return roots.size(); }
  void visitPart(const RootScan& /*scan*/, size_t part, RootVisitor& visitor) override {
    visitor.visit(roots[part]);
  }

  std::deque<Object*>& roots;
};

// A heap of its own, with hand-made classes. An object's status word holds its id.
class CollectorTest : public testing::Test {
 protected:
  CollectorTest() {
    JKILN_CHECK(spaces->commit(32 * kMiB, 4 * kMiB));
    spaces->eden.setCapacity(4 * kMiB);
    spaces->old.setCapacity(32 * kMiB);
    rootSet.add(RootKind::Strong, strongSource);
    rootSet.add(RootKind::Weak, weakSource);
  }
  ~CollectorTest() override { cardTableBias = earlierBias; }

  Class* makeClass(Shape shape, uint32_t bytes, ReferenceRun run) {
    auto* klass = arena.create<Class>();
    klass->self = klass;
    klass->shape = shape;
    klass->instanceBytes = bytes;
    klass->elementShift = shape == Shape::ReferenceArray ? 2 : 0;
    if (run.count != 0) klass->references = {arena.create<ReferenceRun>(run), 1};
    return klass;
  }

  Object* make(Class* klass, int32_t length = 0) {
    const size_t bytes = klass->isArray() ? klass->arrayBytes(length) : klass->instanceBytes;
    Object* object = objectAt(spaces->eden.allocateZeroed(bytes));
    object->setClass(klass);
    object->status() = ++lastId;
    if (klass->isArray()) object->store<int32_t>(kArrayLengthOffset, length);
    return object;
  }

  Object* makeReference(Shape shape, Object* referent) {
    Object* reference = make(makeClass(shape, 32, {kNext, 2}));
    reference->storeRef(kReferent, referent);
    return reference;
  }

  void collect(Collection kind, unsigned workerCount = 1, size_t survivorBytes = kMiB) {
    Workers workers(pool, workerCount);
    const CollectionContext context{*spaces, rootSet, {}, references, workers};
    spaces->emptySurvivors().setCapacity(survivorBytes);
    verifyHeap(context, "before");
    (kind == Collection::Full ? collectFull : collectYoung)(context);
    verifyHeap(context, "after");
  }

  std::vector<Object*> takePending() {
    std::vector<Object*> list;
    for (Object* reference = std::exchange(references.pending, nullptr); reference != nullptr;
         reference = reference->loadRef(kDiscovered).get()) {
      list.push_back(reference);
    }
    return list;
  }

  const uintptr_t earlierBias = cardTableBias;
  MetadataArena arena;
  std::unique_ptr<Spaces> spaces = Spaces::reserve(32 * kMiB, 4 * kMiB);
  References references{kReferent, kNext, kDiscovered, kTimestamp};
  std::deque<Object*> roots;
  std::deque<Object*> weakRoots;
  ListedRoots strongSource{roots};
  ListedRoots weakSource{weakRoots};
  RootSet rootSet;
  WorkerPool pool;
  uint32_t lastId = 0;
  Class* pair = makeClass(Shape::Instance, 24, {kFirstField, 2});
  Class* wide = makeClass(Shape::Instance, 1400, {kFirstField, 300});
  Class* array = makeClass(Shape::ReferenceArray, 0, {});
  Class* bytes = makeClass(Shape::PrimitiveArray, 0, {});
};

class EitherCollectionTest : public CollectorTest, public testing::WithParamInterface<Collection> {};
INSTANTIATE_TEST_SUITE_P(Kinds, EitherCollectionTest, testing::Values(Collection::Young, Collection::Full));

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

TEST_P(EitherCollectionTest, WorkersShareOneLargeArray) {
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

TEST_P(EitherCollectionTest, TracesTheStaticsOfAMirror) {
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

TEST_P(EitherCollectionTest, ClearsOnlyTheWeakReferencesToDeadObjects) {
  Object* live = make(pair);
  roots = {makeReference(Shape::WeakReference, make(pair)), makeReference(Shape::WeakReference, live), live};
  weakRoots = {make(pair), live};
  collect(GetParam());
  EXPECT_FALSE(roots[0]->loadRef(kReferent));
  EXPECT_EQ(roots[1]->loadRef(kReferent).get(), roots[2]);
  EXPECT_EQ(weakRoots, (std::deque<Object*>{nullptr, roots[2]}));
  EXPECT_EQ(takePending(), std::vector{roots[0]});
}

TEST_P(EitherCollectionTest, FinalizationComesBetweenWeakAndPhantomReferences) {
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

TEST_F(CollectorTest, SoftReferencesGoOldestFirstAndOnlyInAFullCollection) {
  roots = {makeReference(Shape::SoftReference, make(pair)), makeReference(Shape::SoftReference, make(pair))};
  roots[1]->store<int64_t>(kTimestamp, 10);
  references.softCutoffMillis = 5;
  collect(Collection::Young);
  EXPECT_TRUE(roots[0]->loadRef(kReferent));
  collect(Collection::Full);
  EXPECT_FALSE(roots[0]->loadRef(kReferent));
  EXPECT_TRUE(roots[1]->loadRef(kReferent));
}

// Changes a graph at random, and keeps a model of it by id.
class RandomGraphTest : public CollectorTest, public testing::WithParamInterface<unsigned> {
 protected:
  size_t below(size_t bound) { return random() % bound; }
  static uint32_t idOf(Object* object) { return object == nullptr ? 0 : object->status().load(); }
  static size_t slotOffset(Object* object, size_t index) {
    return (object->klass()->isArray() ? kArrayDataOffset : kFirstField) + index * sizeof(Narrow);
  }

  Object* makeRandom() {
    const size_t choice = below(100);
    const auto length = static_cast<int32_t>(below(choice == 0 ? 6000 : 20));
    Class* klass = choice < 20 ? array : choice < 30 ? bytes : choice < 31 ? wide : pair;
    Object* object = make(klass, length);
    if (klass == bytes) std::ranges::fill(object->elements<uint8_t>(), static_cast<uint8_t>(lastId));
    edges[lastId].resize(klass == array ? length : klass == bytes ? 0 : klass->references[0].count);
    return object;
  }

  void mutate() {
    std::vector<Object*> known = reachable;
    for (int step = 0; step < 5000; ++step) {
      known.push_back(makeRandom());
      for (Object* holder : {known.back(), known[below(known.size())], known[below(known.size())]}) {
        std::vector<uint32_t>& targets = edges[idOf(holder)];
        if (targets.empty()) continue;
        const size_t index = below(targets.size());
        Object* target = below(2) == 0 ? known.back() : known[below(known.size())];
        holder->storeRef(slotOffset(holder, index), target);
        targets[index] = idOf(target);
      }
    }
    roots.resize(200);
    for (Object*& root : roots) {
      if (root == nullptr || below(4) == 0) root = known[below(known.size())];
    }
  }

  void compareWithModel() {
    std::unordered_map<uint32_t, Object*> seen;
    reachable.clear();
    const auto reach = [&](Object* object) {
      if (object == nullptr) return;
      const auto [entry, isNew] = seen.emplace(idOf(object), object);
      ASSERT_EQ(entry->second, object) << "an object was copied twice";
      if (isNew) reachable.push_back(object);
    };
    std::ranges::for_each(roots, reach);
    for (size_t next = 0; next != reachable.size();) {
      Object* object = reachable[next++];
      if (object->klass() == bytes) {
        ASSERT_EQ(std::ranges::count(object->elements<uint8_t>(), static_cast<uint8_t>(idOf(object))),
                  object->length());
      }
      const std::vector<uint32_t>& targets = edges.at(idOf(object));
      for (size_t index = 0; index < targets.size(); ++index) {
        Object* target = object->loadRef(slotOffset(object, index)).get();
        ASSERT_EQ(idOf(target), targets[index]);
        reach(target);
      }
    }
  }

  std::mt19937 random{GetParam()};
  std::unordered_map<uint32_t, std::vector<uint32_t>> edges;
  std::vector<Object*> reachable;
};
INSTANTIATE_TEST_SUITE_P(Seeds, RandomGraphTest, testing::Values(1, 2, 3));

TEST_P(RandomGraphTest, SurvivesAnyMixOfCollections) {
  for (int round = 0; round < 14; ++round) {
    mutate();
    collect(below(3) == 0 ? Collection::Full : Collection::Young, 1 + below(4), below(4) * 100 * kKiB);
    ASSERT_NO_FATAL_FAILURE(compareWithModel());
  }
  EXPECT_GT(reachable.size(), 5000U);
}

TEST(SizingTest, EdenGrowsWhilePausesAreCostlyAndThenShrinks) {
  Sizing sizing({.maxBytes = 4 * kGiB});
  const size_t first = sizing.edenBytes(0, 0);
  sizing.noteYoungCollection({.edenBytes = first, .pauseNanos = 10, .mutatorNanos = 100});
  EXPECT_GT(sizing.edenBytes(0, 0), first);
  for (int i = 0; i < 100; ++i) {
    sizing.noteYoungCollection({.edenBytes = first, .pauseNanos = 1, .mutatorNanos = 10000});
  }
  EXPECT_EQ(sizing.edenBytes(0, 0), first);
}

TEST(SizingTest, ASettledEdenIgnoresOneSlowPauseButNotASeries) {
  Sizing sizing({.maxBytes = 4 * kGiB});
  const size_t first = sizing.edenBytes(0, 0);
  const auto collect = [&](int count, int64_t pauseNanos) {
    for (int i = 0; i < count; ++i) {
      sizing.noteYoungCollection({.edenBytes = first, .pauseNanos = pauseNanos, .mutatorNanos = 1000});
    }
  };
  collect(100, 10);
  collect(1, 500);
  EXPECT_EQ(sizing.edenBytes(0, 0), first);
  collect(7, 50);
  EXPECT_EQ(sizing.edenBytes(0, 0), 2 * first);
}

TEST(SizingTest, AnOldSpaceThatFillsSlowlyIsCollectedOnlyIfThatIsCheap) {
  constexpr int64_t kSecond = 1'000'000'000;
  Sizing sizing({.maxBytes = 8 * kGiB});
  sizing.noteFullCollection(20 * kMiB, kSecond / 50);
  EXPECT_FALSE(sizing.wantsFullCollection(30 * kMiB));
  sizing.noteYoungCollection({.edenBytes = 16 * kMiB, .mutatorNanos = 60 * kSecond});
  EXPECT_TRUE(sizing.wantsFullCollection(30 * kMiB));
  EXPECT_FALSE(sizing.wantsFullCollection(21 * kMiB));

  sizing.noteFullCollection(kGiB, kSecond);
  sizing.noteYoungCollection({.edenBytes = 16 * kMiB, .mutatorNanos = 86'400 * kSecond});
  EXPECT_FALSE(sizing.wantsFullCollection(2 * kGiB));
}

TEST(SizingTest, ASmallHeapCanBeAlmostFilled) {
  const Sizing sizing({.maxBytes = 24 * kMiB});
  EXPECT_TRUE(sizing.leavesRoom(23 * kMiB));
  EXPECT_FALSE(sizing.leavesRoom(24 * kMiB));
  for (size_t old = 0; old < 24 * kMiB; old += 100 * kKiB) {
    EXPECT_GT(sizing.edenBytes(old, 0), 0U);
    EXPECT_LE(old + sizing.edenBytes(old, 0), 24 * kMiB);
  }
}

TEST(SizingTest, ACrampedEdenLeadsToAFullCollection) {
  Sizing sizing({.maxBytes = 100 * kMiB});
  sizing.noteFullCollection(99 * kMiB, 1000);
  EXPECT_FALSE(sizing.wantsFullCollection(99 * kMiB));
  for (int i = 0; i < 100; ++i) {
    sizing.noteYoungCollection({.edenBytes = kMiB / 2, .pauseNanos = 100, .mutatorNanos = 100});
  }
  EXPECT_TRUE(sizing.wantsFullCollection(99 * kMiB));
}

}  // namespace
}  // namespace jkiln
