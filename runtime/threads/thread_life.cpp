#include "runtime/threads/thread_life.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <memory>
#include <optional>
#include <string>

#include "runtime/abi/object_layout.h"
#include "runtime/base/alignment.h"
#include "runtime/base/float_mode.h"
#include "runtime/base/metadata_arena.h"
#include "runtime/base/options.h"
#include "runtime/base/reservation.h"
#include "runtime/base/settings.h"
#include "runtime/base/signal_chain.h"
#include "runtime/threads/thread_list.h"

namespace jkiln {
namespace {

// So that a crash report can be made even when the native stack is what ran out.
constexpr size_t kSignalStackBytes = 128 * kKiB;
// An interpreted frame is larger than one of HotSpot's compiled frames, and a recursion that fits in its
// stack should fit in ours. Pages that are not touched cost nothing.
constexpr size_t kValueBytesPerStackByte = 2;
constexpr size_t kMinStackBytes = 128 * kKiB;
constexpr size_t kMaxStackBytes = 16 * kGiB;

// The initial-exec model, because the default one may allocate, which a signal handler must not.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): each OS thread has its own.
[[gnu::tls_model("initial-exec")]] thread_local Thread* currentThread = nullptr;

void tellObservers(void (ThreadObserver::*event)(Thread&), Thread& thread) {
  for (ThreadObserver* observer : the<ThreadList>().observers()) {
    (observer->*event)(thread);
  }
}

void reset(ThreadControl& control) {
  std::destroy_at(&control.thread);
  std::construct_at(&control.thread);
  control.thread.control = &control;
  control.thread.lockWord = control.id << status::kOwnerShift | status::kThinLock;
  control.parkPermit.tryTake();
  control.suspensions = 0;
  control.reportedException = nullptr;
  control.nextSampleBytes = 0;
  control.pinnedArrays.clear();
  control.pendingStop = nullptr;
  control.mappedFault.isPending = false;
  control.blocked = control.waited = {};
  control.osId = 0;
  control.startNanos = os::monotonicNanos();
}

void limitNativeStack(Thread& thread) {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t bytes = 0;
  JKILN_CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);

  const auto end = reinterpret_cast<uintptr_t>(lowest);
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  // A thread that we did not make, such as the launcher's under a small -Xss, may lack room for the reserve.
  const size_t room = here - end;
  const size_t usable = room - std::min(Thread::kReservedStackBytes, room / 2);
  thread.control->nativeStackStart = end + bytes;
  thread.control->nativeStackEnd = end;
  thread.setNativeStackLimit(here - std::min(usable, thread.control->stackBytes));
}

void* signalStack() {
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  return (stack.ss_flags & SS_DISABLE) != 0 ? nullptr : stack.ss_sp;
}

// Many libraries start their threads with all signals blocked, and a fault that is blocked ends the process.
void unblockFaults(ThreadControl& control) {
  sigset_t faults;
  sigemptyset(&faults);
  for (const int signal : kFaultSignals) {
    sigaddset(&faults, signal);
  }
  pthread_sigmask(SIG_UNBLOCK, &faults, &control.earlierSignalMask);
}

void bindToOsThread(Thread& thread) {
  unblockFaults(*thread.control);
  currentThread = &thread;
  thread.control->osId = gettid();
  limitNativeStack(thread);
  if (signalStack() == nullptr) {  // A program that embeds the VM may have its own.
    const stack_t stack{.ss_sp = thread.control->mapping.data(), .ss_size = kSignalStackBytes};
    sigaltstack(&stack, nullptr);
  }
  if (thread.control->work == ThreadWork::Java) tellObservers(&ThreadObserver::threadStarted, thread);
}

void unbindFromOsThread(Thread& thread) {
  currentThread = nullptr;
  if (signalStack() == thread.control->mapping.data()) {
    const stack_t none{.ss_flags = SS_DISABLE};
    sigaltstack(&none, nullptr);
  }
  pthread_sigmask(SIG_SETMASK, &thread.control->earlierSignalMask, nullptr);
}

void* runThread(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  const JavaFloatMode floatMode;
  bindToOsThread(thread);
  std::exchange(thread.control->body, nullptr)(thread);
  destroyThread(thread);
  return nullptr;
}

}  // namespace

