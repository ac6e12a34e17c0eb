#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "runtime/base/os.h"
#include "runtime/code/witness.h"
#include "runtime/services/recorder/stack_filters.h"
#include "runtime/threads/thread_list.h"

namespace jkiln::jfr {

class Schema;
class Tape;

struct ProcessorUse {
  int64_t nanos = 0;  // When it was measured.
  os::ProcessorTime process;
  int64_t allTicks = 0;  // Of the machine.
  int64_t busyTicks = 0;
};

// The VM's half of the Flight Recorder. The JDK's module jdk.jfr has the recordings, their settings and their
// schedule, and drives this through the natives of jdk.jfr.internal.JVM. Until then it does nothing.
class Recorder final : public Part<Recorder>, Witness, ThreadObserver {
 public:
  Recorder(ThreadList& threads, Witnesses& witnesses);
  ~Recorder();

  // As that class is initialized. False if the library's types cannot be read. All else comes after it.
  bool open();
  const Schema& schema() const { return *schema_; }
  Tape& tape() const { return *tape_; }

  void start(Thread& thread);
  void stop(Thread& thread);
  // After an event has been enabled or disabled.
  void reviewTopics();

  uint64_t idOfStack(const StackWalk& walk, int64_t filterId = 0);

  // True for the first to ask, who is to register it.
  bool claimEventClass(const Class& klass);

  std::atomic<size_t> stackDepth = 64;
  StackFilters stackFilters;
  std::vector<std::string> logTags;  // By the number of the library's LogTag.
  std::string dumpPath = ".";        // Under a lock of the library's.
  ProcessorUse lastProcessorUse;     // Under the ThreadListLock.

 private:
  // vm_events.cpp
  void classLoaded(const Class& klass, std::string_view source, int64_t startNanos) override;
  void classUnloaded(const Class& klass) override;
  void threadStarting(Thread& parent, Thread& child) override;
  void threadBegan(Thread& thread) override;
  void threadEnded(Thread& thread) override;
  void stalled(Thread& thread, const Stall& stall) override;
  void allocating(Thread& thread, const Class& klass, size_t bytes) override;
  void sampled(Thread& thread, const Sample& sample) override;
  void compiled(Thread& thread, const CompilationReport& report) override;
  void deoptimized(Thread& thread, const CompiledMethod& code, const DeoptFrame& site,
                   std::string_view reason) override;
  void collected(const CollectionRecord& record) override;
  void safepointEnded(const StoppedWorld& world) override;

  void threadEnding(Thread& thread) override;

  std::unique_ptr<Schema> schema_;
  std::unique_ptr<Tape> tape_;
  std::atomic<int64_t> nextAllocationSampleNanos_ = 0;
  uint64_t safepointCount_ = 0;

  Mutex mutex_{LockRank::Recorder};
  std::unordered_set<uint32_t> claimedSerials_ GUARDED_BY(mutex_);
};

inline Tape& tape() { return the<Recorder>().tape(); }

}  // namespace jkiln::jfr
