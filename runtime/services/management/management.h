#pragma once

#include <atomic>

#include "runtime/base/options.h"
#include "runtime/base/part.h"
#include "runtime/base/throws.h"
#include "runtime/heap/collector.h"
#include "runtime/services/management/notifications.h"
#include "runtime/services/management/pools.h"

namespace jkiln {

// What the management beans and the attach listener keep.
class Management final : public Part<Management>, CollectionObserver {
 public:
  explicit Management(Collector& collector) { collector.addObserver(*this); }

  PoolHistory pools;
  Notifications notifications;

  // The VM always measures. These only say whether ThreadMXBean shows the figures.
  std::atomic<bool> showsStallTimes = false;
  std::atomic<bool> showsCpuTime = true;
  std::atomic<bool> showsAllocation = true;

  std::atomic<int> attachSocket = -1;  // Once a tool has asked for it.
  // Set by the layer above. Gives what Agent_OnAttach returned.
  Throws<int32_t> (*loadAgent)(Thread& thread, const AgentOption& agent) = nullptr;

 private:
  void beforeCollection(const Pause& pause) override { pools.beginCollection(pause); }
  void afterCollection(const Pause& pause) override { notifications.addRecord(pools.endCollection(pause)); }
};

}  // namespace jkiln
