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
#include "jit/store/code_store.h"
#include "runtime/execution/deoptimization.h"
#include "runtime/execution/sampling.h"
#include "runtime/loading/class_space.h"
#include "runtime/support/event_log.h"
#include "runtime/support/os.h"
#include "runtime/support/warning.h"
#include "runtime/threads/threads.h"

namespace jkiln::jit {
namespace {

constexpr uint32_t kNever = UINT32_MAX;
// LLVM recurses over long chains of instructions, and the builder over inlined calls.
constexpr size_t kCompilerStackBytes = 16 * kMiB;

// The bits of MethodProfile::compilerState.
constexpr uint8_t kHasRecord = 1;
constexpr uint8_t kIsKnownToStore = 2;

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

template <typename Visit>
void forEachMethod(const StoppedWorld& /*world*/, Visit visit) {
  for (const ClassSpace* space = ClassSpace::first(); space != nullptr; space = space->next()) {
    for (const Class* klass = space->firstClass(); klass != nullptr; klass = klass->nextInSpace) {
      std::ranges::for_each(klass->methods, visit);
    }
  }
}

// Puts the reports of running code to the scheduler, and its requests to the compiler threads.
class Jit final : public Compiler {
 public:
  Jit(const Options& options, const Resources& resources, std::unique_ptr<Policy> policy,
      std::unique_ptr<CodeCache> cache)
      : options_(options.compiler),
        policy_(std::move(policy)),
        leastCounts_(policy_->leastCounts()),
        installer_(std::move(cache), options_),
        scheduler_(*policy_, resources, Event::enabled(EventKind::Decided) ? logVerdict : nullptr) {
    if (options_.store.isOn) store_.emplace(options, installer_, std::bind_front(&Jit::inherit, this));
    if (options_.finishesAtExit) scheduler_.keepColdRequests();
  }

  uint32_t reportCalls(Thread& thread, Method* method) override {
    const uint32_t calls = countersOf(method).calls;
    const uint32_t storeLimit = tellStore(method, calls, CodeStore::kWarmCalls);
    if (calls < leastCounts_.calls) return std::min(leastCounts_.calls, storeLimit);
    if (state_ == State::Booting) return limitAfter(calls, leastCounts_.calls);
    if (!isEligible(*method)) return kNever;
    const auto ask = [&](MethodRecord& record) { return scheduler_.onCall(record, callersWait()); };
    return limitAfter(calls, consult(thread, method, ask).calls);
  }

