#pragma once

#include <array>
#include <atomic>
#include <deque>

#include "runtime/base/futex.h"
#include "runtime/base/mutex.h"
#include "runtime/heap/global.h"
#include "runtime/services/management/pools.h"

namespace jkiln {

// A threshold of one pool. The library sets its sensor once, before it first sets the bytes.
struct Threshold {
  Global sensor;
  std::atomic<size_t> bytes = 0;  // 0 is none.
  bool isExceeded = false;        // The notification thread's own.
};

using Thresholds = std::array<Threshold, kPoolCount>;

// What the notification thread watches, and what it has yet to tell.
class Notifications {
 public:
  // Does nothing until the thread has started.
  void addRecord(const CollectionRecord& record);
  std::deque<CollectionRecord> takeRecords();

  Thresholds usageThresholds;
  Thresholds collectionThresholds;
  std::array<std::atomic<bool>, kCollectionCount> hasListeners{};  // By Collection.
  std::atomic<bool> isStarted = false;
  Permit news;

 private:
  Mutex mutex_{LockRank::Notifications};
  std::deque<CollectionRecord> waitingRecords_ GUARDED_BY(mutex_);
};

}  // namespace jkiln
