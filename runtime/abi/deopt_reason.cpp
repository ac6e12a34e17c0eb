#include "runtime/abi/deopt_reason.h"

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
    case DeoptReason::ContextGuess: return "context-guess";
    case DeoptReason::Yielded: return "yielded";
  }
  return {};
}

}  // namespace jkiln
