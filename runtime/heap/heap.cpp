#include "runtime/heap/heap.h"

#include <algorithm>

#include "runtime/base/alignment.h"
#include "runtime/heap/thread_buffers.h"

namespace jkiln {

std::unique_ptr<Spaces> Heap::reserve(const HeapOptions& options) {
  return Spaces::reserve(options.maxBytes, Sizing(options).maxEdenBytes());
}

Heap::Heap(const HeapOptions& options, std::unique_ptr<Spaces> spaces, ThreadList& threads)
    : options_(options), spaces_(std::move(spaces)) {
  threads.addObserver(*this);
  collector_.roots().add(RootKind::Strong, threadRoots_);
}

bool Heap::start() {
  return resizer_.resizeWithinMeans() && sizing_.maxBytes() >= std::max(options_.initialBytes, kMiB);
}

uintptr_t Heap::allocate(Thread& thread, size_t bytes, bool holdsReferences) {
  if (stress_.enabled() && stress_.isDue()) [[unlikely]]
    collectForStress(thread);
  uintptr_t start = allocateWithoutCollecting(thread, bytes);
  if (start == 0) [[unlikely]]
    start = collectAndAllocate(thread, bytes);
  if (start != 0) thread.control->takenBytes += bytes;
  if (start != 0 && start < spaces_->youngStart()) [[unlikely]] {
    spaces_->recordOldObject(start, bytes);
    if (holdsReferences) writeBarrier(objectAt(start), bytes);
  }
  return start;
}

// Copying it would cost more than the full collection that frees it.
bool Heap::isLarge(size_t bytes) const {
  return bytes > std::max(spaces_->eden.capacityBytes() / 4, 512 * kKiB);
}

uintptr_t Heap::allocateWithoutCollecting(Thread& thread, size_t bytes) {
  if (isLarge(bytes)) return spaces_->old.allocateZeroed(bytes);
  size_t bufferBytes = bufferBytesFor(thread);
  // The object that an agent is to hear of must not fit in the buffer.
  if (const uint64_t sampleAt = thread.control->nextSampleBytes; sampleAt != 0) [[unlikely]] {
    const uint64_t used = std::min(allocatedBytes(thread) + bytes + 1, sampleAt);
    bufferBytes = std::min<size_t>(bufferBytes, (sampleAt - used) / kObjectAlignment * kObjectAlignment);
  }
  if (stress_.enabled()) [[unlikely]] {
    bufferBytes = std::min(bufferBytes, alignUp(stress_.bytesLeft(), kObjectAlignment));
    stress_.charge(bufferBytes + kObjectAlignment);
  }
  return allocateBeyondBuffer(thread, spaces_->eden, bytes, bufferBytes);
}

[[gnu::noinline]] uintptr_t Heap::collectAndAllocate(Thread& thread, size_t bytes) {
  if (!CollectionLock::isObtainable(thread) || bytes > options_.maxBytes) return 0;
  const CollectionLock lock(thread);
  // Another thread may have collected while this one waited.
  if (const uintptr_t start = allocateWithoutCollecting(thread, bytes)) return start;

  // The memory is taken within the pause, so that other threads cannot starve this one.
  const StoppedWorld world(thread);
  if (!isLarge(bytes) && !sizing_.wantsFullCollection(spaces_->old.usedBytes())) {
    collector_.collect(world, Collection::Young, kAllocationCause);
    if (const uintptr_t start = allocateWithoutCollecting(thread, bytes)) return start;
  }
  for (const SoftReferences soft : {SoftReferences::KeepRecent, SoftReferences::ClearAll}) {
    collector_.collect(world, Collection::Full, kAllocationCause, soft);
    if (sizing_.leavesRoom(spaces_->usedBytes() + bytes)) return allocateAfterFullCollection(thread, bytes);
  }
  return 0;
}

uintptr_t Heap::allocateAfterFullCollection(Thread& thread, size_t bytes) {
  if (!isLarge(bytes) && bytes <= spaces_->eden.capacityBytes())
    return allocateWithoutCollecting(thread, bytes);
  Space& old = spaces_->old;
  if (!spaces_->commit(old.usedBytes() + bytes, 0)) return 0;
  old.setCapacity(old.usedBytes() + bytes);
  const uintptr_t start = old.allocateZeroed(bytes);
  sizing_.setOldLimit(old.usedBytes());
  resizer_.resize();
  return start;
}

[[gnu::noinline]] void Heap::collectForStress(Thread& thread) {
  if (!CollectionLock::isObtainable(thread)) return;
  const CollectionLock lock(thread);
  if (!stress_.isDue()) return;
  const StoppedWorld world(thread);
  const bool isFull =
      stress_.choosesFullCollection() || sizing_.wantsFullCollection(spaces_->old.usedBytes());
  collector_.collect(world, isFull ? Collection::Full : Collection::Young, "stress");
  stress_.rearm();
}

void Heap::collect(Thread& thread, Collection kind, std::string_view cause, SoftReferences soft) {
  Ref::expireAll();
  if (!CollectionLock::isObtainable(thread)) return;
  const CollectionLock lock(thread);
  collector_.collect(StoppedWorld(thread), kind, cause, soft);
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
