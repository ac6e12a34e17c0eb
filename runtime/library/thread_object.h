#pragma once

#include <cstdint>
#include <string>

#include "runtime/threads/thread_control.h"

// The fields of java.lang.Thread that the VM uses. All of these need the Java state, and none can collect.
namespace jkiln {

class ThreadControl;

// The values of Thread.threadStatus, which are JVMTI's thread states.
enum class ThreadStatus : int32_t {
  New = 0,
  Terminated = 0x2,
  Runnable = 0x5,
  Sleeping = 0xE1,
  InObjectWait = 0x191,
  InTimedObjectWait = 0x1A1,
  Parked = 0x291,
  TimedParked = 0x2A1,
  Blocked = 0x401,
};

class ThreadObject {
 public:
  static constexpr int32_t kNormalPriority = 5;

  explicit ThreadObject(Ref object) : object_(object) {}

  // Null unless the thread is alive. Unless the world is stopped it may end at any time: see ThreadControl.
  ThreadControl* control() const;
  void setControl(ThreadControl* control) const;

  ThreadStatus status() const;
  void setStatus(ThreadStatus status) const;
  bool isInterrupted() const;
  void setInterrupted(bool isInterrupted) const;
  bool isDaemon() const;
  void setDaemon(bool isDaemon) const;
  int32_t priority() const;
  void setPriority(int32_t priority) const;
  // Set by Thread.stop on a thread that has not started. Releases with virtual threads cannot stop one.
  bool isStillborn() const;
  void setStillborn() const;

  int64_t id() const;
  std::string name() const;
  int64_t requestedStackBytes() const;
  // Null once it has ended, and for a virtual thread.
  Ref group() const;
  Ref contextLoader() const;
  Ref parkBlocker() const;
  // The java.lang.Thread that holds the java.util.concurrent lock on which this one is parked, or null.
  Ref parkBlockerOwner() const;

 private:
  Ref object_;
};

}  // namespace jkiln
