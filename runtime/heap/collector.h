#pragma once

#include <vector>

#include "runtime/base/os.h"
#include "runtime/heap/collections.h"
#include "runtime/heap/pause.h"
#include "runtime/heap/resizer.h"
#include "runtime/threads/stopping.h"

namespace jkiln {

inline constexpr std::string_view kAllocationCause = "allocation";

// Conducts a pause: tells the observers, runs a collection, and has the heap resized by its outcome.
class Collector {
 public:
  Collector(const HeapOptions& options, Spaces& spaces, Sizing& sizing, Resizer& resizer,
            HeapStatistics& statistics)
      : options_(options), spaces_(spaces), sizing_(sizing), resizer_(resizer), statistics_(statistics) {}

  // These two are for the making of the VM.
  RootSet& roots() { return roots_; }
  void addObserver(CollectionObserver& observer) { observers_.push_back(&observer); }

  References& references() { return references_; }

  // The caller has the CollectionLock.
  void collect(const StoppedWorld& world, Collection kind, std::string_view cause,
               SoftReferences soft = SoftReferences::KeepRecent);

 private:
  void runCollection(Collection kind, const CollectionContext& context);
  void log(const Pause& pause, size_t bytesBefore, int64_t pauseNanos) const;

  const HeapOptions& options_;
  Spaces& spaces_;
  Sizing& sizing_;
  Resizer& resizer_;
  HeapStatistics& statistics_;

  RootSet roots_;
  std::vector<CollectionObserver*> observers_;
  References references_;
  WorkerPool pool_;
  int64_t lastPauseEndNanos_ = os::monotonicNanos();
};

}  // namespace jkiln