Thread* Thread::current() { return currentThread; }

Thread* createThread(size_t stackBytes, ThreadWork work) {
  stackBytes = alignUp(std::clamp(stackBytes, kMinStackBytes, kMaxStackBytes), kLargestPageBytes);
  const size_t valueBytes = work == ThreadWork::Java ? stackBytes * kValueBytesPerStackByte : 0;
  const size_t bytes = kSignalStackBytes + valueBytes + Thread::kReservedValueSlots * sizeof(Slot);
  void* memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, bytes, MADV_NOHUGEPAGE);  // Most threads touch a few kilobytes.

  ThreadControl& control = the<ThreadList>().takeControl();
  reset(control);
  control.work = work;
  control.stackBytes = stackBytes;
  control.mapping = {static_cast<std::byte*>(memory), bytes};
  Thread& thread = control.thread;
  thread.valueStackBase = reinterpret_cast<Slot*>(&control.mapping[kSignalStackBytes]);
  thread.valueStackLimit = reinterpret_cast<Slot*>(&control.mapping[kSignalStackBytes + valueBytes]);
  tellObservers(&ThreadObserver::threadCreated, thread);
  the<ThreadList>().add(thread);
  return &thread;
}

Thread* attachThread() {
  Thread* thread = createThread(vmOptions().threads.stackBytes);
  if (thread != nullptr) bindToOsThread(*thread);
  return thread;
}

void destroyThread(Thread& thread) {
  {
    const JavaScope scope(thread);
    tellObservers(&ThreadObserver::threadEnding, thread);
  }
  if (currentThread == &thread) unbindFromOsThread(thread);
  const std::span<std::byte> mapping = thread.control->mapping;
  the<ThreadList>().remove(thread);
  munmap(mapping.data(), mapping.size());
}

bool launchThread(Thread& thread, std::string_view name, std::function<void(Thread&)> body) {
  thread.control->body = [name = std::string(name), body = std::move(body)](Thread& self) {
    setOsThreadName(name);
    body(self);
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, thread.control->stackBytes + 2 * Thread::kReservedStackBytes);
  pthread_t handle{};
  const int error = pthread_create(&handle, &attributes, runThread, &thread);
  pthread_attr_destroy(&attributes);
  return error == 0;
}

void setOsThreadName(std::string_view name) {
  constexpr size_t kLongestName = 15;
  pthread_setname_np(pthread_self(), std::string(name.substr(0, kLongestName)).c_str());
}

bool startVmThread(std::string_view name, size_t stackBytes, std::function<void(Thread&)> body) {
  std::optional<NativeScope> scope;
  if (currentThread != nullptr && currentThread->state == ThreadState::Java) scope.emplace(*currentThread);
  Thread* thread = createThread(stackBytes, ThreadWork::Vm);
  if (thread == nullptr) return false;
  if (launchThread(*thread, name, std::move(body))) return true;
  destroyThread(*thread);
  return false;
}

clockid_t ThreadControl::cpuClock(bool userOnly) const {
  // Linux's clock of one thread: the complement of its id, a bit for "thread", and two for the kind of time.
  constexpr uint32_t kPerThread = 4;
  constexpr uint32_t kUserTime = 1;
  constexpr uint32_t kScheduledTime = 2;
  const auto task = static_cast<uint32_t>(osId.load());
  return static_cast<clockid_t>(~task << 3 | kPerThread | (userOnly ? kUserTime : kScheduledTime));
}

int64_t ThreadControl::cpuNanos(bool userOnly) const {
  if (osId == 0) return 0;
  timespec time{};
  return clock_gettime(cpuClock(userOnly), &time) == 0 ? time.tv_sec * os::kNanosPerSecond + time.tv_nsec
                                                       : -1;
}

}  // namespace jkiln
