#include "runtime/heap/work_stealing.h"

#include <algorithm>
#include <utility>

#include "runtime/base/futex.h"

namespace jkiln {

void WorkDeque::setAsideOlderHalf() {
  uintptr_t* middle = atHand_.data() + size() / 2;
  setAside_.insert(setAside_.end(), atHand_.data(), middle);
  top_ = std::copy(middle, top_, atHand_.data());
}

std::vector<uintptr_t> WorkDeque::takeAll() {
  setAside_.insert(setAside_.end(), atHand_.data(), top_);
  top_ = atHand_.data();
  return std::exchange(setAside_, {});
}

void WorkDeque::makeOffer() {
  uint64_t end = offerEnd_.load(std::memory_order_relaxed);
  const auto put = [&](uintptr_t item) {
    offered_[end++ % kLargestOffer].store(item, std::memory_order_relaxed);
  };
  if (setAside_.empty()) {
    uintptr_t* kept = atHand_.data() + std::min(size() / 2, kLargestOffer);
    std::for_each(atHand_.data(), kept, put);
    top_ = std::copy(kept, top_, atHand_.data());
  } else {
    const auto first = setAside_.end() - std::min(setAside_.size(), kLargestOffer);
    std::for_each(first, setAside_.end(), put);
    setAside_.erase(first, setAside_.end());
  }
  offerEnd_.store(end);
  group_.wakeIdle(1);
}

bool WorkDeque::takeOfferOf(WorkDeque& owner) {
  while (true) {
    uint64_t start = owner.offerStart_.load();
    const uint64_t available = std::min<uint64_t>(owner.offerEnd_.load() - start, kLargestOffer);
    if (available == 0) return false;
    const uint64_t count = &owner == this ? available : (available + 1) / 2;
    for (uint64_t index = 0; index < count; ++index) {
      atHand_[index] = owner.offered_[(start + index) % kLargestOffer].load(std::memory_order_relaxed);
    }
    // If the start has not moved, the ring has not been written since.
    if (!owner.offerStart_.compare_exchange_strong(start, start + count)) continue;
    top_ = atHand_.data() + count;
    if (count != available) group_.wakeIdle(1);
    return true;
  }
}

// A worker that had something to offer is likely to have more.
bool WorkDeque::steal() {
  for (size_t tries = group_.deques_.size(); tries != 0; --tries) {
    if (takeOfferOf(*group_.deques_[lastVictim_])) return true;
    lastVictim_ = (lastVictim_ + 1) % group_.deques_.size();
  }
  return false;
}

bool WorkDeque::refill() {
  if (!setAside_.empty()) {
    const auto first = setAside_.end() - std::min(setAside_.size(), kCapacity / 2);
    top_ = std::copy(first, setAside_.end(), atHand_.data());
    setAside_.erase(first, setAside_.end());
    return true;
  }
  if (takeOfferOf(*this)) return true;
  while (!steal()) {
    if (!group_.awaitOffer()) return false;
  }
  return true;
}

WorkStealing::WorkStealing(unsigned workerCount) : deques_(workerCount) {
  for (unsigned worker = 0; worker < workerCount; ++worker) {
    deques_[worker] = std::make_unique<WorkDeque>(*this);
    deques_[worker]->lastVictim_ = (worker + 1) % workerCount;
  }
}

bool WorkStealing::tryJoin() {
  unsigned count = activeCount_;
  while (count != 0 && !activeCount_.compare_exchange_weak(count, count + 1)) {
  }
  return count != 0;
}

// It counts itself as idle and then looks for offers; an owner makes its offer and then looks for the idle.
bool WorkStealing::awaitOffer() {
  if (--activeCount_ == 0) {
    wakeIdle(INT32_MAX);
    return false;
  }
  ++idleCount_;
  while (true) {
    const uint32_t seen = wakeUps_;
    if (activeCount_ == 0 || std::ranges::any_of(deques_, &WorkDeque::hasOffer)) break;
    futexWait(&wakeUps_, seen);
  }
  --idleCount_;
  return tryJoin();
}

void WorkStealing::wakeIdle(int count) {
  if (idleCount_ == 0) return;
  ++wakeUps_;
  futexWake(&wakeUps_, count);
}

}  // namespace jkiln
