#include "jit/policy/compile_queue.h"

#include "runtime/base/os.h"

namespace jkiln::jit {

Scheduler& CompileQueue::current() {
  scheduler_.setTime(os::millisOf(os::monotonicNanos()));
  if (const uint64_t micros = unreportedMicros_.exchange(0, std::memory_order_relaxed))
    scheduler_.onProcessorTime(static_cast<double>(micros) / 1000);
  return scheduler_;
}

void CompileQueue::withScheduler(const std::function<void(Scheduler&)>& use) {
  const MutexLock lock(mutex_);
  use(current());
}

Scheduler::Outcome CompileQueue::submit(const std::function<Scheduler::Outcome(Scheduler&)>& report) {
  Scheduler::Outcome outcome;
  {
    const MutexLock lock(mutex_);
    outcome = report(current());
    if (!outcome.request) return outcome;
    const auto lane = std::to_underlying(laneOf(outcome.request->level));
    LaneThreads& threads = lanes_[lane];
    if (threads.idle != 0 || threads.started == staffing_.mostThreads[lane]) {
      threads.queued.notifyOne();
      return outcome;
    }
    ++threads.started;
  }
  staffing_.startThread(laneOf(outcome.request->level));
  return outcome;
}

void CompileQueue::await(const Request& request) {
  const MutexLock lock(mutex_);
  while (request.method->isPending(request.osrBci) && !isStopped_) {
    finished_.wait(mutex_);
  }
}

std::optional<Request> CompileQueue::take(Lane lane) {
  const MutexLock lock(mutex_);
  LaneThreads& threads = lanes_[std::to_underlying(lane)];
  while (!isStopped_) {
    if (scheduler_.queueLength(lane) == 0) {
      finished_.notifyAll();  // The last request may have been withdrawn while it was deferred.
      ++threads.idle;
      threads.queued.wait(mutex_);
      --threads.idle;
    } else if (const std::optional<Request> request = current().take(lane)) {
      ++busyThreads_;
      return request;
    } else if (scheduler_.queueLength(lane) != 0) {
      ++threads.idle;
      threads.queued.waitFor(mutex_, std::chrono::milliseconds(Scheduler::kDeferralMillis / 2));
      --threads.idle;
    }
  }
  return std::nullopt;
}

void CompileQueue::finish(const std::function<void(Scheduler&)>& report) {
  const MutexLock lock(mutex_);
  report(current());
  --busyThreads_;
  finished_.notifyAll();
}

bool CompileQueue::isEmpty(Lane lane) {
  const MutexLock lock(mutex_);
  return scheduler_.queueLength(lane) == 0;
}

void CompileQueue::turnOff(Lane lane) {
  const MutexLock lock(mutex_);
  current().turnOff(lane);
  finished_.notifyAll();
}

void CompileQueue::drain() {
  const MutexLock lock(mutex_);
  while (busyThreads_ + scheduler_.queueLength(Lane::Quick) + scheduler_.queueLength(Lane::Llvm) != 0) {
    finished_.wait(mutex_);
  }
}

void CompileQueue::stop() {
  const MutexLock lock(mutex_);
  isStopped_ = true;
  finished_.notifyAll();
  for (LaneThreads& threads : lanes_) {
    threads.queued.notifyAll();
  }
}

}  // namespace jkiln::jit
