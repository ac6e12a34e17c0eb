#pragma once

#include <cstdint>
#include <string_view>

namespace jkiln {

// Why compiled code gave a frame back to the interpreter. The code store holds these numbers: add at the end.
enum class DeoptReason : uint8_t {
  Unreached,      // A path that the profile had never seen.
  Unresolved,     // A reference that was not yet resolved.
  Uninitialized,  // A class that was not yet initialized.
  NullCheck,
  RangeCheck,
  ZeroDivisor,
  NegativeSize,
  CastCheck,
  ArrayStore,
  ClassGuess,  // A class, or a call's target, was not the one in the profile.
  LoopGuess,   // A check that was moved ahead of a loop.
  IntrinsicGuess,
  SharedExit,   // One of several checks that leave by the state of the first.
  Exception,    // An exception reached a call whose handlers were not compiled.
  Locking,      // Monitors were not entered and left in nested pairs.
  Invalidated,  // An assumption was abandoned.
  Stress,
  LongLoop,      // A loop that has no poll would have run for too long.
  ContextGuess,  // A path or a class that is known, but that a survey had not seen in this calling context.
  Yielded,       // A continuation yielded under the frame. It is recorded at the start of the method.
};

std::string_view nameOf(DeoptReason reason);

}  // namespace jkiln
