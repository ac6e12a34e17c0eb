#include "runtime/services/signals/signals.h"

#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/base/signal_chain.h"
#include "runtime/base/warning.h"
#include "runtime/code/hooks.h"
#include "runtime/code/null_faults.h"
#include "runtime/code/sampling.h"
#include "runtime/core/concurrency/java_threads.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/mapped_faults.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/services/commands/attach_listener.h"
#include "runtime/services/commands/command.h"
#include "runtime/services/jni/jni_support.h"
#include "runtime/services/management/management.h"
#include "runtime/services/management/thread_dump.h"
#include "runtime/services/signals/crash_report.h"

namespace jkiln {
namespace {

constexpr std::array kShutdownSignals = {SIGHUP, SIGINT, SIGTERM};

// What jdk.internal.misc.Signal passes and expects in place of a handler's address.
constexpr intptr_t kJavaHandler = 2;
constexpr intptr_t kRefused = -1;

constinit const KnownMethod dispatchMethod("jdk/internal/misc/Signal", "dispatch", "(I)V");

bool handlesShutdownSignals() { return vmOptions().threads.handleSignals; }

bool isAmong(int signal, std::span<const int> signals) {
  return std::ranges::find(signals, signal) != signals.end();
}

bool isOfShutdown(int signal) { return isAmong(signal, kShutdownSignals); }

bool isExpectedFault(int signal, const siginfo_t& info, void* context) {
  if (info.si_code <= 0) return false;  // It was sent.
  if (signal == SIGSEGV) return handleNullFault(context);
  return (signal == SIGBUS && handleMappedFault(info.si_addr, context)) ||
         (signal == SIGTRAP && finishMappedFault(context));
}

// Any other fault is fatal, even in a compilation: it may be the last of many wild writes.
void onFault(int signal, siginfo_t* info, void* context) {
  if (isExpectedFault(signal, *info, context)) return;
  // After an abort there is no going on, so the report comes first.
  const bool isAbortOfJavaThread =
      signal == SIGABRT && info->si_code == SI_TKILL && Thread::current() != nullptr;
  if (!isAbortOfJavaThread && forwardSignal(signal, info, context)) return;
  reportCrash(*info, vmOptions().crash);
  forwardSignal(signal, info, context);
  dieOfSignal(signal);
}

void onJavaSignal(int signal) {
  const int savedErrno = errno;
  ++the<PendingSignals>().counts[signal];
  sem_post(&the<PendingSignals>().total);
  errno = savedErrno;
}

void unblock(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

// Returns the handler that it replaced, or SIG_ERR.
sighandler_t install(int signal, sighandler_t handler) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  struct sigaction earlier{};
  return sigaction(signal, &action, &earlier) == 0 ? earlier.sa_handler : SIG_ERR;
}

sighandler_t handlerOf(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

int takeSignal(Thread& thread) {
  const NativeScope scope(thread);
  TEMP_FAILURE_RETRY(sem_wait(&the<PendingSignals>().total));
  auto* pending = std::ranges::find_if(the<PendingSignals>().counts,
                                       [](const std::atomic<int>& count) { return count > 0; });
  --*pending;
  return static_cast<int>(pending - the<PendingSignals>().counts.begin());
}

Throws<> answerQuit(Thread& thread) {
  if (TRY(listenIfToolIsWaiting(thread))) return {};
  const ManagedOptions options = the<Management>().flags.current();
  std::string dump = describeAllThreads(thread, {.listsSynchronizers = options.printsConcurrentLocks});
  if (options.printsClassHistogram) dump += TRY(runCommand(thread, "GC.class_histogram"));
  {
    const NativeScope scope(thread);
    os::writeAll(STDOUT_FILENO, dump);
  }
  if (Hooks* hooks = hooksFor(Hook::Process)) hooks->dumpRequested(thread);
  return {};
}

Throws<> dispatchSignals(Thread& thread) {
  while (true) {
    const int signal = takeSignal(thread);
    if (signal == SIGQUIT ? answerQuit(thread).threw() : call(thread, dispatchMethod, signal).threw()) {
      warn("the handler of signal {} did not run: {}", signal, describeThrowable(takeException(thread)));
    }
  }
}

}  // namespace

void handleFaults(SignalClaims& claims) {
  for (const int signal : kFaultSignals) {
    claims.claim(signal, onFault);
  }
}

void answerSignalsOfUsers() {
  if (handlesShutdownSignals()) {
    install(SIGQUIT, onJavaSignal);
    unblock(SIGQUIT);
    std::ranges::for_each(kShutdownSignals, unblock);
  }
}

Throws<> startSignalDispatcher(Thread& thread) {
  return startSystemThread(thread, "Signal Dispatcher", dispatchSignals);
}

// `name` is without its "SIG".
JKILN_EXPORT jint JVM_FindSignal(const char* name) {
  for (int signal = 1; signal < NSIG; ++signal) {
    const char* abbreviation = sigabbrev_np(signal);
    if (abbreviation != nullptr && std::strcmp(name, abbreviation) == 0) return signal;
  }
  return -1;
}

JKILN_EXPORT void* JVM_RegisterSignal(jint signal, void* handler) {
  const bool isReserved = signal == SIGQUIT || the<Sampler>().usesSignal(signal) ||
                          (isAmong(signal, kFaultSignals) && signal != SIGABRT && signal != SIGTRAP);
  if (isReserved || (isOfShutdown(signal) && !handlesShutdownSignals()))
    return reinterpret_cast<void*>(kRefused);
  // As under nohup: whoever started the process wants it to live through this signal.
  if (isOfShutdown(signal) && handlerOf(signal) == SIG_IGN) return reinterpret_cast<void*>(SIG_IGN);

  const bool isJava = reinterpret_cast<intptr_t>(handler) == kJavaHandler;
  const sighandler_t earlier =
      install(signal, isJava ? onJavaSignal : reinterpret_cast<sighandler_t>(handler));
  return earlier == onJavaSignal ? reinterpret_cast<void*>(kJavaHandler) : reinterpret_cast<void*>(earlier);
}

JKILN_EXPORT jboolean JVM_RaiseSignal(jint signal) {
  if ((signal == SIGQUIT || isOfShutdown(signal)) && !handlesShutdownSignals()) return JNI_FALSE;
  if (isOfShutdown(signal) && handlerOf(signal) == SIG_IGN) return JNI_FALSE;
  return raise(signal) == 0 ? JNI_TRUE : JNI_FALSE;
}

}  // namespace jkiln
