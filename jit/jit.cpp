#include "jit/jit.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <unordered_map>

#include <fmt/core.h>

#include "jit/driver/compilation.h"
#include "jit/driver/llvm_library.h"
#include "runtime/support/event_log.h"
#include "runtime/support/os.h"
#include "runtime/threads/threads.h"

namespace jkiln::jit {
namespace {

using Action = Decision::Action;

constexpr uint32_t kNever = UINT32_MAX;
// LLVM recurses over long chains of instructions.
constexpr size_t kCompilerStackBytes = 64 * kMiB;

uint32_t limitAfter(uint32_t count, uint32_t step) { return count + std::min(step, kNever - count); }

// What has become of the requests for one method, or for one of its loops.
struct Attempts {
  uint32_t setbacks = 0;
  bool isRefused = false;
};

struct MethodRecord {
  Attempts whole;
  std::map<uint32_t, Attempts> loops;  // By the header's bci.
  Counters atLastSetback;
  Counters atActivation;
  // Queued, or being compiled.
  bool isPending = false;
  bool isLoopPending = false;
  Global keeper;  // Meanwhile its class is not unloaded.

  Attempts& attemptsOf(uint32_t osrBci) { return osrBci == CompiledMethod::kNotOsr ? whole : loops[osrBci]; }
  bool& pendingFlagOf(const CompileRequest& request) { return request.isOsr() ? isLoopPending : isPending; }

  void beginRequest(const CompileRequest& request) {
    pendingFlagOf(request) = true;
    if (request.method->holder->isCollectable) keeper = Global(request.method->holder->mirror);
  }

  void endRequest(const CompileRequest& request) {
    pendingFlagOf(request) = false;
    if (!isPending && !isLoopPending) keeper = {};
  }

  void noteSetback(Method* method, uint32_t osrBci) {
    ++attemptsOf(osrBci).setbacks;
    atActivation = countersOf(method);
    if (osrBci == CompiledMethod::kNotOsr) atLastSetback = atActivation;
  }

  MethodStatus statusOf(Method* method) const {
    return {.counters = countersOf(method),
            .atLastSetback = atLastSetback,
            .setbacks = whole.setbacks,
            .hasCode = isPending || whole.isRefused || method->compiled != nullptr};
  }

  LoopStatus statusOfLoop(Method* method, uint32_t bci) {
    // Once a method has code, its calls start no interpreted activation.
    const Counters counters = countersOf(method);
    if (counters.calls != atActivation.calls && method->compiled == nullptr) atActivation = counters;
    const auto found = loops.find(bci);
    const Attempts attempts = found != loops.end() ? found->second : Attempts{};
    return {.activationLoops = counters.loops - atActivation.loops,
            .setbacks = attempts.setbacks,
            .hasCode = isLoopPending || attempts.isRefused || findOsrCode(method, bci) != nullptr};
  }
};

void logDecision(const CompileRequest& request, std::string_view action, Reason reason) {
  if (!Event::enabled(EventKind::Decided)) return;
  const Counters counters = countersOf(request.method);
  Event event(EventKind::Decided);
  event.add("method", request.method->fullName());
  if (request.isOsr()) event.add("osrBci", request.osrBci);
  event.add("action", action).add("reason", nameOf(reason));
  event.add("calls", counters.calls).add("loops", counters.loops).emit();
}

// Puts the interpreter's reports to the policy, and its decisions to the compiler threads.
class Jit final : public Compiler {
 public:
  Jit(const CompilerOptions& options, std::unique_ptr<Policy> policy, std::unique_ptr<CodeCache> cache)
      : options_(options), policy_(std::move(policy)), installer_(std::move(cache), options.perfMap) {}

  uint32_t reportCalls(Thread& thread, Method* method) override {
    return report(thread, method, CompiledMethod::kNotOsr).calls;
  }

  uint32_t reportLoops(Thread& thread, Method* method, uint32_t headerBci) override {
    return report(thread, method, headerBci).loops;
  }

  void codeRetired(const CompiledMethod& code) override {
    installer_.noteRetired(code);
    const std::scoped_lock lock(mutex_);
    recordOf(code.method).noteSetback(code.method, code.osrBci);
  }

  void release(CompiledMethod* code) override { installer_.release(code); }

  void start(Thread& /*thread*/) override { state_ = State::Running; }

  void stop() override {
    const std::scoped_lock lock(mutex_);
    state_ = State::Stopped;
    finished_.notify_all();
  }

  int64_t compileNanos() const override { return compileNanos_; }

 private:
  enum class State : uint8_t { Booting, Running, Stopped };

  bool isEligible(const Method& method) const {
    if (method.kind != MethodKind::Bytecode) return false;
    if (options_.excluded.matches(method.holder->name, method.name())) return false;
    return options_.only.empty() || options_.only.matches(method.holder->name, method.name());
  }

  // What the table holds for a method that is new to us was left by an unloaded one at the same address.
  MethodRecord& recordOf(Method* method) {
    MethodRecord& record = records_[method];
    if (method->profile.compilerState.exchange(1, std::memory_order_relaxed) == 0) record = {};
    return record;
  }

  bool callersWait() const { return !options_.background || options_.mode == ExecutionMode::CompileOnly; }

