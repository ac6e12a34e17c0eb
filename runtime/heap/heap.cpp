#include "runtime/heap/heap.h"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <thread>

#include "runtime/base/alignment.h"
#include "runtime/heap/thread_buffers.h"

namespace jkiln {

namespace {

constexpr size_t kLargestEverYoungBytes = 32 * kMiB;

}  // namespace

std::unique_ptr<Spaces> Heap::reserve(const HeapOptions& options) {
  alignmentShift = options.alignmentShift;
  return Spaces::reserve(options.maxBytes, EdenSizing(options).maxBytes());
}

Heap::Heap(const HeapOptions& options, std::unique_ptr<Spaces> spaces, ThreadList& threads)
    : options_(options), spaces_(std::move(spaces)) {
  threads.addObserver(*this);
  collector_.roots().add(RootKind::Strong, threadRoots_);
}

bool Heap::start() {
  return resizer_.resize() && sizing_.maxBytes() >= std::max(options_.initialBytes, kMiB);
}

uintptr_t Heap::allocateFirst(size_t bytes, std::span<const uint32_t> objectOffsets) {
  OldSpace& old = spaces_->old;
  const uintptr_t start = old.regions.base();
  if (!old.regions.commitUpTo(start + alignUp(bytes, kRegionBytes))) return 0;
  old.rebuild(start + bytes, {});
  size_t end = bytes;
  for (const uint32_t offset : std::views::reverse(objectOffsets)) {
    old.record(start + offset, end - offset);
    end = offset;
  }
  return resizer_.resize() ? start : 0;
}

uintptr_t Heap::allocate(Thread& thread, size_t bytes, bool holdsReferences, size_t filledBytes) {
  if (bytes > options_.maxBytes) return 0;
  if (options_.isStressed()) [[unlikely]]
    collectForStress(thread);
  pace(thread, bytes);
  uintptr_t start = allocateWithoutCollecting(thread, bytes, holdsReferences, filledBytes);
  if (start == 0) [[unlikely]]
    start = collectAndAllocate(thread, bytes, holdsReferences);
  if (start != 0) thread.control->takenBytes += bytes;
  return start;
}

// Copying it would take too long, or cost more than the marking that frees it.
bool Heap::isLarge(size_t bytes) const {
  return bytes >
         std::clamp(spaces_->eden.capacityBytes() / 4, kLargestAlwaysYoungBytes, kLargestEverYoungBytes);
}

// Keeps the program from running away from the collector's thread.
void Heap::pace(Thread& thread, size_t bytes) {
  if (Throttle& throttle = collector_.throttle(); throttle.isOn() && !StoppedWorld::isHeldBy(thread))
      [[unlikely]] {
    if (const int64_t nanos = throttle.delayFor(bytes + kAllocationBufferBytes, os::monotonicNanos())) {
      const NativeScope scope(thread);
      std::this_thread::sleep_for(std::chrono::nanoseconds(nanos));
    }
  }
  if (!isLarge(bytes)) {
    // At each quarter of eden.
    const size_t quarter = spaces_->eden.usedBytes() * 4 / (spaces_->eden.capacityBytes() + 1);
    if (quarter != lastEdenQuarter_.load(std::memory_order_relaxed) &&
        lastEdenQuarter_.exchange(quarter) < quarter) [[unlikely]]
      collectorThread_.refineIfNeeded(thread, /*waits=*/false);
    return;
  }
  // Large arrays fill the old space with no pause at which a cycle could begin.
  const HeapUse use = resizer_.use();
  if (!sizing_.wantsCycle(use) || !collectorThread_.ensureStarted(thread)) return;
  const bool isUnderWay = collector_.cycle().phase() != OldCycle::Phase::Idle;
  const uint32_t cycle =
      isUnderWay ? collector_.begunCycles() : collectorThread_.requestCycle(kAllocationCause);
  if (pacedCycle_.exchange(cycle) != cycle) largeBytesInCycle_ = 0;
  if (largeBytesInCycle_.fetch_add(bytes) > sizing_.oldLimitBytes() / 2)
    collectorThread_.awaitCycle(thread, cycle);
}

uintptr_t Heap::allocateWithoutCollecting(Thread& thread, size_t bytes, bool holdsReferences,
                                          size_t filledBytes) {
  if (isLarge(bytes)) return allocateOld(bytes, holdsReferences, resizer_.mostOldFootprintBytes());
  size_t bufferBytes = bufferBytesFor(thread);
  // The object that an agent is to hear of must not fit in the buffer.
  if (const uint64_t sampleAt = thread.control->nextSampleBytes; sampleAt != 0) [[unlikely]] {
    const uint64_t used = std::min(allocatedBytes(thread) + bytes + 1, sampleAt);
    bufferBytes = std::min<size_t>(bufferBytes, (sampleAt - used) & -objectAlignment());
  }
  if (stress_.enabled()) [[unlikely]] {
    bufferBytes = std::min(bufferBytes, alignObject(stress_.bytesLeft()));
    stress_.charge(bufferBytes + kLeastObjectBytes);
  }
  return allocateBeyondBuffer(thread, spaces_->eden, bytes, bufferBytes, filledBytes);
}

uintptr_t Heap::allocateOld(size_t bytes, bool holdsReferences, size_t mostFootprintBytes) {
  const uintptr_t start = spaces_->old.allocateLarge(bytes, holdsReferences, mostFootprintBytes);
  if (start == 0) return 0;
  if (holdsReferences && bytes <= kLargestAlwaysYoungBytes) writeBarrier(objectAt(start), bytes);
  resizer_.keepWithinMaximum();
  return start;
}

// A young collection mostly makes room. Else the thread waits for the cycle that is under way, and then for
// one that has begun since. The memory is taken within a pause, so that other threads cannot starve this one.
[[gnu::noinline]] uintptr_t Heap::collectAndAllocate(Thread& thread, size_t bytes, bool holdsReferences) {
  const bool mayWait = collectorThread_.ensureStarted(thread);
  collectorThread_.refineIfNeeded(thread, /*waits=*/true);
  std::optional<uint32_t> ownCycle;
  while (true) {
    {
      const CollectionLock lock(thread);
      // Another thread may have collected while this one waited.
      if (!relievingCycle_) {
        if (const uintptr_t start = allocateWithoutCollecting(thread, bytes, holdsReferences)) return start;
      }
      const StoppedWorld world(thread, kCollectionPurpose);
      collector_.collect(world, {.cause = kAllocationCause, .awaitedBytes = isLarge(bytes) ? bytes : 0});
      collectorThread_.lookForWork();
      if (!sizing_.isExhausted(resizer_.use())) {
        relievingCycle_.reset();
        if (const uintptr_t start = allocateWithoutCollecting(thread, bytes, holdsReferences)) return start;
      } else if (!relievingCycle_) {
        relievingCycle_ = collector_.begunCycles() + 1;
      }
      ownCycle = ownCycle.value_or(relievingCycle_.value_or(collector_.begunCycles() + 1));
      if (!mayWait || collectorThread_.hasEnded(*ownCycle))
        return compactAndAllocate(world, thread, bytes, holdsReferences);
    }
    const bool isUnderWay = !collectorThread_.hasEnded(collector_.begunCycles());
    collectorThread_.awaitCycle(
        thread, isUnderWay
                    ? collector_.begunCycles()
                    : collectorThread_.requestCycle(kAllocationCause, CollectorThread::Effort::Thorough));
  }
}

uintptr_t Heap::compactAndAllocate(const StoppedWorld& world, Thread& thread, size_t bytes,
                                   bool holdsReferences) {
  relievingCycle_.reset();
  for (const SoftReferences soft : {SoftReferences::KeepRecent, SoftReferences::ClearAll}) {
    collector_.collect(world, {.cause = kAllocationCause,
                               .isFull = true,
                               .soft = soft,
                               .awaitedBytes = isLarge(bytes) ? bytes : 0});
    collectorThread_.lookForWork();
    if (!sizing_.leavesRoom(spaces_->usedBytes() + bytes)) continue;
    const uintptr_t start = allocateWithoutCollecting(thread, bytes, holdsReferences);
    return start != 0 ? start : allocateOld(bytes, holdsReferences, SIZE_MAX);
  }
  return 0;
}

[[gnu::noinline]] void Heap::collectForStress(Thread& thread) {
  collectorThread_.ensureStarted(thread);
  if (!stress_.enabled() || !stress_.isDue()) return;
  collectorThread_.refineIfNeeded(thread, /*waits=*/false);
  const CollectionLock lock(thread);
  if (!stress_.isDue()) return;
  const bool isFull = stress_.choosesOneIn(options_.stressesMarking ? 256 : 16);
  collector_.collect(StoppedWorld(thread, kCollectionPurpose),
                     {.cause = "stress", .isFull = isFull, .beginsCycle = stress_.choosesOneIn(8)});
  collectorThread_.lookForWork();
  stress_.rearm();
}

void Heap::collect(Thread& thread, const PauseRequest& request) {
  const CollectionLock lock(thread);
  collector_.collect(StoppedWorld(thread, kCollectionPurpose), request);
  collectorThread_.lookForWork();
}

void Heap::collectConcurrently(Thread& thread, std::string_view cause, bool waits) {
  Ref::expireAll();
  if (!collectorThread_.ensureStarted(thread)) return collect(thread, {.cause = cause, .isFull = true});
  const uint32_t cycle = collectorThread_.requestCycle(cause, CollectorThread::Effort::Thorough);
  if (waits) collectorThread_.awaitCycle(thread, cycle);
}

void Heap::collectExplicitly(Thread& thread, std::string_view cause) {
  Ref::expireAll();
  const bool hasThread = collectorThread_.ensureStarted(thread);
  if (hasThread && options_.collectsExplicitlyBesideProgram) {
    collectorThread_.awaitCycle(thread,
                                collectorThread_.requestCycle(cause, CollectorThread::Effort::Shrinking));
  } else {
    collect(thread, {.cause = cause, .isFull = true, .shrinks = true});
    collectorThread_.requestRelease();
  }
}

void Heap::collectFully(Thread& thread, std::string_view cause) {
  Ref::expireAll();
  collect(thread, {.cause = cause, .isFull = true});
}

void Heap::collectAsLastResort(Thread& thread, std::string_view cause) {
  Ref::expireAll();
  collect(thread, {.cause = cause, .isFull = true, .soft = SoftReferences::ClearAll});
}

void Heap::threadEnding(Thread& thread) { returnBuffer(thread, spaces_->eden); }

void Heap::threadDestroyed(Thread& thread) {
  endedThreadsBytes_ += std::exchange(thread.control->takenBytes, 0);
  thread.control->takenBytesAtDrop = 0;
}

uint64_t Heap::totalAllocatedBytes(Thread& thread) const {
  const ThreadListLock list(thread);
  uint64_t bytes = endedThreadsBytes_;
  handshake(list, list.threads(), [&](const Thread& target) { bytes += allocatedBytes(target); });
  return bytes;
}

}  // namespace jkiln
