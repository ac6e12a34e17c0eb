#include "runtime/heap/marker.h"

#include <algorithm>
#include <memory>
#include <optional>

#include "runtime/heap/array_slice.h"
#include "runtime/heap/candidates.h"
#include "runtime/heap/work_stealing.h"

namespace jkiln {
namespace {

// Objects wait in a queue of this length while their prefetches complete.
constexpr size_t kQueueLength = 8;
constexpr int kObjectsBetweenChecks = 512;
// Following so many bytes of slots counts as scanning one object.
constexpr size_t kSlotBytesPerObject = 32;
constexpr size_t kItemsTakenAtOnce = 256;

// Shades the roots that it has been offered as it goes out of scope.
class Shader final : public RootVisitor {
 public:
  explicit Shader(Marker& marker) : marker_(marker) {}
  Shader(const Shader&) = delete;
  Shader& operator=(const Shader&) = delete;
  ~Shader() { marker_.shade(std::move(unmarked_)); }

  void visit(Object*& root) override {
    if (Object* object = root; object != nullptr && !marker_.survives(object))
      unmarked_.push_back(addressOf(root));
  }

 private:
  Marker& marker_;
  Marker::Work unmarked_;
};

}  // namespace

// An object is marked as it leaves the work list, when its size is at hand, so it may be listed more than
// once.
class Marker::Worker final : public RootVisitor {
 public:
  Worker(Marker& marker, WorkDeque& work)
      : marker_(marker), marks_(marker.marks_), last_(narrow(objectAt(marker.limit_ - 1))), work_(work) {
    if (marker.candidates_ != nullptr && !marker.candidates_->empty()) recorder_.emplace(*marker.candidates_);
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    marker_.discover(discovered_);
    marker_.markedBytes_ += markedBytes_;
  }

  void visit(Object*& root) override { reach(narrow(root)); }

  // Until no worker has anything left. One that is to stop hands back what it has, and what it steals.
  void run(const Stop& stop) {
    do {
      if (!drain(stop)) marker_.shade(work_.takeAll());
    } while (takeShaded(stop) || work_.refill());
  }

 private:
  bool takeShaded(const Stop& stop) {
    if (work_.hasSetAside() || stop() || !marker_.takeWork(taken_)) return false;
    for (const uintptr_t item : taken_) {
      work_.push(item);
    }
    work_.offer();
    return true;
  }

  // Null is below all, and wraps round.
  [[gnu::always_inline]] bool isInScope(Narrow object) const {
    return std::to_underlying(object) - 1 < std::to_underlying(last_);
  }

  [[gnu::always_inline]] void reach(Narrow object) {
    if (isInScope(object) && !marks_.isMarked(object)) work_.push(addressOf(widen(object)));
  }

  [[gnu::always_inline]] void follow(const Narrow* slot) {
    const Narrow target = loadSlot(slot);
    if (!isInScope(target)) return;
    if (recorder_) recorder_->note(slot, target);
    if (!marks_.isMarked(target)) work_.push(addressOf(widen(target)));
  }

  // False if it is to stop.
  bool drain(const Stop& stop) {
    std::array<uintptr_t, kQueueLength> queue{};
    size_t added = 0;
    bool goesOn = !stop();
    for (size_t removed = 0; removed != added || (goesOn && !work_.empty()); ++removed) {
      for (; goesOn && added - removed < kQueueLength && !work_.empty(); ++added) {
        queue[added % kQueueLength] = work_.pop();
        __builtin_prefetch(objectAt(queue[added % kQueueLength]));
      }

      scan(queue[removed % kQueueLength]);
      if (--untilCheck_ > 0) continue;
      untilCheck_ = kObjectsBetweenChecks;
      work_.offer();
      goesOn = !stop();
    }
    return goesOn;
  }

  [[gnu::always_inline]] void scan(uintptr_t item) {
    if (ArraySlice::isSlice(item)) [[unlikely]]
      return scanPiece(ArraySlice::of(item));
    Object* object = objectAt(item);
    prefetchNeighbours(object);
    const Class* klass = object->klass();
    const size_t bytes = sizeOf(object, klass);
    if (!marks_.tryMark({item, item + bytes})) return;
    markedBytes_ += bytes;
    if (klass->isCollectable) reach(narrow(klass->mirror));
    if (klass->shape == Shape::ReferenceArray) {
      if (ArraySlice::isWorthSlicing(bytes)) [[unlikely]]
        return work_.push(ArraySlice(object, bytes).asItem());
      untilCheck_ -= static_cast<int>(bytes / kSlotBytesPerObject);
    }
    forEachSlot(object, klass, [this] [[gnu::always_inline]] (const Narrow* slot) { follow(slot); });
    if (isReferenceShape(klass->shape)) [[unlikely]]
      scanReferent(object);
  }

  [[gnu::noinline]] void scanPiece(ArraySlice slice) {
    Object* array = slice.array();
    const auto [start, end] = slice.split(sizeOf(array, array->klass()), work_);
    work_.offer();
    untilCheck_ -= static_cast<int>((end - start) / kSlotBytesPerObject);
    // The padding after the last element is zero.
    for (const auto* slot = array->address<Narrow>(end); slot != array->address<Narrow>(start);) {
      follow(--slot);
    }
  }

