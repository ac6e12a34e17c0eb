#include "runtime/base/signal_chain.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdint>

namespace jkiln {
namespace {

// libjsig replaces sigaction. Once a signal has been set between its two brackets, it only records what
// others ask for that signal.
struct Interposer {
  void (*beginSetting)() = reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "JVM_begin_signal_setting"));
  void (*endSetting)() = reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "JVM_end_signal_setting"));
  struct sigaction* (*recordedAction)(int) =
      reinterpret_cast<struct sigaction* (*)(int)>(dlsym(RTLD_DEFAULT, "JVM_get_signal_action"));
};

const Interposer& interposer() {
  static const Interposer found;
  return found;
}

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): signals belong to the process.
std::array<struct sigaction, NSIG> earlierActions;

struct sigaction& programsActionFor(int signal) {
  struct sigaction* recorded =
      interposer().recordedAction != nullptr ? interposer().recordedAction(signal) : nullptr;
  return recorded != nullptr ? *recorded : earlierActions[signal];
}

}  // namespace

SignalClaims::SignalClaims() {
  if (interposer().beginSetting != nullptr) interposer().beginSetting();
}

SignalClaims::~SignalClaims() {
  if (interposer().endSetting != nullptr) interposer().endSetting();
}

void SignalClaims::claim(int signal, SignalHandler handler) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(signal, &action, &earlierActions[signal]);
}

bool forwardSignal(int signal, siginfo_t* info, void* context) {
  struct sigaction& installed = programsActionFor(signal);
  const struct sigaction action = installed;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return false;
  if ((action.sa_flags & SA_RESETHAND) != 0) installed.sa_handler = SIG_DFL;

  // The mask that the kernel would have given it.
  sigset_t mask;
  sigorset(&mask, &static_cast<ucontext_t*>(context)->uc_sigmask, &action.sa_mask);
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&mask, signal);
  sigset_t ours;
  pthread_sigmask(SIG_SETMASK, &mask, &ours);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
  pthread_sigmask(SIG_SETMASK, &ours, nullptr);
  return true;
}

void dieOfSignal(int signal) {
  // Past libjsig, which would only record the change. Zeros are the default action, on every CPU.
  const std::array<uint64_t, 4> kernelAction{};
  syscall(SYS_rt_sigaction, signal, kernelAction.data(), nullptr, sizeof(uint64_t));
  raise(signal);
}

}  // namespace jkiln
