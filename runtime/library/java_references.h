#pragma once

#include <atomic>

#include "runtime/base/part.h"
#include "runtime/heap/heap.h"

namespace jkiln {

// java.lang.ref, between the collector and the library: where the fields lie, the clock of soft references,
// and the list of those that collections have found dead, linked by their `discovered` fields.
class JavaReferences final : public Part<JavaReferences>, CollectionObserver {
 public:
  JavaReferences(const HeapOptions& options, Heap& heap);

  // Only the reference handler takes the list, and only a collection adds to it.
  bool hasPending() const { return hasPending_ != 0; }
  void waitForPending(Thread& thread);
  Ref takePending();

 private:
  void beforeCollection(const Pause& pause) override;
  void afterCollection(const Pause& pause) override;

  const HeapOptions& options_;
  Heap& heap_;
  References& references_;
  const int64_t startNanos_ = os::monotonicNanos();
  int64_t softClockMillis_ = 0;
  std::atomic<uint32_t> hasPending_ = 0;
};

}  // namespace jkiln
