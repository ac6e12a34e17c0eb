#pragma once

#include <cstdint>

#include "runtime/library/thread_object.h"

// The fields of java.lang.VirtualThread that the VM uses. All of these need the Java state, and none can
// collect.
namespace jkiln {

class VirtualThreadObject {
 public:
  // Those beyond Yielded exist only where a virtual thread unmounts with monitors.
  enum class State : int32_t {
    New = 0,
    Running = 2,
    Parked = 4,
    TimedParked = 7,
    Yielded = 11,
    Blocking = 12,
    Blocked = 13,
    Waiting = 15,
    InWait = 16,
    TimedWaiting = 17,
    InTimedWait = 18,
    Terminated = 99,
  };

  static bool isOne(Ref object);
  explicit VirtualThreadObject(Ref object) : object_(object) {}

  State state() const;
  // What an unmounted thread reports.
  ThreadStatus status() const;
  Ref continuation() const;
  // The java.lang.Thread on which it is mounted, or null.
  Ref carrier() const;

  // These tell the library why the thread is about to unmount.
  void beginBlocking() const;
  void beginWaiting(int64_t millis) const;
  // From now on it waits only for the monitor.
  void markNotified() const;
  // The library asserts this of each thread that it is given to unblock.
  void markAsListed() const;

 private:
  Ref object_;
};

}  // namespace jkiln
