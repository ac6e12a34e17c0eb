#include "runtime/execution/profile.h"

namespace jkiln {

std::string_view nameOf(DeoptReason reason) {
  switch (reason) {
    case DeoptReason::Unreached: return "unreached";
    case DeoptReason::Unresolved: return "unresolved";
    case DeoptReason::Uninitialized: return "uninitialized";
    case DeoptReason::NullCheck: return "null-check";
    case DeoptReason::RangeCheck: return "range-check";
    case DeoptReason::ZeroDivisor: return "zero-divisor";
    case DeoptReason::NegativeSize: return "negative-size";
    case DeoptReason::CastCheck: return "cast-check";
    case DeoptReason::ArrayStore: return "array-store";
    case DeoptReason::ClassGuess: return "class-guess";
    case DeoptReason::LoopGuess: return "loop-guess";
    case DeoptReason::IntrinsicGuess: return "intrinsic-guess";
    case DeoptReason::SharedExit: return "shared-exit";
    case DeoptReason::Exception: return "exception";
    case DeoptReason::Locking: return "locking";
    case DeoptReason::Invalidated: return "invalidated";
    case DeoptReason::Stress: return "stress";
    case DeoptReason::LongLoop: return "long-loop";
  }
  return {};
}

bool MethodProfile::hasFailed(uint32_t bci, DeoptReason reason) const {
  for (const Failure* known = failures.load(std::memory_order_acquire); known != nullptr;
       known = known->next) {
    if (known->bci == bci && known->reason == reason) return true;
  }
  return false;
}

void MethodProfile::recordFailure(Arena& arena, uint32_t bci, DeoptReason reason) {
  if (hasFailed(bci, reason)) return;
  auto* failure = arena.create<Failure>(failures.load(), bci, reason);
  while (!failures.compare_exchange_weak(failure->next, failure)) {
  }
}

}  // namespace jkiln
