#include "runtime/heap/heap.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <optional>

#include "runtime/execution/compiled_method.h"
#include "runtime/heap/collection_lock.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/memory.h"
#include "runtime/heap/object_walk.h"
#include "runtime/heap/pools.h"
#include "runtime/heap/sizing.h"
#include "runtime/heap/stress.h"
#include "runtime/heap/tables.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/heap/workers.h"
#include "runtime/loading/class_space.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/unloading.h"
#include "runtime/support/event_log.h"
#include "runtime/support/os.h"
#include "runtime/support/out_of_memory_actions.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/thread_control.h"
#include "runtime/threads/threads.h"

namespace jkiln {
namespace {

constexpr int64_t kNanosPerMilli = 1'000'000;
constexpr uint8_t kPoison = 0xdb;
constexpr std::string_view kAllocationCause = "allocation";

constinit KnownClass referenceClass("java/lang/ref/Reference");
constinit KnownField referentField("java/lang/ref/Reference", "referent", "Ljava/lang/Object;");
constinit KnownField nextField("java/lang/ref/Reference", "next", "Ljava/lang/ref/Reference;");
constinit KnownField discoveredField("java/lang/ref/Reference", "discovered", "Ljava/lang/ref/Reference;");
constinit KnownClass softReferenceClass("java/lang/ref/SoftReference");
constinit KnownField timestampField("java/lang/ref/SoftReference", "timestamp", "J");
constinit KnownField clockField("java/lang/ref/SoftReference", "clock", "J");

class VmRoots final : public RootSet {
 public:
  VmRoots(const StoppedWorld& world, const Spaces& spaces, Collection kind)
      : world_(world), spaces_(spaces), kind_(kind) {}

  void visitStrong(RootVisitor& visitor) override {
    visitUnconditional(visitor);
    if (kind_ == Collection::Young) {
      visitYoungClassRoots(visitor, spaces_.youngStart());
    } else {
      visitClassRoots(visitor);
    }
    visitCodeRoots(visitor);
  }

  void visitUnconditional(RootVisitor& visitor) override {
    for (Thread* thread : world_.threads()) {
      visitThreadRoots(*thread, visitor);
    }
    visitMonitorRoots(visitor);
    visitStrongGlobalSlots(visitor);
  }

  bool visitImplied(RootVisitor& visitor, WeakVisitor& marks) override {
    if (!unloader_) unloader_.emplace(world_);
    return unloader_->visitImpliedRoots(visitor, marks);
  }

  void dropUnreached() override { unloader_->unload(); }

  void visitWeak(WeakVisitor& visitor, Collection kind) override {
    visitWeakGlobalSlots(visitor);
    visitInternedStrings(visitor, kind, spaces_.youngStart());
  }

 private:
  const StoppedWorld& world_;
  const Spaces& spaces_;
  Collection kind_;
  std::optional<ClassUnloader> unloader_;
};

std::atomic<uint64_t> endedThreadsBytes = 0;

class Heap {
 public:
  Heap(const HeapOptions& options, const Sizing& sizing, std::unique_ptr<Spaces> spaces)
      : options_(options), sizing_(sizing), stress_(options.stress), spaces_(std::move(spaces)) {
    figures_.lastFullCollectionNanos = lastPauseEndNanos_ = startNanos_;
  }

  // False if the system has no memory for the initial heap.
  bool start() { return resizeWithinMeans() && sizing_.maxBytes() >= std::max(options_.initialBytes, kMiB); }

  uintptr_t allocate(Thread& thread, size_t bytes, bool holdsReferences) {
    if (stress_.enabled() && stress_.isDue()) [[unlikely]]
      collectForStress(thread);
    uintptr_t start = tryAllocate(thread, bytes);
    if (start == 0) [[unlikely]]
      start = collectAndAllocate(thread, bytes);
    if (start != 0) thread.control->takenBytes += bytes;
    if (start != 0 && start < spaces_->youngStart()) [[unlikely]] {
      spaces_->recordOldObject(start, bytes);
      if (holdsReferences) markCards(objectAt(start), bytes);
    }
    return start;
  }

