#pragma once

#include <span>
#include <vector>

#include "runtime/code/stack_walk.h"
#include "runtime/heap/global.h"

namespace jkiln {

struct StackEntry {
  const MethodBody* body;
  uint32_t bci;
};

// A stack at one moment, less its hidden frames. It stays good when the thread has gone on, and keeps the
// classes of its frames loaded. Making one cannot collect.
class StackSnapshot {
 public:
  struct Limits {
    size_t depth = SIZE_MAX;
    bool wantsMonitors = false;
  };

  // A frame also lists the monitor that its thread has released in order to wait, or is waiting to enter.
  struct EnteredMonitor {
    int32_t depth;  // Among the entries.
    Global object;
  };

  StackSnapshot() = default;
  explicit StackSnapshot(Limits limits) : limits_(limits) {}
  StackSnapshot(StackWalk walk, Limits limits);

  // The next older frame, with its monitors from the oldest on.
  void addFrame(StackEntry entry, std::span<Object* const> monitors);

  // Both are newest first.
  std::span<const StackEntry> entries() const { return entries_; }
  std::span<const EnteredMonitor> monitors() const { return monitors_; }

 private:
  Limits limits_;
  std::vector<StackEntry> entries_;
  std::vector<EnteredMonitor> monitors_;
  std::vector<Global> keepers_;
};

}  // namespace jkiln
