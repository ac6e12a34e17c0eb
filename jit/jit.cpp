#include "jit/jit.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>
#include <unordered_map>

#include <fmt/core.h>

#include "jit/driver/back_ends.h"
#include "jit/driver/compilation.h"
#include "jit/driver/method_record.h"
#include "jit/policy/policies.h"
#include "runtime/execution/deoptimization.h"
#include "runtime/execution/sampling.h"
#include "runtime/support/event_log.h"
#include "runtime/support/os.h"
#include "runtime/threads/threads.h"

namespace jkiln::jit {
namespace {

constexpr uint32_t kNever = UINT32_MAX;
// LLVM recurses over long chains of instructions, and the builder over inlined calls.
constexpr size_t kCompilerStackBytes = 64 * kMiB;

uint32_t limitAfter(uint32_t count, uint32_t step) { return count + std::min(step, kNever - count); }

double millisOf(int64_t nanos) { return static_cast<double>(nanos) / os::kNanosPerMillisecond; }

// Behind the quick tier nothing is urgent. Where processors are short, the calling thread gets about a third
// as much of one as a thread of the program. On Linux each thread has a priority of its own.
void yieldToOtherThreads() {
  constexpr int kNiceness = 5;
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);
}

// An activation leaves code that has been surpassed by way of the interpreter, which enters the better code
// at the next turn of a loop.
void leaveCode(Thread& thread, const CompiledMethod* code) {
  constexpr int kMostFrames = 8;
  PhysicalFrames frames(thread);
  for (int depth = 0; depth < kMostFrames && !frames.done(); ++depth, frames.next()) {
    if (frames.isCompiled() && frames.compiled().code == code) return divert(thread, frames.compiled());
  }
}

// Puts the reports of running code to the scheduler, and its requests to the compiler threads.
class Jit final : public Compiler {
 public:
  Jit(const CompilerOptions& options, const Resources& resources, std::unique_ptr<Policy> policy,
      std::unique_ptr<CodeCache> cache)
      : options_(options),
        policy_(std::move(policy)),
        leastCounts_(policy_->leastCounts()),
        installer_(std::move(cache), options),
        scheduler_(*policy_, resources, Event::enabled(EventKind::Decided) ? logVerdict : nullptr) {}

  uint32_t reportCalls(Thread& thread, Method* method) override {
    const uint32_t calls = countersOf(method).calls;
    if (calls < leastCounts_.calls) return leastCounts_.calls;
    if (state_ == State::Booting) return limitAfter(calls, leastCounts_.calls);
    if (!isEligible(*method)) return kNever;
    const auto ask = [&](MethodRecord& record) { return scheduler_.onCall(record, callersWait()); };
    return limitAfter(calls, consult(thread, method, ask).calls);
  }

  uint32_t reportLoops(Thread& thread, Method* method, uint32_t headerBci) override {
    const uint32_t loops = countersOf(method).loops;
    if (loops < leastCounts_.loops) return leastCounts_.loops;
    if (state_ == State::Booting) return limitAfter(loops, leastCounts_.loops);
    if (!isEligible(*method)) return kNever;
    const auto ask = [&](MethodRecord& record) {
      return scheduler_.onLoop(record, headerBci, callersWait());
    };
    const uint32_t step = consult(thread, method, ask).loops;

    const PhysicalFrames newest(thread);
    const CompiledMethod* loopCode = findOsrCode(method, headerBci);
    if (newest.isCompiled() && loopCode != nullptr && loopCode->level > newest.compiled().code->level) {
      divert(thread, newest.compiled());
    }
    return limitAfter(loops, step);
  }

  void reportSample(Thread& thread, const Sample& sample) override {
    const double millis = sample.micros / 1000.0;
    {
      const auto lock = lockScheduler();
      scheduler_.onProcessorTime(millis);
    }
    CompiledMethod* code = sample.code;
    if (code != nullptr && code->isRetired) {
      // The first samples may be of an activation that was about to end.
      constexpr uint32_t kSamplesBeforeLeaving = 2;
      if (++code->samplesSinceRetired >= kSamplesBeforeLeaving) leaveCode(thread, code);
      return;
    }
    if (sample.method == nullptr || !isEligible(*sample.method)) return;
    if (code != nullptr) awaken(*code);
    const uint32_t osrBci = code != nullptr ? code->osrBci : kWholeMethod;
    const Level level = code != nullptr ? code->level : Level::Interpreter;
    consult(thread, sample.method, [&](MethodRecord& record) {
      return scheduler_.onSample(record, osrBci, level, millis, !options_.background);
    });
  }

