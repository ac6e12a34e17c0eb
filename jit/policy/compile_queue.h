#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "jit/policy/policy.h"
#include "runtime/execution/compiled_method.h"

namespace jkiln::jit {

struct CompileRequest {
  Method* method = nullptr;
  uint32_t osrBci = CompiledMethod::kNotOsr;
  uint32_t bytecodeBytes = 0;
  Reason reason = Reason::HotCalls;
  bool isAwaited = false;  // A thread is blocked on it, so it goes first and is never dropped.

  bool isOsr() const { return osrBci != CompiledMethod::kNotOsr; }
};

Counters countersOf(Method* method);

// The requests that wait for a compiler thread, served by how hot their methods are now. Not thread-safe.
class CompileQueue {
 public:
  explicit CompileQueue(const Policy& policy) : policy_(policy) {}

  void add(const CompileRequest& request, int64_t nowNanos);
  // Removes the hottest request, and moves those that went cold to `dropped`.
  std::optional<CompileRequest> takeHottest(int64_t nowNanos, std::vector<CompileRequest>& dropped);

  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }

 private:
  struct Entry {
    CompileRequest request;
    Heat heat;
  };

  const Policy& policy_;
  std::vector<Entry> entries_;  // Oldest first.
};

}  // namespace jkiln::jit
