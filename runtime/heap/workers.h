#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/base/mutex.h"

// The threads of a parallel collection.

namespace jkiln {

// Helper threads, started at first need. Nobody waits for one that has not woken, so a busy machine loses
// little by them.
class WorkerPool {
 public:
  WorkerPool() = default;
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  // Runs `task(0)` on the caller, and some of `task(1)` to `task(workerCount - 1)` on those helpers that wake
  // before it returns. Then waits for them.
  void run(unsigned workerCount, const std::function<void(unsigned)>& task);

 private:
  bool startHelper() REQUIRES(mutex_);
  void serve();

  Mutex mutex_{LockRank::Workers};
  ConditionVariable offered_;
  ConditionVariable finished_;
  std::vector<pthread_t> helpers_ GUARDED_BY(mutex_);
  const std::function<void(unsigned)>* task_ GUARDED_BY(mutex_) = nullptr;
  unsigned vacancies_ GUARDED_BY(mutex_) = 0;
  unsigned runningCount_ GUARDED_BY(mutex_) = 0;
  bool isClosing_ GUARDED_BY(mutex_) = false;
};

// The processor time of a pause, which does not depend on how many processors there are.
struct PauseWork {
  int64_t totalNanos = 0;
  // What more workers could not shorten: all between the parallel steps, and the longest piece of each.
  int64_t serialNanos = 0;
};

// The workers of one pause.
class Workers {
 public:
  // The caller alone.
  Workers() = default;
  Workers(WorkerPool& pool, unsigned count, bool isMetered = false);

  unsigned count() const { return count_; }

  // A parallel step, as WorkerPool::run.
  void run(const std::function<void(unsigned)>& task) { runOn(count_, task); }
  // A step of so many pieces, each of which one worker claims.
  void forEach(size_t pieceCount, const std::function<void(size_t)>& visit);
  // Within a step: does work that cannot be shared.
  void doPiece(const std::function<void()>& work);

  // So far, if it is metered. For the thread that made this.
  PauseWork work() const;

 private:
  void runOn(unsigned workerCount, const std::function<void(unsigned)>& task);

  WorkerPool* pool_ = nullptr;
  unsigned count_ = 1;

  bool isMetered_ = false;
  int64_t startNanos_ = 0;
  int64_t ownStepNanos_ = 0;
  int64_t longestPiecesNanos_ = 0;
  std::atomic<int64_t> taskNanos_ = 0;
  std::atomic<int64_t> longestPieceNanos_ = 0;  // In the present step.
};

}  // namespace jkiln