  void collect(Thread& thread, Collection kind, std::string_view cause, SoftReferences soft) {
    if (!CollectionLock::isObtainable(thread)) return;
    const CollectionLock lock(thread);
    const StoppedWorld world(thread);
    collect(world, kind, cause, soft);
  }

  void retireBuffer(Thread& thread) {
    returnBuffer(thread, spaces_->eden);
    endedThreadsBytes += thread.control->takenBytes;
    thread.control->takenBytes = thread.control->takenBytesAtDrop = 0;
  }

  // Only the reference handler takes the list, and only a collection adds to it.
  Ref takePendingReferences() {
    hasPendingReferences_ = 0;
    return std::exchange(references_.pending, nullptr);
  }
  std::atomic<uint32_t>& hasPendingReferences() { return hasPendingReferences_; }

  HeapFigures figures() {
    const std::scoped_lock lock(figuresMutex_);
    HeapFigures figures = figures_;
    const auto setUsed = [](MemoryUsage& usage, size_t bytes) {
      usage.usedBytes = std::min(bytes, usage.maxBytes);
      usage.committedBytes = std::clamp(usage.committedBytes, usage.usedBytes, usage.maxBytes);
    };
    setUsed(figures.young, figures_.young.usedBytes + spaces_->eden.usedBytes());
    setUsed(figures.old, spaces_->old.usedBytes());
    figures.whole.committedBytes = figures.young.committedBytes + figures.old.committedBytes;
    setUsed(figures.whole, figures.young.usedBytes + figures.old.usedBytes);
    return figures;
  }

  const HeapOptions& options() const { return options_; }
  Spaces& spaces() { return *spaces_; }

 private:
  // Copying it would cost more than the full collection that frees it.
  bool isLarge(size_t bytes) const { return bytes > std::max(spaces_->eden.capacityBytes() / 4, 512 * kKiB); }

  uintptr_t tryAllocate(Thread& thread, size_t bytes) {
    if (isLarge(bytes)) return spaces_->old.allocateZeroed(bytes);
    size_t bufferBytes = bufferBytesFor(thread);
    if (stress_.enabled()) [[unlikely]] {
      bufferBytes = std::min(bufferBytes, alignUp(stress_.bytesLeft(), kObjectAlignment));
      stress_.charge(bufferBytes + kObjectAlignment);
    }
    return allocateBeyondBuffer(thread, spaces_->eden, bytes, bufferBytes);
  }

  [[gnu::noinline]] uintptr_t collectAndAllocate(Thread& thread, size_t bytes) {
    if (!CollectionLock::isObtainable(thread) || bytes > options_.maxBytes) return 0;
    const CollectionLock lock(thread);
    // Another thread may have collected while this one waited.
    if (const uintptr_t start = tryAllocate(thread, bytes)) return start;

    // The memory is taken within the pause, so that other threads cannot starve this one.
    const StoppedWorld world(thread);
    if (!isLarge(bytes) && !sizing_.wantsFullCollection(spaces_->old.usedBytes())) {
      collect(world, Collection::Young, kAllocationCause);
      if (const uintptr_t start = tryAllocate(thread, bytes)) return start;
    }
    for (const SoftReferences soft : {SoftReferences::KeepRecent, SoftReferences::ClearAll}) {
      collect(world, Collection::Full, kAllocationCause, soft);
      if (sizing_.leavesRoom(spaces_->usedBytes() + bytes)) return allocateAfterFullCollection(thread, bytes);
    }
    return 0;
  }

