#pragma once

#include <string>
#include <unordered_map>

#include "jit/policy/scheduler.h"
#include "runtime/code/compiled_method.h"
#include "runtime/heap/global.h"

namespace jkiln::jit {

static_assert(kWholeMethod == CompiledMethod::kNotOsr);

Counters countersOf(Method* method);

// A method of the running VM, as the Scheduler sees it.
class MethodRecord final : public MethodHistory {
 public:
  explicit MethodRecord(Method* method) : MethodHistory(method->codeBytes.load()), method_(method) {}

  Method* method() const { return method_; }

  std::string name() const override { return method_->fullName(); }
  Counters counters() const override { return countersOf(method_); }
  // The caller holds the lock that Compiler::codeRetired takes, so what it finds is not freed meanwhile.
  Code codeAt(uint32_t osrBci) const override;
  // A request is made in the Java state.
  void onBusy(bool isBusy) override;

 private:
  Method* const method_;
  Global keeper_;  // While it is busy, its class is not unloaded.
};

void logVerdict(const Verdict& verdict);

// The bits of MethodProfile::compilerState.
inline constexpr uint8_t kHasRecord = 1;
inline constexpr uint8_t kIsKnownToStore = 2;
inline constexpr uint8_t kHasFailedInLlvm = 4;

// The records of all methods that have been reported. The CompileQueue's lock guards them.
class MethodRecords {
 public:
  MethodRecord& of(Method* method);

 private:
  std::unordered_map<const Method*, MethodRecord> records_;
};

}  // namespace jkiln::jit