  uint32_t reportLoops(Thread& thread, Method* method, uint32_t headerBci) override {
    const uint32_t loops = countersOf(method).loops;
    const uint32_t storeLimit = tellStore(method, loops, CodeStore::kWarmLoops);
    if (loops < leastCounts_.loops) return std::min(leastCounts_.loops, storeLimit);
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
    if (store_) store_->restorer().codeRetired(code, cause);
    // The store may have what came next. Evicted code must earn its place again.
    if (cause == Retirement::Failed) code.method->profile.compilerState &= ~kIsKnownToStore;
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

  void start(Thread& /*thread*/) override {
    state_ = State::Running;
    if (store_) store_->start();
  }

  void stop(Thread& thread) override {
    const NativeScope scope(thread);
    {
      std::unique_lock lock(mutex_);
      if (state_ != State::Running) return;
      state_ = State::Finishing;
      if (options_.finishesAtExit) finished_.wait(lock, [&] { return isIdle(); });
      state_ = State::Stopped;
      finished_.notify_all();
    }
    if (!store_) return;
    saveUnfinishedWork(thread);
    store_->stop(thread);
  }

  int64_t compileNanos() const override { return compileNanos_; }

 private:
  enum class State : uint8_t { Booting, Running, Finishing, Stopped };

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

  // Returns the count at which to come again.
  uint32_t tellStore(Method* method, uint32_t count, uint32_t warmCount) {
    // Where callers wait, so that runs repeat, stored code comes only in place of a compilation.
    if (!store_ || callersWait()) return kNever;
    if (count < warmCount || state_ == State::Booting) return count + warmCount - count % warmCount;
    if (isEligible(*method) &&
        (method->profile.compilerState.fetch_or(kIsKnownToStore) & kIsKnownToStore) == 0)
      store_->notice(method);
    return kNever;
  }

  void inherit(Method* method, const SavedProfile& past, bool withCredits) {
    const auto lock = lockScheduler();
    recordOf(method).inherit({past.calls, past.loops}, withCredits ? past.credits : std::vector<Credit>());
  }

  // The counts and the time of methods that are on their way to better code, the queued ones among them.
  void saveUnfinishedWork(Thread& thread) {
    struct Unfinished {
      const Method* method;
      Global mirror;
      std::vector<Credit> credits;
      bool isCounting;
    };
    std::vector<Unfinished> all;
    {
      const JavaScope scope(thread);
      const StoppedWorld world(thread);
      const auto lock = lockScheduler();
      forEachMethod(world, [&](Method& method) {
        if ((method.profile.compilerState & kHasRecord) == 0) return;
        const MethodRecord& record = recordOf(&method);
        const Counters counts = record.counters();
        const bool isWarm = counts.calls >= leastCounts_.calls || counts.loops >= leastCounts_.loops;
        all.push_back({&method, Global(method.holder->mirror), record.credits(),
                       isWarm && keepsCounts(record.codeAt(kWholeMethod).level)});
      });
    }
    Repository& repository = store_->repository();
    repository.flush(thread);
    for (const auto& [method, mirror, credits, isCounting] : all) {
      const SavedProfile* earlier = repository.profileOf(*method);
      if (isCounting || credits != (earlier != nullptr ? earlier->credits : std::vector<Credit>()))
        repository.saveProfile(thread, *method, &credits);
    }
  }

  bool isIdle() const {
    return busyThreads_ == 0 && scheduler_.queueLength(Lane::Quick) + scheduler_.queueLength(Lane::Llvm) == 0;
  }

  bool callersWait() const { return !options_.background || options_.mode == ExecutionMode::CompileOnly; }

  std::unique_lock<std::mutex> lockScheduler() {
    std::unique_lock lock(mutex_);
    scheduler_.setTime(millisOf(os::monotonicNanos()));
    return lock;
  }

  // What the table holds for a method that is new to us was left by an unloaded one at the same address.
  MethodRecord& recordOf(Method* method) {
    if ((method->profile.compilerState.fetch_or(kHasRecord) & kHasRecord) == 0) records_.erase(method);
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
    warn("{}; the {} tier will compile nothing more", cause,
         tierOf(lane == Lane::Llvm ? Level::Llvm : Level::Quick));
    const auto lock = lockScheduler();
    scheduler_.turnOff(lane);
    finished_.notify_all();
  }

  void serve(Thread& thread, Lane lane) {
    if (lane == Lane::Llvm && options_.quickTier && !callersWait()) yieldToOtherThreads();
    std::unique_ptr<BackEnd> backEnd;
    while (true) {
      const Request request = takeRequest(lane);
      const CompileRequest order{.method = static_cast<MethodRecord*>(request.method)->method(),
                                 .osrBci = request.osrBci,
                                 .level = request.level,
                                 .reason = request.reason,
                                 .waitedMillis = millisOf(os::monotonicNanos()) - request.queuedAtMillis};
      if (store_ && store_->satisfy(thread, order)) {
        finish([&] { scheduler_.onSatisfied(request); });
        continue;
      }
      // Not before, so that a run that finds all its code in the store does not load LLVM.
      if (backEnd == nullptr) {
        auto created = createBackEnd(lane, options_);
        if (!created) {
          giveUp(lane, created.error());
          return finish([&] { scheduler_.onRefused(request); });
        }
        backEnd = std::move(*created);
      }
      const int64_t startNanos = os::monotonicNanos();
      const int64_t startProcessorNanos = os::threadProcessorNanos();
      const auto outcome =
          compile(thread, order, {options_, *backEnd, installer_, store_ ? &*store_ : nullptr});
      compileNanos_ += os::monotonicNanos() - startNanos;
      const double millis = millisOf(os::threadProcessorNanos() - startProcessorNanos);
      finish([&] { reportOutcome(request, outcome, millis); });
    }
  }

  Request takeRequest(Lane lane) {
    Crew& crew = crews_[std::to_underlying(lane)];
    std::unique_lock lock(mutex_);
    while (true) {
      ++crew.idle;
      crew.queued.wait(lock, [&] { return scheduler_.queueLength(lane) != 0 && state_ != State::Stopped; });
      --crew.idle;
      scheduler_.setTime(millisOf(os::monotonicNanos()));
      if (const std::optional<Request> request = scheduler_.take(lane)) {
        ++busyThreads_;
        return *request;
      }
    }
  }

  // Ends what takeRequest began. `report` tells the scheduler how.
  template <typename Report>
  void finish(Report report) {
    const auto lock = lockScheduler();
    report();
    --busyThreads_;
    finished_.notify_all();
  }

  void reportOutcome(const Request& request, const std::expected<void, Failure>& outcome, double millis) {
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
  }

  const CompilerOptions& options_;
  const std::unique_ptr<Policy> policy_;
  const Counters leastCounts_;
  Installer installer_;
  std::optional<CodeStore> store_;
  std::atomic<State> state_ = State::Booting;
  std::atomic<int64_t> compileNanos_ = 0;
  std::atomic<uint64_t> reports_ = 0;

  // Never held while a thread changes its state, for a stopped world takes it.
  std::mutex mutex_;
  Scheduler scheduler_;
  std::unordered_map<const Method*, MethodRecord> records_;
  std::array<Crew, kLaneCount> crews_;
  unsigned busyThreads_ = 0;
  std::condition_variable finished_;
};

}  // namespace

std::expected<Compiler*, std::string> createCompiler(const Options& all) {
  const CompilerOptions& options = all.compiler;
  const unsigned processors = all.threads.processorCount;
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
  return new Jit(all, resources, std::move(*policy), std::move(*cache));
}

}  // namespace jkiln::jit