  uintptr_t allocateAfterFullCollection(Thread& thread, size_t bytes) {
    if (!isLarge(bytes) && bytes <= spaces_->eden.capacityBytes()) return tryAllocate(thread, bytes);
    Space& old = spaces_->old;
    if (!spaces_->commit(old.usedBytes() + bytes, 0)) return 0;
    old.setCapacity(old.usedBytes() + bytes);
    const uintptr_t start = old.allocateZeroed(bytes);
    sizing_.setOldLimit(old.usedBytes());
    resize();
    return start;
  }

  [[gnu::noinline]] void collectForStress(Thread& thread) {
    if (!CollectionLock::isObtainable(thread)) return;
    const CollectionLock lock(thread);
    if (!stress_.isDue()) return;
    const StoppedWorld world(thread);
    const bool isFull =
        stress_.choosesFullCollection() || sizing_.wantsFullCollection(spaces_->old.usedBytes());
    collect(world, isFull ? Collection::Full : Collection::Young, "stress");
    stress_.rearm();
  }

  void collect(const StoppedWorld& world, Collection kind, std::string_view cause,
               SoftReferences soft = SoftReferences::KeepRecent) {
    const CollectionRecorder recorder(kind, cause);
    const int64_t startNanos = os::monotonicNanos();
    const size_t bytesBefore = spaces_->usedBytes();
    const size_t oldBytesBefore = spaces_->old.usedBytes();
    const size_t survivorBytesBefore = spaces_->survivors().usedBytes();
    const unsigned workerCount =
        kind == Collection::Young ? sizing_.youngWorkerCount() : sizing_.fullWorkerCount(oldBytesBefore);

    for (Thread* thread : world.threads()) {
      dropBuffer(*thread);
    }
    deflateIdleMonitors();
    releaseRetiredCode(world);
    if (kind == Collection::Full && tiers().compiler != nullptr) tiers().compiler->releaseClasses();
    prepareReferences(soft);
    VmRoots roots(world, *spaces_, kind);
    runCollection(kind, {*spaces_, roots, references_, pool_, workerCount});
    publishReferences();

    const int64_t endNanos = os::monotonicNanos();
    if (kind == Collection::Full) {
      liveBytes_ = spaces_->usedBytes();
      sizing_.noteFullCollection(liveBytes_, endNanos - startNanos);
    } else if (cause == kAllocationCause) {
      sizing_.noteYoungCollection({.edenBytes = spaces_->eden.capacityBytes(),
                                   .earlierSurvivorBytes = survivorBytesBefore,
                                   .survivorBytes = spaces_->survivors().usedBytes(),
                                   .promotedBytes = spaces_->old.usedBytes() - oldBytesBefore,
                                   .pauseNanos = endNanos - startNanos,
                                   .mutatorNanos = startNanos - lastPauseEndNanos_});
    }
    lastPauseEndNanos_ = endNanos;
    resize();
    count(kind, startNanos, endNanos);
    if (!Event::enabled(EventKind::Collected)) return;
    Event(EventKind::Collected)
        .add("kind", kind == Collection::Full ? "full" : "young")
        .add("cause", cause)
        .add("beforeKiB", bytesBefore / kKiB)
        .add("afterKiB", spaces_->usedBytes() / kKiB)
        .add("oldKiB", spaces_->old.usedBytes() / kKiB)
        .add("edenKiB", spaces_->eden.capacityBytes() / kKiB)
        .add("workers", workerCount)
        .add("stoppingMs", static_cast<double>(world.stoppingNanos()) / kNanosPerMilli)
        .add("pauseMs", static_cast<double>(endNanos - startNanos) / kNanosPerMilli)
        .emit();
  }

  void runCollection(Collection kind, const CollectionContext& context) {
    const auto run = kind == Collection::Full ? collectFull : collectYoung;
    if (!stress_.enabled()) {
      run(context);
      return;
    }
    const std::array<Space*, 3> spaces = spaces_->occupied();
    const std::array tops = {spaces[0]->top(), spaces[1]->top(), spaces[2]->top()};
    verifyHeap(context, "before");
    run(context);
    // A stale pointer then finds no class.
    for (size_t i = 0; i < spaces.size(); ++i) {
      const uintptr_t top = spaces[i]->top();
      if (top < tops[i]) std::memset(reinterpret_cast<void*>(top), kPoison, tops[i] - top);
    }
    verifyHeap(context, "after");
  }

