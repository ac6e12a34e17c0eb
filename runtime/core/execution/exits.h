#pragma once

#include "runtime/code/frames.h"
#include "runtime/threads/thread.h"

namespace jkiln {

// One visit of compiled code to C++. While it lasts, stack walks find the compiled frames. Nothing may
// collect between choosing how to go on and the end of the visit.
class Exit {
 public:
  Exit(Thread& thread, Transfer& transfer)
      : thread_(thread),
        transfer_(transfer),
        link_{.previous = thread.topExit, .record = &transfer.record, .olderFrame = thread.topFrame} {
    thread.topExit = &link_;
  }
  Exit(const Exit&) = delete;
  Exit& operator=(const Exit&) = delete;
  ~Exit() { thread_.topExit = link_.previous; }

  static Thread& threadOf(const Transfer& transfer) {
    return *reinterpret_cast<Thread*>(transfer.registers.integers[0]);
  }

  CompiledFrame caller() const { return CompiledFrame::above(thread_, link_.record); }

  // Goes on by returning the value, or by unwinding to the exception's handler.
  void finish(Throws<Slot> result) {
    if (result.threw()) {
      unwind();
    } else {
      transfer_.result = result.value().bits;
    }
  }

  // The caller has done all that it had to for the pending exception, and only passes it on.
  void passOn() { unwind(/*hasCallerEnded=*/true); }

  enum class Cause : uint8_t { FailedGuard, Exception, Diverted };
  // Goes on by replacing the caller with interpreter frames. For Diverted, the registers hold a call's
  // result.
  void deoptimizeCaller(Cause cause);

 private:
  void unwind(bool hasCallerEnded = false);
  void jump(const void* target, void* stackPointer, void* framePointer, const void* result);

  Thread& thread_;
  Transfer& transfer_;
  CompiledExit link_;
};

}  // namespace jkiln
