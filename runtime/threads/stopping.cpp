#include "runtime/threads/stopping.h"

#include <vector>

#include "runtime/base/futex.h"
#include "runtime/base/os.h"

namespace jkiln {
namespace {

// A thread that leaves the Native state stores its state and then loads its `hold`; one that holds it stores
// that and then loads the state. Both are sequentially consistent, so at least one of the two sees the other.
// Returns whether the thread is in the Native state already. If not, it comes there at its next poll.
bool tryHold(Thread& thread, Hold hold) {
  thread.hold.store(hold);
  if (thread.state.load() == ThreadState::Native) return true;
  thread.control->requestAttention();
  return false;
}

// It may return early. enterNative has no fence, so the thread may miss that it should wake this one.
void awaitArrival(const Thread& thread) {
  constexpr unsigned kSpins = 64;
  constexpr int64_t kLongestSleepNanos = 200'000;
  for (unsigned spin = 0; spin < kSpins && thread.state.load() == ThreadState::Java; ++spin) {
    pauseProcessor(2);
  }
  if (thread.state.load() == ThreadState::Java)
    futexWait(&thread.state, std::to_underlying(ThreadState::Java), Deadline::afterNanos(kLongestSleepNanos));
}

}  // namespace

void Thread::enterNative() {
  JKILN_ASSERT(state == ThreadState::Java);
  Ref::expireAll();
  state.store(ThreadState::Native, std::memory_order_release);
  if (hold.load(std::memory_order_relaxed) != Hold::None) [[unlikely]] {
    futexWake(&state, 1);
  }
}

[[gnu::noinline]] void Thread::stopIfHeld() {
  const std::atomic<uint32_t>& resumptions = the<ThreadList>().worldResumptions_;
  while (hold.load() != Hold::None) {
    enterNative();
    // One system call then wakes all the threads of a stopped world.
    if (const uint32_t seen = resumptions.load(); hold.load() == Hold::ForWorld) {
      futexWait(&resumptions, seen);
    } else {
      futexWait(&hold, std::to_underlying(Hold::ForHandshake));
    }
    state.store(ThreadState::Java);
  }
}

void Thread::waitWhileSuspended() {
  while (control->suspensions != 0 && !StoppedWorld::isHeldBy(*this)) {
    const NativeScope scope(*this);
    control->sleepWhileSuspended();
  }
}

void Thread::setNativeStackLimit(uintptr_t limit) {
  nativeStackLimit = limit;
  uintptr_t seen = stackLimit.load();
  // Another thread can only have stored kAttentionNeeded, so a failure needs no second try.
  if (seen != kAttentionNeeded) stackLimit.compare_exchange_strong(seen, limit);
}

StoppedWorld::StoppedWorld(Thread& requester, std::string_view purpose)
    : ThreadListLock(requester),
      purpose_(purpose),
      startNanos_(os::monotonicNanos()),
      wasStopped_(isHeldBy(requester)) {
  list_.worldStopper_ = &requester;
  for (Thread* thread : threads()) {
    if (thread != &requester) tryHold(*thread, Hold::ForWorld);
  }
  for (const Thread* thread : threads()) {
    while (thread != &requester && thread->state.load() == ThreadState::Java) {
      awaitArrival(*thread);
    }
  }
  stoppingNanos_ = os::monotonicNanos() - startNanos_;
}

StoppedWorld::~StoppedWorld() {
  if (wasStopped_) return;
  list_.worldStopper_ = nullptr;
  for (Thread* thread : threads()) {
    thread->hold.store(Hold::None, std::memory_order_release);
  }
  ++list_.worldResumptions_;
  futexWake(&list_.worldResumptions_);
  for (ThreadObserver* observer : list_.observers()) {
    observer->worldResumed(*this);
  }
}

void handshake(const ThreadListLock& /*list*/, std::span<Thread* const> targets,
               const std::function<void(Thread& target)>& operation) {
  const auto tryServe = [&](Thread* target) {
    if (target == Thread::current() || target->hold.load() == Hold::ForWorld) {
      operation(*target);
      return true;
    }
    if (!tryHold(*target, Hold::ForHandshake)) return false;
    operation(*target);
    target->hold.store(Hold::None);
    futexWake(&target->hold, 1);
    return true;
  };

  // Those that are not running come first, so that the others do not wait while they have their turns.
  std::vector<Thread*> running;
  for (Thread* target : targets) {
    if (target->state.load() == ThreadState::Java || !tryServe(target)) running.push_back(target);
  }
  for (std::erase_if(running, tryServe); !running.empty(); std::erase_if(running, tryServe)) {
    awaitArrival(*running.front());
  }
}

}  // namespace jkiln
