#pragma once

#include <memory>
#include <string_view>

#include "runtime/base/part.h"
#include "runtime/heap/collection_lock.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/global_slots.h"
#include "runtime/heap/stress.h"
#include "runtime/heap/thread_roots.h"

// docs/heap.md describes the heap and its collector.

namespace jkiln {

// Hands out memory, and decides when to collect. It knows no Java error: where it fails, its caller throws.
class Heap final : public Part<Heap>, ThreadObserver {
 public:
  // Null if the addresses cannot be had.
  static std::unique_ptr<Spaces> reserve(const HeapOptions& options);

  Heap(const HeapOptions& options, std::unique_ptr<Spaces> spaces, ThreadList& threads);

  // False, with errno set, if the system has no memory for the initial heap.
  [[nodiscard]] bool start();

  // The slow path of allocation: zeroed memory, or 0 if no collection makes room. The caller writes the
  // header before it may next be stopped. Only an array may be given old memory, whose cards
  // `holdsReferences` marks.
  uintptr_t allocate(Thread& thread, size_t bytes, bool holdsReferences);

  // `cause` is a literal, for the log.
  void collect(Thread& thread, Collection kind, std::string_view cause,
               SoftReferences soft = SoftReferences::KeepRecent);

  // The size of the objects that all threads have made, those that have ended too.
  uint64_t totalAllocatedBytes(Thread& thread) const;

  HeapFigures figures() { return statistics_.figures(); }
  Collector& collector() { return collector_; }
  Spaces& spaces() { return *spaces_; }

 private:
  void threadEnding(Thread& thread) override;
  void threadDestroyed(Thread& thread) override;

  bool isLarge(size_t bytes) const;
  uintptr_t allocateWithoutCollecting(Thread& thread, size_t bytes);
  uintptr_t collectAndAllocate(Thread& thread, size_t bytes);
  uintptr_t allocateAfterFullCollection(Thread& thread, size_t bytes);
  void collectForStress(Thread& thread);

  const HeapOptions options_;
  const std::unique_ptr<Spaces> spaces_;
  Sizing sizing_{options_};
  HeapStatistics statistics_{options_, sizing_.maxEdenBytes(), *spaces_};
  Resizer resizer_{options_, sizing_, *spaces_, statistics_};
  Collector collector_{options_, *spaces_, sizing_, resizer_, statistics_};
  CollectionGate gate_;
  CollectionStress stress_{options_.stress};
  ThreadRoots threadRoots_;
  GlobalSlots globalSlots_{collector_.roots()};
  uint64_t endedThreadsBytes_ = 0;  // Under the ThreadListLock.
};

}  // namespace jkiln