  void codeRetired(const CompiledMethod& code, Retirement cause) override {
    installer_.noteRetired(code);
    const auto lock = lockScheduler();
    if (cause == Retirement::Replaced) return;
    scheduler_.onCodeLost(recordOf(code.method), code.osrBci, cause == Retirement::Failed);
  }

  void release(CompiledMethod* code) override { installer_.release(code); }

  // A method that is still hot asks again.
  void releaseClasses() override {
    const auto isCollectable = [](const MethodHistory& history) {
      return static_cast<const MethodRecord&>(history).method()->holder->isCollectable;
    };
    const auto lock = lockScheduler();
    scheduler_.dropRequests(isCollectable, "unloading");
  }

  void start(Thread& /*thread*/) override { state_ = State::Running; }

  void stop() override {
    const std::scoped_lock lock(mutex_);
    state_ = State::Stopped;
    finished_.notify_all();
  }

  int64_t compileNanos() const override { return compileNanos_; }

 private:
  enum class State : uint8_t { Booting, Running, Stopped };

  // The threads of one lane. They start as they are needed.
  struct Crew {
    std::condition_variable queued;
    unsigned started = 0;
    unsigned idle = 0;
  };

  bool isEligible(const Method& method) const {
    if (state_ != State::Running || method.kind != MethodKind::Bytecode) return false;
    if (options_.excluded.matches(method.holder->name, method.name())) return false;
    return options_.only.empty() || options_.only.matches(method.holder->name, method.name());
  }

  bool callersWait() const { return !options_.background || options_.mode == ExecutionMode::CompileOnly; }

  std::unique_lock<std::mutex> lockScheduler() {
    std::unique_lock lock(mutex_);
    scheduler_.setTime(millisOf(os::monotonicNanos()));
    return lock;
  }

  // What the table holds for a method that is new to us was left by an unloaded one at the same address.
  MethodRecord& recordOf(Method* method) {
    if (method->profile.compilerState.exchange(1, std::memory_order_relaxed) == 0) records_.erase(method);
    return records_.try_emplace(method, method).first->second;
  }

  // Returns when to ask again.
  template <typename Ask>
  Counters consult(Thread& thread, Method* method, Ask ask) {
    stressEviction();
    auto lock = lockScheduler();
    MethodRecord& record = recordOf(method);
    const Scheduler::Outcome outcome = ask(record);
    if (!outcome.request) return outcome.askAgainAfter;

    const Lane lane = laneOf(outcome.request->level);
    Crew& crew = crews_[std::to_underlying(lane)];
    const bool needsThread = crew.idle == 0 && crew.started < (lane == Lane::Llvm ? options_.threadCount : 1);
    if (needsThread) ++crew.started;
    lock.unlock();

    needsThread ? startThread(lane) : crew.queued.notify_one();
    if (outcome.request->isAwaited) {
      const NativeScope scope(thread);
      std::unique_lock waiting(mutex_);
      finished_.wait(waiting,
                     [&] { return !record.isPending(outcome.request->osrBci) || state_ == State::Stopped; });
    }
    return outcome.askAgainAfter;
  }

  void stressEviction() {
    const StressOptions& stress = options_.stressEvict;
    if (stress.enabled() && (++reports_ + stress.seed) % stress.period == 0) installer_.evict(1, "stress");
  }

  void startThread(Lane lane) {
    const auto body = [this, lane](Thread& thread) { serve(thread, lane); };
    if (!startVmThread(lane == Lane::Llvm ? "jkiln llvm" : "jkiln quick", kCompilerStackBytes, body)) {
      giveUp(lane, "cannot start a compiler thread");
    }
  }

  void giveUp(Lane lane, std::string_view cause) {
    fmt::print(stderr, "jkiln: warning: {}; the {} tier will compile nothing more\n", cause,
               tierOf(lane == Lane::Llvm ? Level::Llvm : Level::Quick));
    const auto lock = lockScheduler();
    scheduler_.turnOff(lane);
    finished_.notify_all();
  }

