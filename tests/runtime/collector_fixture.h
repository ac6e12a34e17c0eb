#pragma once

#include <deque>
#include <vector>

#include <gtest/gtest.h>

#include "runtime/heap/old_cycle.h"
#include "runtime/heap/pause.h"
#include "runtime/model/class.h"

namespace jkiln {

inline constexpr uint32_t kFirstField = 12;
inline constexpr uint32_t kReferent = 12;
inline constexpr uint32_t kNext = 16;
inline constexpr uint32_t kDiscovered = 20;
inline constexpr uint32_t kTimestamp = 24;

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
  explicit CollectorTest(unsigned shift = kLeastAlignmentShift)
      : earlierShift(std::exchange(alignmentShift, shift)) {
    JKILN_CHECK(spaces->commit(kEdenBytes));
    spaces->eden.setCapacity(kEdenBytes);
    spaces->old.poisonsFreeMemory = true;
    rootSet.add(RootKind::Strong, strongSource);
    rootSet.add(RootKind::Weak, weakSource);
  }
  ~CollectorTest() override {
    cardTableBias = earlierBias;
    alignmentShift = earlierShift;
    referenceShift = earlierReferenceShift;
  }

  Class* makeClass(Shape shape, uint32_t bytes, ReferenceRun run) {
    auto* klass = arena.create<Class>();
    klass->self = klass;
    klass->shape = shape;
    klass->instanceBytes = alignObject(bytes);
    klass->elementShift = shape == Shape::ReferenceArray ? 2 : 0;
    if (run.count != 0) klass->references = {arena.create<ReferenceRun>(run), 1};
    return klass;
  }

  Object* make(Class* klass, int32_t length = 0) {
    const size_t bytes = klass->isArray() ? klass->arrayBytes(length) : klass->instanceBytes;
    Object* object =
        objectAt(bytes > kLargeBytes
                     ? spaces->old.allocateLarge(bytes, klass->shape != Shape::PrimitiveArray, SIZE_MAX)
                     : spaces->eden.allocateZeroed(bytes));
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

  CollectionContext contextFor(Workers& workers) {
    CollectionContext context{*spaces, rootSet, {}, references, workers, pinned};
    cycle.join(context);
    return context;
  }

  // A young collection does its share of a cycle. Old is a whole cycle.
  void collect(Collection kind, unsigned workerCount = 1, size_t survivorBytes = kMiB) {
    Workers workers(pool, workerCount);
    verifyHeap(contextFor(workers), "before");
    if (kind == Collection::Full) {
      cycle.abandon();
      collectFull(contextFor(workers), largeArrays);
    } else if (kind == Collection::Young) {
      collectYoungAndAdvance(workers, survivorBytes);
    } else {
      collectYoungAndAdvance(workers, 0);
      cycle.begin(kRegionBytes / 2, 1);
      finishCycle(workers);
    }
    verifyHeap(contextFor(workers), "after");
    JKILN_CHECK(spaces->commit(kEdenBytes));
  }

  void collectYoungAndAdvance(Workers& workers, size_t survivorBytes) {
    const bool isCompacting = cycle.phase() == OldCycle::Phase::Compacting;
    if (isCompacting) evacuatedBytes += cycle.condemn(/*nanos=*/1'000'000, kEdenBytes / 4, pinned);
    spaces->emptySurvivors().setCapacity(survivorBytes);
    collectYoung(contextFor(workers));
    if (isCompacting) cycle.freeCondemned();
    if (cycle.mayFinishMarking() && cycle.finishMarking(contextFor(workers), finishingDeadline))
      ++markingCount;
  }

  void finishCycle(Workers& workers) {
    while (cycle.phase() != OldCycle::Phase::Idle) {
      if (cycle.phase() == OldCycle::Phase::Marking) cycle.mark(workers, never);
      if (cycle.phase() == OldCycle::Phase::Sweeping) cycle.sweep(never);
      collectYoungAndAdvance(workers, 0);
    }
  }

  static bool never() { return false; }

  std::vector<Object*> takePending() {
    std::vector<Object*> list;
    for (Object* reference = std::exchange(references.pending, nullptr); reference != nullptr;
         reference = reference->loadRef(kDiscovered).get()) {
      list.push_back(reference);
    }
    return list;
  }

  static constexpr size_t kEdenBytes = 4 * kMiB;
  static constexpr size_t kLargeBytes = 900 * kKiB;

  const uintptr_t earlierBias = cardTableBias;
  const unsigned earlierReferenceShift = referenceShift;
  const unsigned earlierShift;
  MetadataArena arena;
  std::unique_ptr<Spaces> spaces = Spaces::reserve(64 * kMiB, kEdenBytes);
  References references{kReferent, kNext, kDiscovered, kTimestamp};
  std::deque<Object*> roots;
  std::deque<Object*> weakRoots;
  ListedRoots strongSource{roots};
  ListedRoots weakSource{weakRoots};
  RootSet rootSet;
  WorkerPool pool;
  OldCycle cycle{*spaces, rootSet, references};
  std::vector<Range> pinned;
  LargeArrays largeArrays = LargeArrays::Move;
  Deadline finishingDeadline;
  size_t evacuatedBytes = 0;
  unsigned markingCount = 0;
  uint32_t lastId = 0;
  Class* pair = makeClass(Shape::Instance, 24, {kFirstField, 2});
  Class* wide = makeClass(Shape::Instance, 1400, {kFirstField, 300});
  Class* array = makeClass(Shape::ReferenceArray, 0, {});
  Class* bytes = makeClass(Shape::PrimitiveArray, 0, {});
};

}  // namespace jkiln
