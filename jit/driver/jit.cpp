#include "jit/driver/jit.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "jit/driver/back_ends.h"
#include "jit/driver/compilation.h"
#include "jit/driver/compiler_threads.h"
#include "jit/driver/method_record.h"
#include "jit/passes/pipeline.h"
#include "jit/policy/compile_queue.h"
#include "jit/policy/policies.h"
#include "jit/store/code_store.h"
#include "runtime/base/event_log.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/method_events.h"
#include "runtime/code/sampling.h"
#include "runtime/core/loading/class_memos.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/threads/stopping.h"

namespace jkiln::jit {
namespace {

constexpr uint32_t kNever = UINT32_MAX;

uint32_t limitAfter(uint32_t count, uint32_t step) { return count + std::min(step, kNever - count); }

// An activation leaves code that has been surpassed by way of the interpreter, which enters the better code
// at the next turn of a loop.
void leaveCode(Thread& thread, const CompiledMethod* code) {
  constexpr int kMostFrames = 8;
  PhysicalFrames frames(thread);
  for (int depth = 0; depth < kMostFrames && !frames.done(); ++depth, frames.next()) {
    if (frames.isCompiled() && frames.compiled().code == code) return divert(thread, frames.compiled());
  }
}

bool isKnownToStore(const Method& method) { return (method.profile.compilerState & kIsKnownToStore) != 0; }

Scheduler makeScheduler(const Policy& policy, const Resources& resources, const CompilerOptions& options) {
  Scheduler scheduler(policy, resources, Event::enabled(EventKind::Decided) ? logVerdict : nullptr);
  if (options.finishesAtExit) scheduler.keepColdRequests();
  return scheduler;
}

// Puts the reports of running code to the scheduler, and its requests to the compiler threads.
class Jit final : public Compiler {
 public:
  Jit(const Options& options, const Resources& resources, std::unique_ptr<Policy> policy,
      std::unique_ptr<CodeCache> cache)
      : options_(options.compiler),
        target_(options),
        policy_(std::move(policy)),
        leastCounts_(policy_->leastCounts()),
        installer_(std::move(cache), options_),
        queue_(makeScheduler(*policy_, resources, options_),
               {.mostThreads = {options_.quickThreadCount, options_.llvmThreadCount},
                .startThread = [this](Lane lane) { threads_.start(lane); }}),
        store_(options_.store.isOn()
                   ? std::make_unique<CodeStore>(options, target_, installer_, isKnownToStore,
                                                 std::bind_front(&Jit::inherit, this))
                   : nullptr),
        threads_(options_, target_, queue_, installer_, store_.get()),
        processorCount_(options.threads.processorCount) {}

  std::span<const uint8_t> codeRange() const override { return installer_.codeRange(); }

  uint32_t reportCalls(Thread& thread, Method* method) override {
    const uint32_t calls = countersOf(method).calls;
    wakeIfBusy(calls);
    const uint32_t storeLimit = tellStore(method, calls, CodeStore::kWarmCalls);
    if (calls < leastCounts_.calls) return std::min(leastCounts_.calls, storeLimit);
    if (state_ < State::Running) return limitAfter(calls, leastCounts_.calls);
    if (!isEligible(*method)) return giveUpOn(*method);
    const auto ask = [&](Scheduler& scheduler, MethodRecord& record) {
      return scheduler.onCall(record, options_.callersWait());
    };
    return limitAfter(calls, consult(thread, method, ask).calls);
  }

