#include "runtime/code/stack_snapshot.h"

#include <ranges>

#include "runtime/code/backtrace.h"
#include "runtime/model/class.h"

namespace jkiln {

StackSnapshot::StackSnapshot(StackWalk walk, Limits limits) : limits_(limits) {
  for (; !walk.done() && entries_.size() < limits.depth; walk.next()) {
    addFrame({&walk.body(), walk.bci()}, limits.wantsMonitors ? walk.monitors() : std::vector<Object*>());
  }
}

void StackSnapshot::addFrame(StackEntry entry, std::span<Object* const> monitors) {
  const Method& method = *entry.body->method;
  if (isHiddenFrame(method) || entries_.size() == limits_.depth) return;
  for (Object* monitor : std::views::reverse(monitors)) {
    monitors_.push_back({static_cast<int32_t>(entries_.size()), Global(monitor)});
  }
  entries_.push_back(entry);
  if (entry.body->mayBeFreed) keepers_.emplace_back(entry.body->pool.keeper());
}

}  // namespace jkiln