  void serve(Thread& thread, Lane lane) {
    if (lane == Lane::Llvm && options_.quickTier && !callersWait()) yieldToOtherThreads();
    const auto backEnd = createBackEnd(lane, options_);
    if (!backEnd) return giveUp(lane, backEnd.error());
    while (true) {
      const Request request = takeRequest(lane);
      const int64_t startNanos = os::monotonicNanos();
      const int64_t startProcessorNanos = os::threadProcessorNanos();
      const auto outcome = compile(thread,
                                   {.method = static_cast<MethodRecord*>(request.method)->method(),
                                    .osrBci = request.osrBci,
                                    .level = request.level,
                                    .reason = request.reason,
                                    .waitedMillis = millisOf(startNanos) - request.queuedAtMillis},
                                   options_, **backEnd, installer_);
      compileNanos_ += os::monotonicNanos() - startNanos;
      finish(request, outcome, millisOf(os::threadProcessorNanos() - startProcessorNanos));
    }
  }

  Request takeRequest(Lane lane) {
    Crew& crew = crews_[std::to_underlying(lane)];
    std::unique_lock lock(mutex_);
    while (true) {
      ++crew.idle;
      crew.queued.wait(lock, [&] { return scheduler_.queueLength(lane) != 0 && state_ == State::Running; });
      --crew.idle;
      scheduler_.setTime(millisOf(os::monotonicNanos()));
      if (const std::optional<Request> request = scheduler_.take(lane)) return *request;
    }
  }

  void finish(const Request& request, const std::expected<void, Failure>& outcome, double millis) {
    const auto lock = lockScheduler();
    if (outcome) {
      // A second call shows that the method deserves code of its own.
      Method* method = static_cast<MethodRecord*>(request.method)->method();
      if (request.osrBci != kWholeMethod) method->profile.callLimit = 0;
      scheduler_.onCompiled(request, millis);
    } else if (outcome.error().isFinal) {
      scheduler_.onRefused(request);
    } else {
      scheduler_.onMissed(request);
    }
    finished_.notify_all();
  }

  const CompilerOptions& options_;
  const std::unique_ptr<Policy> policy_;
  const Counters leastCounts_;
  Installer installer_;
  std::atomic<State> state_ = State::Booting;
  std::atomic<int64_t> compileNanos_ = 0;
  std::atomic<uint64_t> reports_ = 0;

  // Never held while a thread changes its state, for a stopped world takes it.
  std::mutex mutex_;
  Scheduler scheduler_;
  std::unordered_map<const Method*, MethodRecord> records_;
  std::array<Crew, kLaneCount> crews_;
  std::condition_variable finished_;
};

}  // namespace

std::expected<Compiler*, std::string> createCompiler(const CompilerOptions& options, unsigned processors) {
  const std::string_view byDefault = options.mode == ExecutionMode::CompileOnly ? "eager" : kDefaultPolicy;
  const std::string_view policyText = options.policy.empty() ? byDefault : options.policy;
  auto policy = createPolicy(policyText);
  if (!policy) return std::unexpected("-XX:Policy: " + policy.error());

  const bool compiles = options.mode != ExecutionMode::InterpretOnly;
  const Resources resources{.hasQuick = compiles && options.quickTier && hasQuickBackEnd(),
                            .hasLlvm = compiles && options.llvmTier,
                            .processors = processors,
                            .llvmThreads = options.threadCount};
  Event(EventKind::Configured)
      .add("policy", compiles ? policyText : "")
      .add("quick", resources.hasQuick)
      .add("llvm", resources.hasLlvm)
      .add("processors", processors)
      .add("llvmThreads", options.threadCount)
      .add("cacheBytes", options.codeCacheBytes)
      .emit();
  if (!compiles) return nullptr;
  if (!resources.hasQuick && !resources.hasLlvm) {
    return std::unexpected("-XX:Tiers must include llvm: there is no quick tier for this processor");
  }
  auto cache = CodeCache::create(options.codeCacheBytes);
  if (!cache) return std::unexpected(cache.error());
  return new Jit(options, resources, std::move(*policy), std::move(*cache));
}

}  // namespace jkiln::jit
