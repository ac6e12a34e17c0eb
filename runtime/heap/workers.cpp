#include "runtime/heap/workers.h"

#include <pthread.h>

#include <algorithm>

namespace jkiln {

void WorkerPool::run(unsigned workerCount, const std::function<void(unsigned)>& task) {
  std::unique_lock lock(mutex_);
  while (helperCount_ + 1 < workerCount && startHelper()) {
    ++helperCount_;
  }
  task_ = &task;
  vacancies_ = std::min(workerCount - 1, helperCount_);
  lock.unlock();
  offered_.notify_all();

  task(0);

  lock.lock();
  vacancies_ = 0;
  finished_.wait(lock, [&] { return runningCount_ == 0; });
}

// A helper that cannot start only makes the collection slower.
bool WorkerPool::startHelper() {
  pthread_t helper{};
  const auto body = [](void* pool) -> void* { static_cast<WorkerPool*>(pool)->serve(); };
  constexpr size_t kStackBytes = size_t{512} << 10;  // No task recurses.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  const int error = pthread_create(&helper, &attributes, body, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) return false;
  pthread_setname_np(helper, "Collector");
  pthread_detach(helper);
  return true;
}

void WorkerPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    offered_.wait(lock, [&] { return vacancies_ != 0; });
    const unsigned index = vacancies_--;
    ++runningCount_;
    lock.unlock();
    (*task_)(index);
    lock.lock();
    if (--runningCount_ == 0) finished_.notify_one();
  }
}

bool SharedWork::tryJoin() {
  const std::scoped_lock lock(mutex_);
  if (activeCount_ == 0) return false;
  ++activeCount_;
  return true;
}

void SharedWork::give(std::span<const uintptr_t> items) {
  Packet packet(items.begin(), items.end());
  {
    const std::scoped_lock lock(mutex_);
    packets_.push_back(std::move(packet));
    isWanted_.store(false, std::memory_order_relaxed);
  }
  changed_.notify_all();
}

SharedWork::Packet SharedWork::take() {
  std::unique_lock lock(mutex_);
  --activeCount_;
  while (packets_.empty()) {
    if (activeCount_ == 0) {
      isWanted_.store(false, std::memory_order_relaxed);
      changed_.notify_all();
      return {};
    }
    isWanted_.store(true, std::memory_order_relaxed);
    changed_.wait(lock);
  }
  ++activeCount_;
  Packet packet = std::move(packets_.back());
  packets_.pop_back();
  return packet;
}

bool WorkStack::refill() {
  top_ = std::ranges::copy(shared_.take(), items_.data()).out;
  return !empty();
}

void WorkStack::shareOlderHalf() {
  const size_t half = size() / 2;
  shared_.give(std::span(items_).first(half));
  top_ = std::copy(items_.data() + half, top_, items_.data());
}

}  // namespace jkiln