  uint32_t reportLoops(Thread& thread, Method* method, uint32_t headerBci) override {
    const uint32_t loops = countersOf(method).loops;
    wakeIfBusy(loops);
    const uint32_t storeLimit = tellStore(method, loops, CodeStore::kWarmLoops);
    if (loops < leastCounts_.loops) return std::min(leastCounts_.loops, storeLimit);
    if (state_ < State::Running) return limitAfter(loops, leastCounts_.loops);
    if (!isEligible(*method)) return giveUpOn(*method);
    const auto ask = [&](Scheduler& scheduler, MethodRecord& record) {
      return scheduler.onLoop(record, headerBci, options_.callersWait());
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
    queue_.addProcessorTime(sample.micros);
    CompiledMethod* code = sample.code;
    if (code != nullptr && code->isRetired) {
      // The first samples may be of an activation that was about to end.
      constexpr uint32_t kSamplesBeforeLeaving = 2;
      if (++code->samplesSinceRetired >= kSamplesBeforeLeaving) leaveCode(thread, code);
      return;
    }
    if (sample.method == nullptr || !isEligible(*sample.method)) return;
    if (code != nullptr) awaken(*code);
    const uint64_t micros = code != nullptr ? takeSampledTime(*code, sample.micros) : sample.micros;
    if (micros == 0) return;
    const double millis = static_cast<double>(micros) / 1000;
    const uint32_t osrBci = code != nullptr ? code->osrBci : kWholeMethod;
    const Level level = code != nullptr ? code->level : Level::Interpreter;
    consult(thread, sample.method, [&](Scheduler& scheduler, MethodRecord& record) {
      return scheduler.onSample(record, osrBci, level, millis, !options_.background);
    });
  }

  void codeRetired(const CompiledMethod& code, Retirement cause) override {
    if (store_) store_->restorer().codeRetired(code, cause);
    if (cause == Retirement::Failed && code.level == Level::Llvm)
      code.method->profile.compilerState |= kHasFailedInLlvm;
    // The store may have what came next. Evicted code must earn its place again.
    if (cause == Retirement::Failed || cause == Retirement::Changed)
      code.method->profile.compilerState &= ~kIsKnownToStore;
    // Taking the lock also waits for a scheduler that is looking at the code: see MethodRecord::codeAt.
    queue_.withScheduler([&](Scheduler& scheduler) {
      if (cause == Retirement::Replaced) return;
      MethodRecord& record = records_.of(code.method);
      scheduler.addSampledTime(record, code.osrBci, code.level,
                               static_cast<double>(code.unreportedMicros) / 1000);
      scheduler.onCodeLost(record, code.osrBci, cause == Retirement::Failed);
    });
  }

  void release(CompiledMethod* code) override { installer_.release(code); }

  // A method that is still hot asks again.
  void releaseClasses() override {
    const auto isCollectable = [](const MethodHistory& history) {
      return static_cast<const MethodRecord&>(history).method()->holder->isCollectable;
    };
    queue_.withScheduler([&](Scheduler& scheduler) { scheduler.dropRequests(isCollectable, "unloading"); });
  }

  void start(Thread& /*thread*/) override {
    classesAtStart_ = the<LoadedClasses>().loadedCount;
    if (store_) the<ClassMemos>().startRecording();
    state_ = State::Dormant;
    if (!options_.policy.empty() || options_.callersWait() || options_.finishesAtExit) wake();
  }

  void stop(Thread& thread) override {
    const NativeScope scope(thread);
    if (state_.exchange(State::Stopped) != State::Running) return;
    if (options_.finishesAtExit) {
      queue_.drain();
      endSurveys(thread);
      queue_.drain();
    }
    queue_.stop();
    if (!store_) return;
    saveUnfinishedWork(thread);
    store_->stop(thread);
  }

  int64_t compileNanos() const override { return threads_.compileNanos(); }

  std::vector<std::string> queuedMethods(Level level) override {
    std::vector<std::string> names;
    queue_.withScheduler([&](const Scheduler& scheduler) {
      for (const Request& request : scheduler.queuedRequests(laneOf(level))) {
        const Method* method = static_cast<const MethodRecord*>(request.method)->method();
        names.push_back(fmt::format("{} {}", nameOf(request.level), method->fullName()));
      }
    });
    return names;
  }

 private:
  enum class State : uint8_t { Booting, Dormant, Running, Stopped };

  // Starting threads and opening the store would cost the shortest runs a sixth of their time.
  void wakeIfBusy(uint32_t count) {
    constexpr uint32_t kBusyCount = 10'000;
    constexpr uint64_t kBusyClassCount = 32;
    if (state_ != State::Dormant) return;
    if (count >= kBusyCount || the<LoadedClasses>().loadedCount - classesAtStart_ >= kBusyClassCount) wake();
  }

  void wake() {
    if (State dormant = State::Dormant; state_.compare_exchange_strong(dormant, State::Running) && store_)
      store_->start();
  }

  bool isEligible(const Method& method) const {
    if (state_ != State::Running || method.kind != MethodKind::Bytecode || method.isWatched) return false;
    if (options_.excluded.matches(method.holder->name, method.name())) return false;
    return options_.only.empty() || options_.only.matches(method.holder->name, method.name());
  }

  uint32_t giveUpOn(const Method& method) const {
    if (!Event::enabled(EventKind::Excluded)) return kNever;
    const MethodPatterns& only = options_.only;
    if (const std::optional<size_t> index = options_.excluded.findMatch(method.holder->name, method.name())) {
      methodEvent(EventKind::Excluded, method).add("by", options_.excluded.sources.at(*index)).emit();
    } else if (!only.empty() && !only.matches(method.holder->name, method.name())) {
      methodEvent(EventKind::Excluded, method).add("by", only.sources.at(0)).emit();
    }
    return kNever;
  }

  // Returns the count at which to come again.
  uint32_t tellStore(Method* method, uint32_t count, uint32_t warmCount) {
    // Where callers wait, so that runs repeat, stored code comes only in place of a compilation.
    if (!store_ || options_.callersWait()) return kNever;
    if (count < warmCount || state_ < State::Running) return count + warmCount - count % warmCount;
    if (isEligible(*method) &&
        (method->profile.compilerState.fetch_or(kIsKnownToStore) & kIsKnownToStore) == 0)
      store_->notice(method);
    return kNever;
  }

  void inherit(Method* method, const SavedProfile& past, bool withCredits, uint32_t runs) {
    queue_.withScheduler([&](Scheduler& /*scheduler*/) {
      records_.of(method).inherit({past.calls, past.loops},
                                  withCredits ? past.credits : std::vector<Credit>(), runs);
    });
  }

  void endSurveys(Thread& thread) {
    const JavaScope scope(thread);
    for (const auto [code, idleSweeps] : the<CodeRegistry>().residents()) {
      if (code->level != Level::Surveying || code->isRetired) continue;
      queue_.submit([&](Scheduler& scheduler) {
        return scheduler.onSample(records_.of(code->method), code->osrBci, code->level, 0,
                                  /*isAwaited=*/false);
      });
    }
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
      const auto add = [&](Method& method) {
        if ((method.profile.compilerState & kHasRecord) == 0) return;
        const MethodRecord& record = records_.of(&method);
        const Counters counts = record.counters();
        const bool isWarm = counts.calls >= leastCounts_.calls || counts.loops >= leastCounts_.loops;
        all.push_back({&method, Global(method.holder->mirror), record.credits(),
                       isWarm && keepsCounts(record.codeAt(kWholeMethod).level)});
      };
      queue_.withScheduler([&](Scheduler& /*scheduler*/) {
        the<LoadedClasses>().forEachClass([&](const Class& klass) {
          if (klass.state != ClassState::Loaded) std::ranges::for_each(klass.methods, add);
        });
      });
    }
    Repository& repository = store_->repository();
    repository.flush(thread);
    for (const auto& [method, mirror, credits, isCounting] : all) {
      const auto earlier = repository.profileOf(*method);
      if (isCounting || credits != (earlier != nullptr ? earlier->credits : std::vector<Credit>()))
        repository.saveProfile(thread, *method, &credits);
    }
  }

