#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "runtime/base/part.h"
#include "runtime/heap/collection_lock.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/collector_thread.h"
#include "runtime/heap/global_slots.h"
#include "runtime/heap/stress.h"
#include "runtime/heap/thread_roots.h"

// docs/heap.md describes the heap and its collector.

namespace jkiln {

// Hands out memory, and decides when to collect. It knows no Java error: where it fails, its caller throws.
class Heap final : public Part<Heap>, ThreadObserver {
 public:
  // Null if the addresses cannot be had. Sets alignmentShift and referenceShift.
  static std::unique_ptr<Spaces> reserve(const HeapOptions& options);

  Heap(const HeapOptions& options, std::unique_ptr<Spaces> spaces, ThreadList& threads);

  // False, with errno set, if the system has no memory for the initial heap.
  [[nodiscard]] bool start();

  // Before anything else is allocated: room at the start of the old space, which the caller fills with
  // objects that start at these offsets. 0 if the memory cannot be had.
  uintptr_t allocateFirst(size_t bytes, std::span<const uint32_t> objectOffsets);

  // The slow path of allocation: zeroed memory, or 0 if no collection makes room. The caller writes the
  // header before it may next be stopped. The first `filledBytes` of an array's elements may be left
  // unzeroed.
  uintptr_t allocate(Thread& thread, size_t bytes, bool holdsReferences, size_t filledBytes = 0);

  // Each `cause` is a literal, for the log.
  // Finds what is dead now, beside the program.
  void collectConcurrently(Thread& thread, std::string_view cause, bool waits);
  // What a user asks for. It also gives memory back.
  void collectExplicitly(Thread& thread, std::string_view cause);
  // Stops the world to compact everything, whatever the options say of explicit collections.
  void collectFully(Thread& thread, std::string_view cause);
  // The same, but it clears all soft references.
  void collectAsLastResort(Thread& thread, std::string_view cause);

  // The size of the objects that all threads have made, those that have ended too.
  uint64_t totalAllocatedBytes(Thread& thread) const;

  HeapFigures figures() { return statistics_.figures(); }
  Collector& collector() { return collector_; }
  Spaces& spaces() { return *spaces_; }

 private:
  void threadEnding(Thread& thread) override;
  void threadDestroyed(Thread& thread) override;

  bool isLarge(size_t bytes) const;
  void pace(Thread& thread, size_t bytes);
  uintptr_t allocateWithoutCollecting(Thread& thread, size_t bytes, bool holdsReferences,
                                      size_t filledBytes = 0);
  uintptr_t allocateOld(size_t bytes, bool holdsReferences, size_t mostFootprintBytes);
  uintptr_t collectAndAllocate(Thread& thread, size_t bytes, bool holdsReferences);
  uintptr_t compactAndAllocate(const StoppedWorld& world, Thread& thread, size_t bytes, bool holdsReferences);
  void collectForStress(Thread& thread);
  void collect(Thread& thread, const PauseRequest& request);

  const HeapOptions options_;
  const std::unique_ptr<Spaces> spaces_;
  Sizing sizing_{options_};
  HeapStatistics statistics_{options_, sizing_.eden.maxBytes(), *spaces_};
  Resizer resizer_{options_, sizing_, *spaces_, statistics_};
  Collector collector_{options_, *spaces_, sizing_, resizer_, statistics_};
  CollectorThread collectorThread_{options_, *spaces_, sizing_, resizer_, collector_};
  CollectionMutex collectionMutex_;
  // While the heap is exhausted: the first cycle that has begun since. Under the CollectionLock.
  std::optional<uint32_t> relievingCycle_;
  std::atomic<size_t> lastEdenQuarter_ = 0;
  std::atomic<uint32_t> pacedCycle_ = 0;
  std::atomic<size_t> largeBytesInCycle_ = 0;  // Since that one was first wanted.
  CollectionStress stress_{options_.stress};
  ThreadRoots threadRoots_;
  GlobalSlots globalSlots_{collector_.roots()};
  uint64_t endedThreadsBytes_ = 0;  // Under the ThreadListLock.
};

}  // namespace jkiln
