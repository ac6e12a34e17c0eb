#pragma once

#include <sys/types.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "runtime/base/futex.h"
#include "runtime/threads/signal_state.h"
#include "runtime/threads/thread.h"

namespace jkiln {

struct FrameEdits;
namespace jfr {
struct RecordedThread;
}

// How often and how long a thread has been kept from running for one kind of reason.
struct Stalls {
  uint64_t count = 0;
  int64_t nanos = 0;       // Of those that have ended.
  int64_t sinceNanos = 0;  // When the present one began, or 0.
};

// Only Java code needs a value stack.
enum class ThreadWork : uint8_t { Java, Vm };

// A Thread, with the means by which others wake, stop and inspect it.
//
// One is never freed, only reused for a later thread. So it is always safe to signal one whose thread may
// have just ended: at worst another thread wakes for no reason, which every wait allows for.
class ThreadControl {
 public:
  explicit ThreadControl(uint32_t threadId) : id(threadId) {}

  Thread thread;
  const uint32_t id;  // What a thin lock holds.

  uint32_t spareLockWord = 0;  // For the next virtual thread that it carries.

  Permit parkPermit;  // For LockSupport.
  Permit wakeUp;      // For Object.wait and Thread.sleep.
  // A bit for each who has suspended it.
  static constexpr uint32_t kByProgram = 1;
  static constexpr uint32_t kByAgent = 2;
  std::atomic<uint32_t> suspensions = 0;
  bool isInTransition = false;          // See Hooks::transitionBegins.
  std::vector<FrameEdits*> frameEdits;  // It owns them.

  // Roots.
  Object* pendingStop = nullptr;  // What Thread.stop asked it to throw. Set in a handshake.
  Object* reportedException =
      nullptr;                       // Agents have heard that it was thrown, and it may still be on its way.
  Object* awaitedMonitor = nullptr;  // The object that it is blocked on, or waits on.

  std::vector<Object*> pinnedArrays;  // One for each of JNI's critical regions.

  uint64_t hashState = uint64_t{id} << 32;  // Of the generator of identity hashes.
  uint64_t takenBytes = 0;                  // From the heap, with the whole of its present buffer.
  uint64_t takenBytesAtDrop = 0;            // What that was at the last collection.
  uint64_t nextSampleBytes = 0;             // What it will have allocated when an agent is next told, or 0.
  uintptr_t stretchEnd = 0;                 // See thread_buffers.h.

  Stalls blocked;
  Stalls waited;
  SamplingState sampling;
  MappedFaultState mappedFault;
  const Method* compiling = nullptr;        // For a crash report.
  jfr::RecordedThread* recorded = nullptr;  // The Flight Recorder owns it.

  ThreadWork work = ThreadWork::Java;
  bool isDaemon = false;
  std::atomic<pid_t> osId = 0;   // 0 until it runs.
  int64_t startNanos = 0;        // When it was made, on the monotonic clock.
  sigset_t earlierSignalMask{};  // Of its OS thread.
  size_t stackBytes = 0;
  uintptr_t nativeStackStart = 0;  // Just above the oldest frame.
  uintptr_t nativeStackEnd = 0;    // The lowest usable address.
  std::span<std::byte> mapping;    // The signal stack and the value stack.
  std::function<void(Thread&)> body;

  // Makes the thread come to the runtime at its next poll.
  void requestAttention() { thread.stackLimit.store(Thread::kAttentionNeeded); }
  void suspend(uint32_t by) {
    suspensions |= by;
    requestAttention();
  }
  void resume(uint32_t by) {
    if ((suspensions.fetch_and(~by) & by) != 0) futexWake(&suspensions);
  }
  // In the Native state.
  void sleepWhileSuspended() const {
    for (uint32_t seen = suspensions; seen != 0; seen = suspensions) {
      futexWait(&suspensions, seen);
    }
  }
  // The clock of the processor time that it has used. It runs.
  clockid_t cpuClock(bool userOnly = false) const;
  // That time, or -1.
  int64_t cpuNanos(bool userOnly = false) const;
};

}  // namespace jkiln