  // `loopBci` is kNotOsr for a call. Returns the next limits.
  Counters report(Thread& thread, Method* method, uint32_t loopBci) {
    if (state_ == State::Stopped || !isEligible(*method)) return {kNever, kNever};
    stressEviction();

    std::unique_lock lock(mutex_);
    MethodRecord& record = recordOf(method);
    const MethodStatus status = record.statusOf(method);
    const Decision decision = loopBci == CompiledMethod::kNotOsr
                                  ? policy_->onCall(status)
                                  : policy_->onLoop(status, record.statusOfLoop(method, loopBci));
    const Counters limits{limitAfter(status.counters.calls, decision.askAgainAfter.calls),
                          limitAfter(status.counters.loops, decision.askAgainAfter.loops)};
    if (decision.action == Action::Wait) return limits;
    if (state_ == State::Booting) return {limitAfter(status.counters.calls, 1), limits.loops};

    const CompileRequest request{
        .method = method,
        .osrBci = decision.action == Action::CompileLoop ? loopBci : CompiledMethod::kNotOsr,
        .bytecodeBytes = static_cast<uint32_t>(method->code->bytes.size()),
        .reason = decision.reason,
        .isAwaited = callersWait()};
    record.beginRequest(request);
    queue_.add(request, os::monotonicNanos());
    const bool needsThread = idleThreads_ == 0 && startedThreads_ < options_.threadCount;
    if (needsThread) ++startedThreads_;
    lock.unlock();

    logDecision(request, "queue", decision.reason);
    needsThread ? startThread() : queued_.notify_one();
    if (request.isAwaited) {
      const NativeScope scope(thread);
      std::unique_lock waiting(mutex_);
      finished_.wait(waiting, [&] { return !record.pendingFlagOf(request) || state_ == State::Stopped; });
    }
    return limits;
  }

  void stressEviction() {
    const StressOptions& stress = options_.stressEvict;
    if (stress.enabled() && (++reports_ + stress.seed) % stress.period == 0) installer_.evict(1);
  }

  void startThread() {
    if (!startVmThread("jkiln compiler", kCompilerStackBytes, [this](Thread& thread) { serve(thread); })) {
      giveUp("cannot start a compiler thread");
    }
  }

  void giveUp(std::string_view cause) {
    fmt::print(stderr, "jkiln: warning: {}; nothing more will be compiled\n", cause);
    stop();
  }

  void serve(Thread& thread) {
    const auto backEnd = loadLlvmBackEnd(vmLibraryFolder(), options_);
    if (!backEnd) return giveUp(backEnd.error());
    while (true) {
      const CompileRequest request = takeRequest();
      const int64_t startNanos = os::monotonicNanos();
      const auto outcome = compile(thread, request, options_, **backEnd, installer_);
      compileNanos_ += os::monotonicNanos() - startNanos;
      finish(request, outcome);
    }
  }

  CompileRequest takeRequest() {
    std::unique_lock lock(mutex_);
    while (true) {
      ++idleThreads_;
      queued_.wait(lock, [&] { return !queue_.empty() && state_ == State::Running; });
      --idleThreads_;
      std::vector<CompileRequest> dropped;
      const std::optional<CompileRequest> request = queue_.takeHottest(os::monotonicNanos(), dropped);
      for (const CompileRequest& cold : dropped) {
        logDecision(cold, "drop", Reason::WentCold);
        recordOf(cold.method).endRequest(cold);
      }
      if (request) return *request;
    }
  }

  void finish(const CompileRequest& request, const std::expected<void, Failure>& outcome) {
    const std::scoped_lock lock(mutex_);
    MethodRecord& record = recordOf(request.method);
    if (outcome) {
      record.atActivation = countersOf(request.method);
      // A second call shows that the method deserves code of its own.
      if (request.isOsr()) request.method->profile.callLimit = 0;
    } else if (outcome.error().isFinal) {
      record.attemptsOf(request.osrBci).isRefused = true;
    } else {
      record.noteSetback(request.method, request.osrBci);
    }
    record.endRequest(request);
    finished_.notify_all();
  }

  const CompilerOptions& options_;
  const std::unique_ptr<Policy> policy_;
  Installer installer_;
  std::atomic<State> state_ = State::Booting;
  std::atomic<int64_t> compileNanos_ = 0;
  std::atomic<uint64_t> reports_ = 0;

  // Never held while a thread changes its state, for a stopped world takes it.
  std::mutex mutex_;
  std::condition_variable queued_;
  std::condition_variable finished_;
  CompileQueue queue_{*policy_};
  std::unordered_map<const Method*, MethodRecord> records_;
  unsigned startedThreads_ = 0;
  unsigned idleThreads_ = 0;
};

}  // namespace

std::expected<Compiler*, std::string> createCompiler(const CompilerOptions& options) {
  const bool isEager = options.mode == ExecutionMode::CompileOnly && options.policy.empty();
  auto policy = createPolicy(isEager ? "eager" : std::string_view(options.policy));
  if (!policy) return std::unexpected(policy.error());
  if (options.mode == ExecutionMode::InterpretOnly) return nullptr;
  if (!options.llvmTier) return std::unexpected("-XX:Tiers must include llvm: there is no quick tier yet");
  auto cache = CodeCache::create(options.codeCacheBytes);
  if (!cache) return std::unexpected(cache.error());
  return new Jit(options, std::move(*policy), std::move(*cache));
}

}  // namespace jkiln::jit
