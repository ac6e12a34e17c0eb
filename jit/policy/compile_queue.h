#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <optional>

#include "jit/policy/scheduler.h"
#include "runtime/base/mutex.h"

namespace jkiln::jit {

// The Scheduler, shared by the threads that report to it and those that compile.
class CompileQueue {
 public:
  // Threads start as they are needed: `startThread` is to have a new one call `take` for that lane.
  struct Staffing {
    std::array<unsigned, kLaneCount> mostThreads;
    std::function<void(Lane)> startThread;
  };

  CompileQueue(Scheduler scheduler, Staffing staffing)
      : staffing_(std::move(staffing)), scheduler_(std::move(scheduler)) {}

  // The lock that `use` runs under also guards every MethodHistory. A stopped world takes it.
  void withScheduler(const std::function<void(Scheduler&)>& use);

  // It takes no lock: the scheduler learns of it when it is next used.
  void addProcessorTime(uint32_t micros) { unreportedMicros_.fetch_add(micros, std::memory_order_relaxed); }

  // Makes a report, and finds a thread for the request that comes of it.
  Scheduler::Outcome submit(const std::function<Scheduler::Outcome(Scheduler&)>& report);
  // Until it has ended, or the queue has stopped.
  void await(const Request& request);

  // Waits for a request. Nothing once the queue has stopped.
  std::optional<Request> take(Lane lane);
  // Ends what `take` began. `report` tells the scheduler how.
  void finish(const std::function<void(Scheduler&)>& report);

  bool isEmpty(Lane lane);
  void turnOff(Lane lane);
  // Waits until nothing is queued or being compiled.
  void drain();
  void stop();

 private:
  struct LaneThreads {
    ConditionVariable queued;
    unsigned started = 0;
    unsigned idle = 0;
  };

  // Brings it up to the present.
  Scheduler& current() REQUIRES(mutex_);

  const Staffing staffing_;
  alignas(64) std::atomic<uint64_t> unreportedMicros_ = 0;

  alignas(64) Mutex mutex_{LockRank::CompileQueue};
  ConditionVariable finished_;
  Scheduler scheduler_ GUARDED_BY(mutex_);
  std::array<LaneThreads, kLaneCount> lanes_ GUARDED_BY(mutex_);
  unsigned busyThreads_ GUARDED_BY(mutex_) = 0;
  bool isStopped_ GUARDED_BY(mutex_) = false;
};

}  // namespace jkiln::jit
