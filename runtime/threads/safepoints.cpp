// A thread that leaves the Native state stores its state and then loads `stopping`; a thread that stops the
// world stores `stopping` and then loads each state. Both are sequentially consistent, so at least one of
// the two sees the other.

#include "runtime/execution/exceptions.h"
#include "runtime/support/os.h"
#include "runtime/threads/thread_list.h"
#include "runtime/threads/threads.h"

namespace jkiln {
namespace {

constexpr unsigned kArrivalSpins = 64;
// enterNative has no fence, so it may miss that it should wake the stopper, which then looks again after
// this.
constexpr int64_t kArrivalRecheckNanos = 200'000;

std::atomic<uint32_t> stopping = 0;
std::atomic<const Thread*> stopper = nullptr;

void awaitArrival(const Thread& thread) {
  for (unsigned spin = 0; thread.state.load() == ThreadState::Java; ++spin) {
    if (spin < kArrivalSpins) {
      pauseProcessor(2);
    } else {
      futexWait(&thread.state, static_cast<uint32_t>(ThreadState::Java),
                Deadline::afterNanos(kArrivalRecheckNanos));
    }
  }
}

[[gnu::noinline]] void waitOutSafepoints(Thread& thread) {
  if (stopper.load() == &thread) return;
  do {
    thread.enterNative();
    futexWait(&stopping, 1);
    thread.state.store(ThreadState::Java);
  } while (stopping.load() != 0);
}

}  // namespace

void Thread::enterNative() {
  JKILN_ASSERT(state == ThreadState::Java);
  Ref::expireAll();
  state.store(ThreadState::Native, std::memory_order_release);
  if (stopping.load(std::memory_order_relaxed) != 0) [[unlikely]] {
    futexWake(&state, 1);
  }
}

void Thread::leaveNative() {
  JKILN_ASSERT(state == ThreadState::Native);
  state.store(ThreadState::Java);
  if (stopping.load() != 0) [[unlikely]] {
    waitOutSafepoints(*this);
  }
}

Throws<> Thread::attend() {
  Ref::expireAll();
  // Cleared before the reasons are read, so that a request that comes meanwhile stays.
  stackLimit.store(nativeStackLimit);
  reportSample(*this);
  if (stopping.load() != 0) waitOutSafepoints(*this);
  while (control->isSuspended.load() != 0) {
    const NativeScope scope(*this);
    futexWait(&control->isSuspended, 1);
  }
  if (control->pendingStop != nullptr)
    return throwObject(*this, std::exchange(control->pendingStop, nullptr));
  return throwDeferredMappedFault(*this);
}

void Thread::setNativeStackLimit(uintptr_t limit) {
  nativeStackLimit = limit;
  uintptr_t seen = stackLimit.load();
  // Another thread can only have stored kAttentionNeeded, so a failure needs no second try.
  if (seen != kAttentionNeeded) stackLimit.compare_exchange_strong(seen, limit);
}

bool StoppedWorld::isHeldBy(const Thread& thread) { return stopper.load() == &thread; }

StoppedWorld::StoppedWorld(Thread& requester) : isNested_(isHeldBy(requester)) {
  ThreadList& list = threadList();
  if (requester.state == ThreadState::Java) {
    const NativeScope scope(requester);
    list.mutex.lock();
  } else {
    list.mutex.lock();
  }
  threads_ = list.threads;
  const int64_t startNanos = os::monotonicNanos();
  stopper.store(&requester);
  stopping.store(1);
  for (Thread* thread : threads_) {
    // One that is Native cannot come back without seeing `stopping`.
    if (thread != &requester && thread->state.load() == ThreadState::Java)
      thread->control->requestAttention();
  }
  for (const Thread* thread : threads_) {
    if (thread != &requester) awaitArrival(*thread);
  }
  stoppingNanos_ = os::monotonicNanos() - startNanos;
}

StoppedWorld::~StoppedWorld() {
  if (!isNested_) {
    stopper.store(nullptr);
    stopping.store(0);
    futexWake(&stopping);
  }
  threadList().mutex.unlock();
}

}  // namespace jkiln
