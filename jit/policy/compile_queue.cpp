#include "jit/policy/compile_queue.h"

#include <algorithm>
#include <atomic>

namespace jkiln::jit {

Counters countersOf(Method* method) {
  return {.calls = std::atomic_ref(method->profile.calls).load(std::memory_order_relaxed),
          .loops = std::atomic_ref(method->profile.loops).load(std::memory_order_relaxed)};
}

void CompileQueue::add(const CompileRequest& request, int64_t nowNanos) {
  entries_.push_back(
      {request, {.counters = countersOf(request.method), .sampledNanos = nowNanos, .activeNanos = nowNanos}});
}

// Every rate changes between two calls, so a heap would be no use; and a compilation dwarfs the scan.
std::optional<CompileRequest> CompileQueue::takeHottest(int64_t nowNanos,
                                                        std::vector<CompileRequest>& dropped) {
  for (Entry& entry : entries_) {
    policy_.sample(entry.heat, countersOf(entry.request.method), entry.request.bytecodeBytes, nowNanos);
  }
  std::erase_if(entries_, [&](const Entry& entry) {
    if (entry.request.isAwaited || !policy_.wentCold(entry.heat, nowNanos)) return false;
    dropped.push_back(entry.request);
    return true;
  });
  if (entries_.empty()) return std::nullopt;

  auto hottest = std::ranges::max_element(
      entries_, {}, [](const Entry& entry) { return std::pair(entry.request.isAwaited, entry.heat.rate); });
  const CompileRequest request = hottest->request;
  entries_.erase(hottest);
  return request;
}

}  // namespace jkiln::jit
