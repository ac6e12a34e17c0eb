#include "runtime/heap/workers.h"

#include <algorithm>

#include "runtime/base/os.h"

namespace jkiln {
namespace {

int64_t processorNanosOf(const std::function<void()>& work) {
  const int64_t startNanos = os::threadProcessorNanos();
  work();
  return os::threadProcessorNanos() - startNanos;
}

}  // namespace

WorkerPool::~WorkerPool() {
  {
    const MutexLock lock(mutex_);
    isClosing_ = true;
  }
  offered_.notifyAll();
  for (const pthread_t helper : helpers_) {
    pthread_join(helper, nullptr);
  }
}

void WorkerPool::run(unsigned workerCount, const std::function<void(unsigned)>& task) {
  {
    const MutexLock lock(mutex_);
    while (helpers_.size() + 1 < workerCount && startHelper()) {
    }
    task_ = &task;
    vacancies_ = std::min<unsigned>(workerCount - 1, helpers_.size());
  }
  offered_.notifyAll();
  task(0);

  const MutexLock lock(mutex_);
  vacancies_ = 0;
  while (runningCount_ != 0) {
    finished_.wait(mutex_);
  }
}

// A helper that cannot start only makes the collection slower.
bool WorkerPool::startHelper() {
  constexpr size_t kStackBytes = size_t{512} << 10;  // No task recurses.
  const auto body = [](void* pool) -> void* {
    static_cast<WorkerPool*>(pool)->serve();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t helper{};
  const int error = pthread_create(&helper, &attributes, body, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) return false;
  pthread_setname_np(helper, "Collector");
  helpers_.push_back(helper);
  return true;
}

void WorkerPool::serve() {
  mutex_.lock();
  while (!isClosing_) {
    if (vacancies_ == 0) {
      offered_.wait(mutex_);
      continue;
    }
    const unsigned index = vacancies_--;
    const auto& task = *task_;
    ++runningCount_;
    mutex_.unlock();
    task(index);
    mutex_.lock();
    if (--runningCount_ == 0) finished_.notifyOne();
  }
  mutex_.unlock();
}

Workers::Workers(WorkerPool& pool, unsigned count, bool isMetered)
    : pool_(&pool),
      count_(count),
      isMetered_(isMetered),
      startNanos_(isMetered ? os::threadProcessorNanos() : 0) {}

void Workers::runOn(unsigned workerCount, const std::function<void(unsigned)>& task) {
  const auto runAll = [&](const std::function<void(unsigned)>& each) {
    workerCount > 1 ? pool_->run(workerCount, each) : each(0);
  };
  if (!isMetered_) return runAll(task);
  runAll([&](unsigned index) {
    const int64_t nanos = processorNanosOf([&] { task(index); });
    taskNanos_ += nanos;
    if (index == 0) ownStepNanos_ += nanos;
  });
  longestPiecesNanos_ += longestPieceNanos_.exchange(0);
}

void Workers::forEach(size_t pieceCount, const std::function<void(size_t)>& visit) {
  if (pieceCount == 0) return;
  std::atomic<size_t> next = 0;
  runOn(std::min<size_t>(count_, pieceCount), [&](unsigned /*worker*/) {
    for (size_t piece = next++; piece < pieceCount; piece = next++) {
      doPiece([&] { visit(piece); });
    }
  });
}

void Workers::doPiece(const std::function<void()>& work) {
  if (!isMetered_) return work();
  const int64_t nanos = processorNanosOf(work);
  for (int64_t longest = longestPieceNanos_; longest < nanos;) {
    if (longestPieceNanos_.compare_exchange_weak(longest, nanos)) break;
  }
}

PauseWork Workers::work() const {
  const int64_t betweenStepsNanos = os::threadProcessorNanos() - startNanos_ - ownStepNanos_;
  return {.totalNanos = betweenStepsNanos + taskNanos_,
          .serialNanos = betweenStepsNanos + longestPiecesNanos_};
}

}  // namespace jkiln
