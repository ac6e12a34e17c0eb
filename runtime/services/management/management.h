#pragma once

#include <atomic>
#include <vector>

#include "runtime/base/options.h"
#include "runtime/base/part.h"
#include "runtime/base/throws.h"
#include "runtime/heap/collector.h"
#include "runtime/services/management/compilation_figures.h"
#include "runtime/services/management/flags.h"
#include "runtime/services/management/native_memory.h"
#include "runtime/services/management/notifications.h"
#include "runtime/services/management/pools.h"

namespace jkiln {

// What the management beans and the attach listener keep.
class Management final : public Part<Management>, CollectionObserver, ThreadObserver {
 public:
  Management(const Options& options, ThreadList& threads, Collector& collector, Witnesses& witnesses)
      : compilations(witnesses), flags(options.diagnostics.managed) {
    threads.addObserver(*this);
    collector.addObserver(*this);
  }

  PoolHistory pools;
  Notifications notifications;
  CompilationTally compilations;
  ManagedFlags flags;
  std::vector<MemoryCategory> memoryBaseline;  // Read and written under the ThreadListLock.

  // The VM always measures. These only say whether ThreadMXBean shows the figures.
  std::atomic<bool> showsStallTimes = false;
  std::atomic<bool> showsCpuTime = true;
  std::atomic<bool> showsAllocation = true;

  std::atomic<int> attachSocket = -1;  // Once a tool has asked for it.
  // Set by the layer above. Gives what Agent_OnAttach returned.
  Throws<int32_t> (*loadAgent)(Thread& thread, const AgentOption& agent) = nullptr;

 private:
  void beforeCollection(const Pause& pause) override { pools.beginCollection(pause); }
  void afterCollection(const Pause& pause) override {
    const CollectionRecord record = pools.endCollection(pause);
    notifications.addRecord(record);
    tellWitnesses(Topic::Collections, &Witness::collected, record);
  }
  void worldResumed(const StoppedWorld& world) override {
    tellWitnesses(Topic::Safepoints, &Witness::safepointEnded, world);
  }
};

}  // namespace jkiln
