#include "jit/driver/method_record.h"

#include <array>
#include <atomic>

#include "runtime/base/event_log.h"
#include "runtime/code/method_events.h"

namespace jkiln::jit {

Counters countersOf(Method* method) {
  return {.calls = std::atomic_ref(method->profile.calls).load(std::memory_order_relaxed),
          .loops = std::atomic_ref(method->profile.loops).load(std::memory_order_relaxed)};
}

MethodHistory::Code MethodRecord::codeAt(uint32_t osrBci) const {
  const CompiledMethod* code =
      osrBci == kWholeMethod ? method_->compiled.load() : findOsrCode(method_, osrBci);
  return code == nullptr ? Code{} : Code{code->level, static_cast<uint32_t>(code->code.size())};
}

void MethodRecord::onBusy(bool isBusy) {
  if (method_->holder->isCollectable) keeper_ = isBusy ? Global(method_->holder->mirror) : Global();
}

void logVerdict(const Verdict& verdict) {
  constexpr std::array<std::string_view, 3> kActions = {"wait", "queue", "drop"};
  const Situation& situation = verdict.situation;
  const Decision& decision = verdict.decision;
  const Counters counters = static_cast<const MethodRecord&>(situation.method).counters();
  Event event = methodEvent(EventKind::Decided, *static_cast<const MethodRecord&>(situation.method).method());
  if (situation.isLoop) event.add("osrBci", verdict.osrBci);
  event.add("action", kActions[std::to_underlying(verdict.action)]).add(decision.level);
  event.add("reason", decision.reason).add("value", decision.value).add("limit", decision.limit);
  event.add("calls", counters.calls).add("loops", counters.loops).add("sampledMs", situation.sampledMillis);
  event.add("setbacks", situation.setbacks).add("bytecodeBytes", situation.bytecodeBytes);
  event.add("quickQueue", situation.resources.quickQueueLength);
  event.add("llvmQueue", situation.resources.llvmQueueLength).emit();
}

// What the table holds for a method that is new to us was left by an unloaded one at the same address.
MethodRecord& MethodRecords::of(Method* method) {
  if ((method->profile.compilerState.fetch_or(kHasRecord) & kHasRecord) == 0) records_.erase(method);
  return records_.try_emplace(method, method).first->second;
}

}  // namespace jkiln::jit