  void resize() {
    if (!resizeWithinMeans()) exitForWantOfMemory("the heap");
  }

  // Where the system refuses memory, the heap is taken to be smaller until the next full collection.
  bool resizeWithinMeans() {
    while (!tryResize()) {
      if (!sizing_.lowerMaximum(spaces_->usedBytes())) return false;
    }
    return true;
  }

  // The invariant: the old space, the survivors and a full eden together never exceed the heap's maximum.
  bool tryResize() {
    Space& old = spaces_->old;
    const size_t survivorBytes = spaces_->survivors().usedBytes();
    const size_t edenBytes = sizing_.edenBytes(old.usedBytes(), survivorBytes);
    const size_t youngBytes = std::min(edenBytes + survivorBytes, sizing_.maxBytes());
    const size_t initialOldBytes = options_.initialBytes - std::min(youngBytes, options_.initialBytes);
    const size_t oldBytes = std::min(sizing_.oldLimitBytes(), sizing_.maxBytes() - youngBytes);
    const size_t readyOldBytes = std::max(oldBytes, options_.touchesPages ? initialOldBytes : 0);
    if (!spaces_->commit(readyOldBytes, edenBytes)) return false;
    spaces_->eden.setCapacity(edenBytes);
    spaces_->emptySurvivors().setCapacity(sizing_.survivorBytes(edenBytes));
    old.setCapacity(oldBytes);
    if (options_.touchesPages) {
      spaces_->eden.keepResident(edenBytes);
      old.keepResident(readyOldBytes);
    }

    // Eden shrinks as the old space fills, and grows back after a full collection. The slack spares those
    // pages a fault each time.
    spaces_->eden.trim(edenBytes + edenBytes / 4);
    spaces_->survivors().trim(edenBytes / 4);
    spaces_->emptySurvivors().trim(edenBytes / 4);
    old.trim(old.capacityBytes());

    const size_t oldCommittedBytes = std::max(old.touchedBytes(), initialOldBytes);
    const size_t initialYoungBytes = std::min(options_.initialBytes / 3, sizing_.maxEdenBytes());
    const std::scoped_lock lock(figuresMutex_);
    figures_.whole = {.initialBytes = options_.initialBytes, .maxBytes = options_.maxBytes};
    figures_.young = {.initialBytes = initialYoungBytes,
                      .usedBytes = survivorBytes,
                      .committedBytes = youngBytes,
                      .maxBytes = options_.maxBytes};
    figures_.old = {.initialBytes = options_.initialBytes - initialYoungBytes,
                    .committedBytes = oldCommittedBytes,
                    .maxBytes = options_.maxBytes};
    return true;
  }

  void count(Collection kind, int64_t startNanos, int64_t endNanos) {
    const std::scoped_lock lock(figuresMutex_);
    CollectorFigures& collector =
        kind == Collection::Full ? figures_.fullCollections : figures_.youngCollections;
    ++collector.count;
    collector.pauseNanos += endNanos - startNanos;
    if (kind == Collection::Full) figures_.lastFullCollectionNanos = endNanos;
  }

  void prepareReferences(SoftReferences soft) {
    if (referenceClass.ifLoaded() == nullptr) return;
    references_.referentOffset = referentField.offset();
    references_.nextOffset = nextField.offset();
    references_.discoveredOffset = discoveredField.offset();
    if (softReferenceClass.ifLoaded() == nullptr) return;
    references_.timestampOffset = timestampField.offset();
    const auto freeMiB =
        static_cast<int64_t>((options_.maxBytes - std::min(liveBytes_, options_.maxBytes)) / kMiB);
    references_.softCutoffMillis = soft == SoftReferences::ClearAll
                                       ? INT64_MAX
                                       : softClockMillis_ - freeMiB * options_.softMillisPerFreeMiB;
  }

