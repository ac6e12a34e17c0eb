#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

// How the workers of a collection share a walk of the heap, with no lock.

namespace jkiln {

class WorkStealing;

// One worker's items. It pushes and pops the newest, with no synchronization. From time to time it offers the
// oldest, which in a depth-first walk lead to the most work, and those any worker may steal.
class WorkDeque {
 public:
  explicit WorkDeque(WorkStealing& group) : group_(group) {}
  WorkDeque(const WorkDeque&) = delete;
  WorkDeque& operator=(const WorkDeque&) = delete;

  // Of the items at hand.
  bool empty() const { return top_ == atHand_.data(); }
  size_t size() const { return top_ - atHand_.data(); }
  uintptr_t pop() { return *--top_; }
  void push(uintptr_t item) {
    if (top_ == atHand_.data() + kCapacity) [[unlikely]]
      setAsideOlderHalf();
    *top_++ = item;
  }

  bool hasSetAside() const { return !setAside_.empty(); }
  // All but what it has offered.
  std::vector<uintptr_t> takeAll();
  // Does nothing while an earlier offer stands.
  void offer() {
    if (!hasOffer() && (size() >= 2 || !setAside_.empty())) makeOffer();
  }

  // With nothing at hand: takes up the rest of its own, or steals, or sleeps until it can. False once no
  // worker has anything left.
  bool refill();

 private:
  friend class WorkStealing;

  static constexpr size_t kCapacity = 4096;
  static constexpr size_t kLargestOffer = 256;

  bool hasOffer() const { return offerStart_.load() != offerEnd_.load(); }
  void setAsideOlderHalf();
  void makeOffer();
  // Half of what another offers, or all of its own.
  bool takeOfferOf(WorkDeque& owner);
  bool steal();

  WorkStealing& group_;
  std::array<uintptr_t, kCapacity> atHand_;
  uintptr_t* top_ = atHand_.data();
  std::vector<uintptr_t> setAside_;  // Older than those at hand.
  size_t lastVictim_ = 0;

  // A ring. Only the owner writes it, and only while it is empty; a thief moves the start.
  alignas(64) std::atomic<uint64_t> offerStart_ = 0;
  std::atomic<uint64_t> offerEnd_ = 0;
  std::array<std::atomic<uintptr_t>, kLargestOffer> offered_;
};

// The deques of all workers, and the end of their work. An idle worker sleeps.
class WorkStealing {
 public:
  explicit WorkStealing(unsigned workerCount);

  WorkDeque& dequeOf(unsigned worker) { return *deques_[worker]; }

  // The first worker is active from the start. Another joins only if the work is not over.
  bool tryJoin();
  // Makes the first worker active again, after all have left.
  void resume() { activeCount_ = 1; }

 private:
  friend class WorkDeque;

  // Ends the worker's activity, until there is an offer. False if all work is over.
  bool awaitOffer();
  void wakeIdle(int count);

  std::vector<std::unique_ptr<WorkDeque>> deques_;
  // Only an active worker has items, so at zero there are none.
  alignas(64) std::atomic<unsigned> activeCount_ = 1;
  std::atomic<unsigned> idleCount_ = 0;
  std::atomic<uint32_t> wakeUps_ = 0;
};

}  // namespace jkiln
