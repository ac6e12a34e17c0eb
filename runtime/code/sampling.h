#pragma once

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

#include "runtime/code/sample_log.h"
#include "runtime/threads/thread_list.h"

// Where the program's processor time goes. Each thread has a timer on its own processor time, so one that
// waits costs nothing. The signal handler only notes where the thread was; the thread reports that to the
// compiler and the event log at its next poll.
namespace jkiln {

class SignalClaims;
class StoppedWorld;

class Sampler final : public Part<Sampler>, ThreadObserver {
 public:
  explicit Sampler(ThreadList& threads) { threads.addObserver(*this); }

  // Before the first thread starts. No thread is sampled yet.
  void prepare(SignalClaims& claims);
  // For the threads that start from now on.
  void enable() { isEnabled_ = true; }
  // For those that run too.
  void enable(const StoppedWorld& world);
  bool usesSignal(int signal) const;

  SampleLog log;

 private:
  void threadStarted(Thread& thread) override;
  void threadEnding(Thread& thread) override;

  static void onTimer(int signal, siginfo_t* info, void* context);
  Sample locate(const Thread& thread, const void* context) const;
  void startTimer(ThreadControl& control);

  std::atomic<bool> isEnabled_ = false;
  std::span<const uint8_t> interpreterCode_;
};

// It may wait for a compilation.
void reportSample(Thread& thread);

// Before code or classes are freed: pending samples forget theirs.
void detachSamples(const StoppedWorld& world);

}  // namespace jkiln
