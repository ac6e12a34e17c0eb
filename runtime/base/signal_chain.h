#pragma once

#include <array>
#include <csignal>

// Sharing signals with a program's own native code, in the two ways that the JDK documents: its handler is in
// place before the VM starts, or comes later under libjsig.
namespace jkiln {

inline constexpr std::array kFaultSignals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};

using SignalHandler = void (*)(int signal, siginfo_t* info, void* context);

// All the VM's handlers are installed while one of these lives. libjsig allows only one in a process.
class SignalClaims {
 public:
  SignalClaims();
  SignalClaims(const SignalClaims&) = delete;
  SignalClaims& operator=(const SignalClaims&) = delete;
  ~SignalClaims();

  // The handler runs on the thread's signal stack.
  void claim(int signal, SignalHandler handler);
};

// From a handler of the VM's, for a signal that is not the VM's. False if the program has no handler of its
// own.
bool forwardSignal(int signal, siginfo_t* info, void* context);

// From one too: ends the process as the signal does by default.
void dieOfSignal(int signal);

}  // namespace jkiln