  // The time to tell the scheduler of, which is mostly none: the longer code has run, the less one sample
  // matters, and all threads share the scheduler's lock.
  uint64_t takeSampledTime(CompiledMethod& code, uint32_t micros) const {
    constexpr uint64_t kReportsPerDoubling = 8;
    // A queued request is dropped if its method seems idle, so until the code is final, reports must keep
    // coming.
    constexpr uint64_t kLongestGapMicros = 16'000;
    uint64_t batchMicros = code.reportedMicros / kReportsPerDoubling;
    if (code.level != Level::Llvm) batchMicros = std::min(batchMicros, kLongestGapMicros * processorCount_);
    const uint64_t unreportedMicros = code.unreportedMicros += micros;
    if (unreportedMicros < batchMicros) return 0;
    const uint64_t taken = code.unreportedMicros.exchange(0);
    code.reportedMicros += taken;
    return taken;
  }

  // Returns when to ask again.
  template <typename Ask>
  Counters consult(Thread& thread, Method* method, Ask ask) {
    stressEviction();
    const Scheduler::Outcome outcome =
        queue_.submit([&](Scheduler& scheduler) { return ask(scheduler, records_.of(method)); });
    if (outcome.request && outcome.request->isAwaited) {
      const NativeScope scope(thread);
      queue_.await(*outcome.request);
    }
    return outcome.askAgainAfter;
  }