  [[gnu::noinline]] void scanReferent(Object* reference) {
    const Narrow* slot = marker_.references_.referentSlot(reference);
    const Narrow referent = loadSlot(slot);
    if (!isInScope(referent) || marks_.isMarked(referent) || !marker_.treatsAsWeak(reference))
      return follow(slot);
    if (recorder_) recorder_->note(slot, referent);
    discovered_.push_back(reference);
  }

  Marker& marker_;
  Marks marks_;
  const Narrow last_;
  WorkDeque& work_;
  std::optional<Candidates::Recorder> recorder_;
  Work taken_;
  std::vector<Object*> discovered_;
  size_t markedBytes_ = 0;
  int untilCheck_ = kObjectsBetweenChecks;
};

void Marker::shade(Work objects) {
  if (objects.empty()) return;
  const MutexLock lock(mutex_);
  work_.push_back(std::move(objects));
}

bool Marker::takeWork(Work& into) {
  const MutexLock lock(mutex_);
  if (work_.empty()) return false;
  Work& newest = work_.back();
  const auto first = newest.end() - std::min(newest.size(), kItemsTakenAtOnce);
  into.assign(first, newest.end());
  newest.erase(first, newest.end());
  if (newest.empty()) work_.pop_back();
  return true;
}

bool Marker::hasWork() {
  const MutexLock lock(mutex_);
  return !work_.empty();
}

void Marker::discover(std::span<Object* const> found) {
  if (found.empty()) return;
  const MutexLock lock(mutex_);
  for (Object* reference : found) {
    const Shape shape = reference->klass()->shape;
    const Stage stage = shape == Shape::PhantomReference ? Phantom
                        : shape == Shape::FinalReference ? Final
                                                         : Weak;
    const Narrow referent = loadSlot(references_.referentSlot(reference));
    // Neighbours share a bucket, and so the cache lines of their marks.
    if (referent != Narrow::Null)
      discovered_[stage][Marks::cellOf(referent) / 8 % kBucketCount].push_back(reference);
  }
}

bool Marker::survives(Object*& root) {
  if (root != nullptr && addressOf(root) < limit_ && !marks_.isMarked(narrow(root))) root = nullptr;
  return root != nullptr;
}

bool Marker::trace(Workers& workers, const Stop& stop, RootParts* roots) {
  if (roots == nullptr && !hasWork()) return true;
  WorkStealing stealing(workers.count());
  workers.run([&](unsigned index) {
    if (index != 0 && !stealing.tryJoin()) return;
    Worker worker(*this, stealing.dequeOf(index));
    while (roots != nullptr && roots->visitNext(workers, worker)) {
    }
    worker.run(stop);
  });
  return !hasWork();
}

bool Marker::dropLiveReferents(const Stop& stop) {
  for (; nextToClean_ < StageCount * kBucketCount; ++nextToClean_) {
    if (stop()) return false;
    std::erase_if(discovered_[nextToClean_ / kBucketCount][nextToClean_ % kBucketCount],
                  [&](Object* reference) {
                    Object* referent = widen(loadSlot(references_.referentSlot(reference)));
                    return referent == nullptr || survives(referent);
                  });
  }
  nextToClean_ = 0;
  return true;
}

void Marker::shadeClassRoots(const RootSet& roots) {
  Shader shader(*this);
  if (roots.unloader != nullptr) roots.unloader->visitImpliedRoots(shader, *this);
}

bool Marker::traceWithClasses(const CollectionContext& context, const Stop& stop) {
  while (trace(context.workers, stop)) {
    Shader shader(*this);
    Unloader* unloader = context.roots.unloader;
    if (unloader == nullptr || !unloader->visitImpliedRoots(shader, *this)) return true;
  }
  return false;
}

bool Marker::settle(Stage stage, Workers& workers, const Stop& stop) {
  std::vector<std::vector<Object*>*> buckets;
  for (std::vector<Object*>& bucket : discovered_[stage]) {
    if (!bucket.empty()) buckets.push_back(&bucket);
  }
  std::vector<ReferenceBatch> batches(buckets.size(), ReferenceBatch(references_, *this));
  workers.forEach(buckets.size(), [&](size_t index) {
    if (index != 0 && stop()) return;
    for (Object* reference : std::exchange(*buckets[index], {})) {
      batches[index].settle(reference);
    }
  });
  Shader shader(*this);
  for (ReferenceBatch& batch : batches) {
    batch.prependPendingTo(references_.pending);
    for (const Narrow* slot : batch.finalizable()) {
      Object* revived = widen(*slot);
      shader.visit(revived);
      isDiscovering_ = false;
    }
  }
  return std::ranges::all_of(buckets, &std::vector<Object*>::empty);
}

// The order is that of References::process.
bool Marker::finish(const CollectionContext& context, Deadline deadline) {
  const Stop stop = [&] { return deadline.hasPassed(); };
  do {
    if (!traceWithClasses(context, stop) || !settle(Weak, context.workers, stop) ||
        !settle(Final, context.workers, stop))
      return false;
  } while (hasWork());
  if (!settle(Phantom, context.workers, stop)) return false;
  const bool isWhole = limit_ > context.spaces.youngStart();
  updateWeakRoots(context.roots, {.threads = context.threads, .isWhole = isWhole}, context.workers, *this);
  if (context.roots.unloader != nullptr) context.roots.unloader->unload();
  return true;
}

}  // namespace jkiln
