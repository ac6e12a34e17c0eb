#pragma once

#include "runtime/base/throws.h"
#include "runtime/code/witness.h"
#include "runtime/library/thread_object.h"
#include "runtime/threads/thread_control.h"

// Sleeping, parking and interruption, and the ways in which one thread stops another.
namespace jkiln {

Throws<> sleepFor(Thread& thread, int64_t millis);
Throws<> sleepUntil(Thread& thread, Deadline deadline);
// It may return for no reason, as LockSupport allows.
void park(Thread& thread, Deadline deadline);
// Ends any wait of a thread whose java.lang.Thread has just been marked as interrupted.
void wakeForInterrupt(ThreadControl& target);

// Thread.stop, suspend and resume, given a java.lang.Thread. The target obeys at its next poll.
Throws<> stopThread(Thread& thread, Handle target, Handle throwable);
Throws<> suspendThread(Thread& thread, Handle target);
void resumeThread(Ref target);

// Whether an interruptible wait should end.
bool isDisturbed(const Thread& thread);
// Throws what Thread.stop asked for; else, if the thread is interrupted, clears that and throws.
Throws<> throwIfDisturbed(Thread& thread, std::string_view message = {});

// Shows Java code, for a C++ scope, why a thread is not running. Begins and ends in the Java state.
class StatusScope {
 public:
  StatusScope(Thread& thread, Stall::Kind kind, Deadline deadline, Ref monitor = {});
  StatusScope(const StatusScope&) = delete;
  StatusScope& operator=(const StatusScope&) = delete;
  ~StatusScope();

  // See Stall::otherLockWord.
  void blame(uint32_t lockWord) { stall_.otherLockWord = lockWord; }

 private:
  Thread& thread_;
  Stalls& stalls_;
  Stall stall_;
};

// Does nothing for a thread that Java code cannot see.
void showStatus(const Thread& thread, ThreadStatus status);

}  // namespace jkiln
