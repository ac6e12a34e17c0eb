#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <vector>

#include "runtime/base/futex.h"
#include "runtime/base/mutex.h"
#include "runtime/heap/collections.h"

namespace jkiln {

// Finds the live objects: all of them for a full collection, or the old ones beside the program.
//
// Beside the program it follows only references between old objects. Each young collection shades for it the
// old objects that the roots, the young objects and the dirty cards refer to. So marking is complete if,
// right after such a collection, the marker has no work left.
class Marker final : public Liveness {
 public:
  using Work = std::vector<uintptr_t>;
  using Stop = std::function<bool()>;

  // Objects from `limit` up count as marked.
  Marker(Spaces& spaces, References& references, uintptr_t limit, Candidates* candidates = nullptr)
      : marks_(spaces.old.marks), references_(references), limit_(limit), candidates_(candidates) {}

  // Any thread may call these. `objects` are to be marked, and `found` are References whose referents may
  // die.
  void shade(Work objects);
  void discover(std::span<Object* const> found);
  bool treatsAsWeak(Object* reference) const {
    return isDiscovering_ && references_.isWeak(reference, reference->klass()->shape, true);
  }

  // In a pause: shades what the classes that are known to live refer to.
  void shadeClassRoots(const RootSet& roots);
  // Each of the rest gives false if it has stopped early, and may then be called again. `stop` is asked
  // often, by any worker.
  bool trace(Workers& workers, const Stop& stop, RootParts* roots = nullptr);
  // Forgets the References whose referents have been marked since, which spares the pause that work.
  bool dropLiveReferents(const Stop& stop);
  // In a pause in which all roots have been shaded: also settles References, clears weak roots and unloads
  // classes.
  bool finish(const CollectionContext& context, Deadline deadline = {});

  size_t markedBytes() const { return markedBytes_; }
  bool survives(Object*& root) override;

 private:
  class Worker;

  // Referents that are the same lie in one bucket, so their References are cleared at one moment.
  static constexpr size_t kBucketCount = 256;
  using Buckets = std::array<std::vector<Object*>, kBucketCount>;
  enum Stage : uint8_t { Weak, Final, Phantom, StageCount };

  bool takeWork(Work& into);
  bool hasWork();
  bool traceWithClasses(const CollectionContext& context, const Stop& stop);
  bool settle(Stage stage, Workers& workers, const Stop& stop);

  Marks& marks_;
  References& references_;
  const uintptr_t limit_;
  Candidates* const candidates_;
  bool isDiscovering_ = true;  // Until a finalizer has revived something.
  std::atomic<size_t> markedBytes_ = 0;
  Mutex mutex_{LockRank::Marker};
  std::vector<Work> work_ GUARDED_BY(mutex_);
  std::array<Buckets, StageCount> discovered_;  // Added to under the mutex.
  size_t nextToClean_ = 0;
};

}  // namespace jkiln