  void stressEviction() {
    const StressOptions& stress = options_.stressEvict;
    if (stress.enabled() && (++reports_ + stress.seed) % stress.period == 0) installer_.evict(1, "stress");
  }

  const CompilerOptions& options_;
  HostTarget target_;
  const std::unique_ptr<Policy> policy_;
  const Counters leastCounts_;
  Installer installer_;
  CompileQueue queue_;
  MethodRecords records_;
  const std::unique_ptr<CodeStore> store_;  // Null if it is off.
  CompilerThreads threads_;
  const unsigned processorCount_;

  std::atomic<State> state_ = State::Booting;
  uint64_t classesAtStart_ = 0;
  std::atomic<uint64_t> reports_ = 0;
};

}  // namespace

std::expected<std::unique_ptr<Compiler>, std::string> createCompiler(const Options& all) {
  const CompilerOptions& options = all.compiler;
  const unsigned processors = all.threads.processorCount;
  const std::string_view byDefault = options.mode == ExecutionMode::CompileOnly ? "eager" : kDefaultPolicy;
  const std::string_view policyText = options.policy.empty() ? byDefault : options.policy;
  auto policy = createPolicy(policyText);
  if (!policy) return std::unexpected("-XX:Policy: " + policy.error());
  for (const std::string& pass : options.skippedPasses) {
    if (std::ranges::find(kOptionalPasses, pass) != kOptionalPasses.end()) continue;
    return std::unexpected(fmt::format("-XX:SkipPasses: '{}' is no pass that can be skipped; those are {}",
                                       pass, fmt::join(kOptionalPasses, ", ")));
  }

  const bool compiles = options.mode != ExecutionMode::InterpretOnly;
  const Resources resources{
      .hasQuick = compiles && options.quickTier && hostFeatures(options.baseline).runsQuickCode,
      .hasLlvm = compiles && options.llvmTier,
      .usesProfiles = options.mode == ExecutionMode::Mixed,
      .processors = processors,
      .llvmThreads = options.llvmThreadCount};
  Event(EventKind::Configured)
      .add("policy", compiles ? policyText : "")
      .add("quick", resources.hasQuick)
      .add("llvm", resources.hasLlvm)
      .add("processors", processors)
      .add("llvmThreads", options.llvmThreadCount)
      .add("cacheBytes", options.codeCacheBytes)
      .add("javaHome", all.javaHome)
      .emit();
  if (!compiles) return nullptr;
  if (!resources.hasQuick && !resources.hasLlvm) {
    return std::unexpected("-XX:Tiers must include llvm: there is no quick tier for this processor");
  }
  auto cache = CodeCache::create(options.codeCacheBytes);
  if (!cache) return std::unexpected(cache.error());
  return std::make_unique<Jit>(all, resources, std::move(*policy), std::move(*cache));
}

}  // namespace jkiln::jit
