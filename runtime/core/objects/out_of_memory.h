#pragma once

#include <array>
#include <atomic>

#include "runtime/base/part.h"
#include "runtime/base/throws.h"
#include "runtime/heap/global.h"

namespace jkiln {

class Thread;

// The errors that are thrown when the heap is full, which are made ahead of need.
class OutOfMemoryErrors : public Part<OutOfMemoryErrors> {
 public:
  // Call it once the library's first phase is over; until then a full heap ends the process with a message.
  Throws<> prepare(Thread& thread);

  // "Java heap space".
  Thrown throwOne(Thread& thread);

 private:
  // The first errors of a full heap are each thrown once, with a stack trace. The later ones are one object.
  std::array<Global, 4> tracedErrors_;
  std::atomic<size_t> tracedErrorsUsed_ = 0;
  Global sharedError_;
  std::atomic<bool> isPrepared_ = false;
};

inline Thrown throwOutOfMemory(Thread& thread) { return the<OutOfMemoryErrors>().throwOne(thread); }

}  // namespace jkiln
