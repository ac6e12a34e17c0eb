#include "runtime/code/sampling.h"

#include <csignal>

#include "runtime/base/event_log.h"
#include "runtime/base/signal_chain.h"
#include "runtime/base/signal_context.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/frames.h"
#include "runtime/code/tiers.h"
#include "runtime/code/witness.h"
#include "runtime/threads/stopping.h"

namespace jkiln {
namespace {

using Place = Sample::Place;

// Native profilers take SIGPROF. Debuggers pass this one on in silence too.
constexpr int kSignal = SIGVTALRM;
// Linux checks such timers at its tick, which may be longer, and then says how many periods have passed.
constexpr uint32_t kPeriodMicros = 2000;

// A frame learns its place only at a call, so that is the second choice.
Sample locateInInterpreter(const Frame& frame, const void* context) {
  const uintptr_t index =
      (cpu::firstHandlerArgument(context) - reinterpret_cast<uintptr_t>(frame.body->cells())) / sizeof(Cell);
  return {.place = Place::Interpreter,
          .method = frame.method(),
          .offset = index < frame.body->code.size() ? static_cast<uint32_t>(index) : frame.bci(),
          .olderFrame = frame.caller,
          .olderBci = frame.caller != nullptr ? frame.caller->bci() : 0};
}

}  // namespace

Sample Sampler::locate(const Thread& thread, const void* context) const {
  const auto* address = reinterpret_cast<const uint8_t*>(cpu::programCounter(context));
  if (CompiledMethod* code = findCode(address)) {
    const uintptr_t frame = cpu::framePointer(context);
    const bool isOnStack = frame > thread.control->nativeStackEnd &&
                           frame + sizeof(FrameRecord) <= thread.control->nativeStackStart;
    return {.place = Place::Compiled,
            .method = code->method,
            .code = code,
            .offset = static_cast<uint32_t>(address - code->code.data()),
            .framePointer = frame,
            .returnAddress = isOnStack ? reinterpret_cast<const FrameRecord*>(frame)->returnAddress : nullptr,
            .olderFrame = thread.topFrame};
  }
  // Elsewhere the newest frame may be half made.
  if (address >= interpreterCode_.data() && address < interpreterCode_.data() + interpreterCode_.size()) {
    if (thread.topFrame != nullptr) return locateInInterpreter(*thread.topFrame, context);
  } else if (thread.state == ThreadState::Native) {
    if (Method* method = runningNativeOf(thread)) return {Place::Native, method};
  }
  return {};
}

void Sampler::onTimer(int signal, siginfo_t* info, void* context) {
  if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &the<Sampler>()) {
    forwardSignal(signal, info, context);
    return;
  }
  Thread* thread = Thread::current();
  if (thread == nullptr) return;
  SamplingState& state = thread->control->sampling;
  // A thread that has not polled since the last sample is still in the same long call.
  if (state.pendingMicros.fetch_add((1 + info->si_overrun) * kPeriodMicros) == 0) {
    state.pending = the<Sampler>().locate(*thread, context);
  }
  thread->control->requestAttention();
}

void Sampler::prepare(SignalClaims& claims) {
  interpreterCode_ = tiers().interpreter->handlerCode();
  claims.claim(kSignal, onTimer);
}

void Sampler::enable(const StoppedWorld& world) {
  if (isEnabled_.exchange(true)) return;
  for (const Thread* thread : world.threads()) {
    if (thread->object != nullptr && thread->control->osId != 0) startTimer(*thread->control);
  }
}

bool Sampler::usesSignal(int signal) const { return isEnabled_ && signal == kSignal; }

void Sampler::threadStarted(Thread& thread) {
  if (!isEnabled_) return;
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, kSignal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  startTimer(*thread.control);
}

// A thread that can have no timer is not sampled. Its methods are still compiled by their counts.
void Sampler::startTimer(ThreadControl& control) {
  SamplingState& state = control.sampling;
  if (state.hasTimer.exchange(true)) return;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSignal;
  event.sigev_value.sival_ptr = this;  // Tells our timers from the program's.
  event._sigev_un._tid = control.osId;
  if (timer_create(control.cpuClock(), &event, &state.timer) != 0) {
    state.hasTimer = false;
    return;
  }
  constexpr timespec kPeriod{.tv_nsec = kPeriodMicros * 1000L};
  constexpr itimerspec kSchedule{.it_interval = kPeriod, .it_value = kPeriod};
  timer_settime(state.timer, 0, &kSchedule, nullptr);
}

void Sampler::threadEnding(Thread& thread) {
  SamplingState& state = thread.control->sampling;
  if (state.hasTimer.exchange(false)) timer_delete(state.timer);
  state.pendingMicros = 0;
}

void reportSample(Thread& thread) {
  SamplingState& state = thread.control->sampling;
  if (state.pendingMicros == 0) return;
  Sample sample = state.pending;
  sample.micros = state.pendingMicros.exchange(0);
  if (Event::enabled(EventKind::Sampled)) the<Sampler>().log.add(thread, sample);
  tellWitnesses(Topic::Samples, &Witness::sampled, thread, sample);
  if (tiers().compiler != nullptr) tiers().compiler->reportSample(thread, sample);
}

// A thread in native code may be sampled meanwhile, but in a method that it is running, which stays.
void detachSamples(const StoppedWorld& world) {
  for (const Thread* thread : world.threads()) {
    Sample& sample = thread->control->sampling.pending;
    const bool isRunning = runningNativeOf(*thread) == sample.method;
    if (sample.place != Place::Native || !isRunning) sample = {};
  }
}

}  // namespace jkiln
