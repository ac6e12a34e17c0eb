#pragma once

#include <atomic>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/base/futex.h"
#include "runtime/base/level.h"
#include "runtime/base/part.h"
#include "runtime/model/ref.h"

namespace jkiln {

class StoppedWorld;
class Thread;
struct Class;
struct CollectionRecord;
struct CompiledMethod;
struct DeoptFrame;
struct Method;
struct Sample;

// The groups of Witness's functions.
enum class Topic : uint8_t {
  Classes,
  Threads,
  Stalls,
  Allocations,
  Samples,
  Compilations,
  Deoptimizations,
  Collections,
  Safepoints,
  Exhaustion,
  Exceptions,  // It has no function: the VM's own exceptions are to run their constructors.
};

// A time for which a thread did not run.
struct Stall {
  enum class Kind : uint8_t { Entering, Waiting, Parking, Sleeping };

  Kind kind;
  int64_t startNanos = 0;
  int64_t endNanos = 0;
  Deadline deadline;
  Ref monitor;
  uint32_t otherLockWord = 0;  // Of the thread that had the monitor, or gave the notification. Else 0.
};

struct CompilationReport {
  const Method& method;
  Level level;
  bool isOsr;
  int64_t startNanos;
  int64_t endNanos;
  uint32_t id = 0;
  size_t codeBytes = 0;
  size_t inlinedBytes = 0;   // Of bytecode.
  std::string_view failure;  // Empty if it gave code.
};

// One who only listens, as a log does. Unlike Hooks, there may be several, and they change nothing of how the
// program runs. A function is called in the Java state, and neither collects nor runs Java code, unless it
// says otherwise.
class Witness {
 public:
  // Topic::Classes. For the second the world is stopped, and the class is still whole.
  virtual void classLoaded(const Class& /*klass*/, std::string_view /*source*/, int64_t /*startNanos*/) {}
  virtual void classUnloaded(const Class& /*klass*/) {}

  // Topic::Threads, for platform threads. One that attaches has no parent.
  virtual void threadStarting(Thread& /*parent*/, Thread& /*child*/) {}
  virtual void threadBegan(Thread& /*thread*/) {}
  virtual void threadEnded(Thread& /*thread*/) {}

  virtual void stalled(Thread& /*thread*/, const Stall& /*stall*/) {}
  // For an object that did not fit in the thread's buffer. It has its memory, and no content yet.
  virtual void allocating(Thread& /*thread*/, const Class& /*klass*/, size_t /*bytes*/) {}
  // At the poll that follows it.
  virtual void sampled(Thread& /*thread*/, const Sample& /*sample*/) {}
  // In the Native state.
  virtual void compiled(Thread& /*thread*/, const CompilationReport& /*report*/) {}
  // `site` is the innermost frame.
  virtual void deoptimized(Thread& /*thread*/, const CompiledMethod& /*code*/, const DeoptFrame& /*site*/,
                           std::string_view /*reason*/) {}
  // The world is still stopped.
  virtual void collected(const CollectionRecord& /*record*/) {}
  // As ThreadObserver::worldResumed.
  virtual void safepointEnded(const StoppedWorld& /*world*/) {}
  // The heap or the metadata, before the OutOfMemoryError. It may stop the world.
  virtual void exhausted(Thread& /*thread*/, std::string_view /*message*/) {}

  bool follows(Topic topic) const { return (topics_.load(std::memory_order_acquire) & bitOf(topic)) != 0; }

 protected:
  ~Witness() = default;

  void follow(Topic topic, bool isWanted = true) {
    isWanted ? topics_ |= bitOf(topic) : topics_ &= ~bitOf(topic);
  }

 private:
  static uint32_t bitOf(Topic topic) { return 1U << std::to_underlying(topic); }

  std::atomic<uint32_t> topics_ = 0;
};

struct Witnesses : Part<Witnesses> {
  std::vector<Witness*> all;  // They are added while the VM is made.
};

inline bool isWitnessed(Topic topic) {
  for (const Witness* witness : the<Witnesses>().all) {
    if (witness->follows(topic)) return true;
  }
  return false;
}

template <typename Event, typename... Args>
void tellWitnesses(Topic topic, Event event, Args&&... arguments) {
  for (Witness* witness : the<Witnesses>().all) {
    if (witness->follows(topic)) (witness->*event)(arguments...);
  }
}

}  // namespace jkiln
