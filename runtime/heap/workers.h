#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

// The threads of a parallel collection, and how they share its work. Nobody spins, and nobody waits for a
// helper that has not started, so a busy machine loses little by them.
namespace jkiln {

// Helper threads, started at first need. They live as long as the process, and so must the pool.
class WorkerPool {
 public:
  // Runs `task(0)` on the caller, and `task(1)` up to `task(workerCount - 1)` on those helpers that wake
  // before it returns. Then waits for them.
  void run(unsigned workerCount, const std::function<void(unsigned)>& task);

 private:
  bool startHelper();
  [[noreturn]] void serve();

  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable finished_;
  const std::function<void(unsigned)>* task_ = nullptr;
  unsigned helperCount_ = 0;
  unsigned vacancies_ = 0;
  unsigned runningCount_ = 0;
};

// Packets of addresses that any worker may take.
class SharedWork {
 public:
  using Packet = std::vector<uintptr_t>;

  // The first worker is active from the start. Another joins only if the work is not over.
  bool tryJoin();
  void give(std::span<const uintptr_t> items);
  // Waits for a packet. An empty one says that all workers have run dry.
  Packet take();
  // Makes the first worker active again, after the others have left.
  void resume() { activeCount_ = 1; }

  bool isWanted() const { return isWanted_.load(std::memory_order_relaxed); }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Packet> packets_;
  unsigned activeCount_ = 1;
  std::atomic<bool> isWanted_ = false;
};

// One worker's own work. What does not fit, and what an idle worker wants, goes to the SharedWork.
class WorkStack {
 public:
  explicit WorkStack(SharedWork& shared) : shared_(shared) {}
  WorkStack(const WorkStack&) = delete;
  WorkStack& operator=(const WorkStack&) = delete;

  bool empty() const { return top_ == items_.data(); }
  size_t size() const { return top_ - items_.data(); }
  uintptr_t pop() { return *--top_; }
  void push(uintptr_t item) {
    if (top_ == items_.data() + kCapacity) [[unlikely]]
      shareOlderHalf();
    *top_++ = item;
  }

  void shareIfWanted() {
    if (shared_.isWanted() && size() >= 2) shareOlderHalf();
  }
  // For an empty stack. False once no worker has anything left.
  bool refill();

 private:
  static constexpr size_t kCapacity = 4096;

  // In a depth-first walk the older entries lead to the most work.
  void shareOlderHalf();

  std::array<uintptr_t, kCapacity> items_;
  uintptr_t* top_ = items_.data();
  SharedWork& shared_;
};

}  // namespace jkiln
