#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>

// Where the program's processor time goes. Each thread has a timer on its own processor time, so one that
// waits costs nothing. The signal handler only notes where the thread was; the thread reports that to the
// compiler and the event log at its next poll.
namespace jkiln {

class SignalClaims;
class StoppedWorld;
class Thread;
struct CompiledMethod;
struct Method;

struct Sample {
  enum class Place : uint8_t { Interpreter, Compiled, Native, Runtime };

  Place place = Place::Runtime;
  Method* method = nullptr;        // Null in the runtime.
  CompiledMethod* code = nullptr;  // For Place::Compiled.
  uint32_t micros = 0;             // The time that it stands for.
};

// Of one thread.
struct SamplingState {
  timer_t timer{};
  bool hasTimer = false;
  Sample pending;
  std::atomic<uint32_t> pendingMicros = 0;  // While it is zero, the signal handler may write `pending`.
};

// Once, before the first thread starts. Without it no thread is sampled.
void enableSampling(SignalClaims& claims);
bool isSamplingSignal(int signal);

// On the thread itself.
void startSampling(Thread& thread);
void stopSampling(Thread& thread);
// It may wait for a compilation.
void reportSample(Thread& thread);

// Before code or classes are freed: pending samples forget theirs.
void detachSamples(const StoppedWorld& world);

}  // namespace jkiln
