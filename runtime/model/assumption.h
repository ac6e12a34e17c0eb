#pragma once

#include <atomic>
#include <cstdint>

namespace jkiln {

// Something that compiled code may rely on, and that is true until it stops being so, for good. Whoever is
// about to make it false calls `abandon` (runtime/code/invalidation.h).
class Assumption {
 public:
  bool holds() const { return state_.load(std::memory_order_acquire) <= State::ReliedOn; }

 private:
  friend class Dependencies;

  enum class State : uint8_t {
    Unused,  // It holds, and no code has relied on it.
    ReliedOn,
    Breaking,  // No new code may rely on it, but a thread may still be running some that does.
    Broken,
  };

  std::atomic<State> state_ = State::Unused;
};

}  // namespace jkiln
