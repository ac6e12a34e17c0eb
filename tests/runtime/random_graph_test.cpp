#include <random>
#include <thread>
#include <unordered_map>

#include "runtime/heap/card_scanning.h"
#include "tests/runtime/collector_fixture.h"

namespace jkiln {
namespace {

// Changes a graph at random, and keeps a model of it by id.
class RandomGraphTest : public CollectorTest, public testing::WithParamInterface<unsigned> {
 protected:
  // Even seeds have a wider alignment.
  RandomGraphTest() : CollectorTest(GetParam() % 2 == 0 ? 5 : kLeastAlignmentShift) {}

  size_t below(size_t bound) { return random() % bound; }
  static uint32_t idOf(Object* object) { return object == nullptr ? 0 : object->status().load(); }
  static size_t slotOffset(Object* object, size_t index) {
    return (object->klass()->isArray() ? kArrayDataOffset : kFirstField) + index * sizeof(Narrow);
  }

  Object* makeRandom() {
    const size_t choice = below(100);
    const bool isHuge = (choice == 1 || choice == 20) && below(100) == 0;
    const auto length =
        static_cast<int32_t>(isHuge ? kLargeBytes / (choice == 1 ? 4 : 1) : below(choice == 0 ? 6000 : 20));
    Class* klass = choice < 20 ? array : choice < 30 ? bytes : choice < 31 ? wide : pair;
    Object* object = make(klass, length);
    if (klass == bytes) std::ranges::fill(object->elements<uint8_t>(), static_cast<uint8_t>(lastId));
    edges[lastId].resize(klass == array ? length : klass == bytes ? 0 : klass->references[0].count);
    return object;
  }

  void mutate(int stepCount = 5000) {
    std::vector<Object*> known = reachable;
    for (int step = 0; step < stepCount; ++step) {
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

  void pinSome() {
    pinned.clear();
    for (Object* object : reachable) {
      if (object->klass() == bytes && below(200) == 0) pinned.push_back(rangeOf(object));
    }
    std::ranges::sort(pinned, {}, &Range::start);
    for (size_t index = 0; index < pinned.size(); ++index) {
      roots[index] = objectAt(pinned[index].start);
    }
  }

  void collectAndCompare(Collection kind) {
    compareWithModel();
    pinSome();
    collect(kind, 1 + below(4), below(4) * 100 * kKiB);
    for (size_t index = 0; index < pinned.size(); ++index) {
      ASSERT_EQ(addressOf(roots[index]), pinned[index].start);
    }
    compareWithModel();
  }

  // Changes the graph while another thread does `work(stop)`, which is then told to stop.
  void mutateBeside(const std::function<void(const OldCycle::Stop&)>& work) {
    std::atomic<bool> stops = false;
    const std::jthread other([&] { work([&] { return stops.load(std::memory_order_relaxed); }); });
    mutate(static_cast<int>(1 + below(1500)));
    stops.store(true, std::memory_order_relaxed);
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
  for (int round = 0; round < 10; ++round) {
    mutate();
    largeArrays = below(2) == 0 ? LargeArrays::Stay : LargeArrays::Move;
    ASSERT_NO_FATAL_FAILURE(collectAndCompare(static_cast<Collection>(below(kCollectionCount))));
  }
  EXPECT_GT(reachable.size(), 5000U);
}

TEST_P(RandomGraphTest, SurvivesCyclesThatRunWhileItChanges) {
  using Phase = OldCycle::Phase;
  for (int round = 0; round < 200 && (markingCount < 3 || evacuatedBytes == 0); ++round) {
    Workers helpers(pool, 1 + below(3));
    if (cycle.phase() == Phase::Idle) cycle.begin(kRegionBytes, 0.5);
    mutateBeside([&](const OldCycle::Stop& stop) {
      if (cycle.phase() == Phase::Marking) cycle.mark(helpers, stop);
      if (cycle.phase() == Phase::Sweeping) cycle.sweep(stop);
    });
    if (below(3) == 0) {
      CardRefinement refinement(spaces->old);
      mutateBeside([&](const OldCycle::Stop& stop) { refinement.claim(spaces->old, stop); });
      mutateBeside([&](const OldCycle::Stop& stop) { refinement.scan(contextFor(helpers), stop); });
    }
    ASSERT_NO_FATAL_FAILURE(collectAndCompare(below(30) == 0 ? Collection::Full : Collection::Young));
  }
  EXPECT_GE(markingCount, 3U);
  EXPECT_GT(evacuatedBytes, 0U);
}

}  // namespace
}  // namespace jkiln