  void publishReferences() {
    if (const Class* klass = softReferenceClass.ifLoaded(); klass != nullptr && klass->mirror != nullptr) {
      softClockMillis_ = (os::monotonicNanos() - startNanos_) / kNanosPerMilli;
      klass->mirror->store<int64_t>(clockField.offset(), softClockMillis_);
    }
    if (references_.pending != nullptr && hasPendingReferences_.exchange(1) == 0) {
      futexWake(&hasPendingReferences_);
    }
  }

  const HeapOptions options_;
  const int64_t startNanos_ = os::monotonicNanos();
  Sizing sizing_;
  CollectionStress stress_;
  std::unique_ptr<Spaces> spaces_;
  WorkerPool pool_;
  References references_;
  std::atomic<uint32_t> hasPendingReferences_ = 0;
  int64_t softClockMillis_ = 0;
  int64_t lastPauseEndNanos_ = 0;
  size_t liveBytes_ = 0;  // At the last full collection.

  std::mutex figuresMutex_;
  HeapFigures figures_;  // As of the last collection. The young generation's use is that of the survivors.
};

Heap* heap = nullptr;

}  // namespace

std::string startHeap(const HeapOptions& options) {
  const Sizing sizing(options);
  std::unique_ptr<Spaces> spaces = Spaces::reserve(options.maxBytes, sizing.maxEdenBytes());
  if (spaces == nullptr) {
    return fmt::format("Could not reserve enough space for {}KB object heap", options.maxBytes / kKiB);
  }
  heap = new Heap(options, sizing, std::move(spaces));
  if (heap->start()) return "";
  return fmt::format("Could not commit enough memory for the initial heap: {}", std::strerror(errno));
}

uintptr_t allocateMemory(Thread& thread, size_t bytes, bool holdsReferences) {
  return heap->allocate(thread, bytes, holdsReferences);
}

void reportOutOfMemory(const char* message) { runOutOfMemoryActions(heap->options(), message); }

void collectGarbage(Thread& thread, Collection kind, std::string_view cause, SoftReferences soft) {
  Ref::expireAll();
  heap->collect(thread, kind, cause, soft);
}

void retireAllocationBuffer(Thread& thread) {
  // A thread can end before there is a heap.
  if (heap != nullptr) heap->retireBuffer(thread);
}

uint64_t allocatedBytes(const Thread& thread) {
  return thread.control->takenBytes - (thread.allocationEnd - thread.allocationTop);
}

uint64_t totalAllocatedBytes(const StoppedWorld& world) {
  uint64_t bytes = endedThreadsBytes;
  for (const Thread* thread : world.threads()) {
    bytes += allocatedBytes(*thread);
  }
  return bytes;
}

void forEachHeapObject(const StoppedWorld& world, const std::function<void(Ref)>& visit) {
  for (const Thread* thread : world.threads()) {
    zeroRestOfStretch(*thread, heap->spaces().eden);
  }
  for (const Space* space : heap->spaces().occupied()) {
    for (uintptr_t address = space->base(); address < space->top();) {
      Object* object = objectAt(address);
      const Header header = headerOf(object);
      if (header.classWord == 0) {  // The unused part of a thread's stretch.
        address += kObjectAlignment;
      } else if (header.isGap()) {
        address += header.payload;
      } else {
        visit(object);
        address += sizeOf(object, header.klass());
      }
    }
  }
}

bool hasPendingReferences() { return heap->hasPendingReferences() != 0; }

void waitForPendingReferences(Thread& thread) {
  const NativeScope scope(thread);
  while (!hasPendingReferences()) {
    futexWait(&heap->hasPendingReferences(), 0);
  }
}

Ref takePendingReferences() { return heap->takePendingReferences(); }

HeapFigures heapFigures() { return heap->figures(); }

}  // namespace jkiln
