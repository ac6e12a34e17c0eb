#pragma once

#include <array>

#include "runtime/base/part.h"
#include "runtime/base/shards.h"
#include "runtime/base/slot_pool.h"
#include "runtime/core/concurrency/monitor.h"
#include "runtime/heap/collector.h"

namespace jkiln {

// All inflated monitors, by the index that a status word holds. Each collection first deflates those that are
// idle, and the objects of the others are roots.
class MonitorTable final : public Part<MonitorTable>, RootSource, CollectionObserver {
 public:
  explicit MonitorTable(Collector& collector);

  Monitor& at(uint32_t index) const { return *pool_.at<Monitor>(index); }
  // Sets Thread::firstMonitor and its limit. There has been a monitor.
  void showTo(Thread& thread) const {
    thread.firstMonitor = &at(0);
    thread.monitorStatusLimit = SlotPool::kFirstSegmentSlots << status::kPayloadShift;
  }
  // The index of a new one.
  uint32_t add();
  // No status word has named it.
  void remove(uint32_t index) { pool_.release(index); }

  void deflateIdle(const StoppedWorld& world, Workers& workers);

  Mutex& entrantsMutexOf(const Monitor& monitor) { return entrantsMutexes_[shardOfAddress(&monitor)].mutex; }

 private:
  struct alignas(64) EntrantsMutex {
    Mutex mutex{LockRank::MonitorEntrants};
  };

  size_t partCount(const RootScan& /*scan*/) override { return pool_.partCount(); }
  void visitPart(const RootScan& scan, size_t part, RootVisitor& visitor) override;
  void beforeCollection(const Pause& pause) override { deflateIdle(pause.world, pause.workers); }

  SlotPool pool_{sizeof(Monitor), LockRank::MonitorBlocks};
  std::array<EntrantsMutex, kShardCount> entrantsMutexes_;
};

// For a status word whose tag is kMonitor.
inline Monitor& monitorOf(uint32_t word) { return the<MonitorTable>().at(word >> status::kPayloadShift); }

}  // namespace jkiln
