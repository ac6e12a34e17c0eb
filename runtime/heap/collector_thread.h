#pragma once

#include <atomic>
#include <optional>
#include <string_view>

#include "runtime/base/futex.h"
#include "runtime/heap/card_scanning.h"
#include "runtime/heap/collector.h"

namespace jkiln {

// The thread that works beside the program: it carries cycles on, refines cards, gives memory back, and
// tidies the heap when the program idles. It works in the Java state, so never during a pause.
class CollectorThread {
 public:
  enum class Effort : uint8_t {
    Usual,
    Thorough,   // What is young is promoted first, so that the cycle sees all that is dead now.
    Shrinking,  // The same, and it gives back what memory it can.
  };

  CollectorThread(const HeapOptions& options, Spaces& spaces, Sizing& sizing, Resizer& resizer,
                  Collector& collector)
      : options_(options), spaces_(spaces), sizing_(sizing), resizer_(resizer), collector_(collector) {}

  // All are for a thread in the Java state that has no CollectionLock.
  // False if there is no such thread, or the caller has stopped it. Then nothing else may be asked of it.
  bool ensureStarted(Thread& thread);

  // After a pause.
  void lookForWork();
  // Asks for a cycle that begins from now on, and returns its number.
  uint32_t requestCycle(std::string_view cause, Effort effort = Effort::Usual);
  bool hasEnded(uint32_t cycle) const { return static_cast<int32_t>(endedCycles_ - cycle) >= 0; }
  void awaitCycle(Thread& thread, uint32_t cycle);
  void requestRelease() {
    releasesAll_ = true;
    work_.give();
  }

  // If so many cards are dirty that scanning them would break the pause goal.
  void refineIfNeeded(Thread& thread, bool waits);

 private:
  struct Request {
    std::string_view cause;
    Effort effort;
    uint32_t cycle;
  };

  void serve(Thread& thread);
  // False if there was nothing to do.
  bool step(Thread& thread);
  bool advanceCycle(Thread& thread);
  bool beginRequestedCycle(Thread& thread);
  void refine(Thread& thread);
  bool releaseSome();
  void watchForIdling();
  // False if it has to wait first.
  bool pauseAfter(Thread& thread, int64_t gapNanos, std::string_view cause);
  void noteEndedCycles();
  Workers helpers();

  const HeapOptions& options_;
  Spaces& spaces_;
  Sizing& sizing_;
  Resizer& resizer_;
  Collector& collector_;

  enum class State : uint8_t { Unstarted, Started, Failed };
  std::atomic<State> state_ = State::Unstarted;
  Permit work_;
  Mutex mutex_{LockRank::CycleRequest};
  std::optional<Request> request_ GUARDED_BY(mutex_);
  std::atomic<uint32_t> endedCycles_ = 0;  // Threads sleep on these two.
  std::atomic<uint32_t> isRefining_ = 0;
  std::atomic<unsigned> waiterCount_ = 0;
  std::atomic<bool> releasesAll_ = false;

  // The thread's own.
  Deadline nextWork_;
  size_t lastNeededBytes_ = 0;  // Of regions, up to the end of the last cycle.
  int64_t tidiedNanos_ = 0;
  size_t tidiedBytes_ = 0;

  unsigned shrinkingCyclesLeft_ = 0;
};

}  // namespace jkiln
