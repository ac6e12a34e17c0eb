#include "jit/driver/compiler_threads.h"

#include <malloc.h>
#include <sys/resource.h>

#include "jit/driver/back_ends.h"
#include "jit/driver/method_record.h"
#include "jit/store/code_store.h"
#include "runtime/base/os.h"
#include "runtime/base/warning.h"
#include "runtime/threads/thread_life.h"

namespace jkiln::jit {
namespace {

// LLVM recurses over long chains of instructions, and the builder over inlined calls.
constexpr size_t kCompilerStackBytes = 16 * kMiB;
// malloc would keep for good what the largest compilation took: in LLVM, about 1 MiB for each 25 ms.
// Taking it again costs a few milliseconds, so a thread with more to do gives it back less often.
constexpr int64_t kWorkBetweenTrimsNanos = 500'000'000;
constexpr int64_t kWorkBeforeRestingTrimNanos = 50'000'000;

// Behind the quick tier nothing is urgent. Where processors are short, the calling thread gets about a third
// as much of one as a thread of the program. On Linux each thread has a priority of its own.
void yieldToOtherThreads() {
  constexpr int kNiceness = 5;
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);
}

}  // namespace

void CompilerThreads::start(Lane lane) {
  const auto body = [this, lane](Thread& thread) { serve(thread, lane); };
  if (!startVmThread(lane == Lane::Llvm ? "jkiln llvm" : "jkiln quick", kCompilerStackBytes, body))
    giveUp(lane, "cannot start a compiler thread");
}

void CompilerThreads::giveUp(Lane lane, std::string_view cause) {
  warn("{}; the {} tier will compile nothing more", cause,
       tierOf(lane == Lane::Llvm ? Level::Llvm : Level::Quick));
  queue_.turnOff(lane);
}

void CompilerThreads::serve(Thread& thread, Lane lane) {
  if (lane == Lane::Llvm && options_.quickTier && !options_.callersWait()) yieldToOtherThreads();
  std::array<std::unique_ptr<BackEnd>, kLaneCount> backEnds;
  int64_t trimmedAtNanos = 0;
  while (const std::optional<Request> request = queue_.take(lane)) {
    const CompileRequest order{.method = static_cast<MethodRecord*>(request->method)->method(),
                               .osrBci = request->osrBci,
                               .level = request->level,
                               .reason = request->reason,
                               .waitedMillis = os::millisOf(os::monotonicNanos()) - request->queuedAtMillis};
    // The claim comes first, for a neighbour writes its code before it gives up its own.
    Claim claim = store_ != nullptr ? store_->repository().claim(order) : Claim();
    if (store_ != nullptr && store_->satisfy(thread, order)) {
      queue_.finish([&](Scheduler& scheduler) { scheduler.onSatisfied(*request); });
      continue;
    }
    if (claim.isHeldByNeighbour()) {
      queue_.finish([&](Scheduler& scheduler) { scheduler.onDeferred(*request); });
      continue;
    }
    if (order.level == Level::Surveying) claim.holdThroughSurvey();
    // Not before, so that a run that finds all its code in the store does not load LLVM.
    const Lane compiler = request->level == Level::Llvm ? Lane::Llvm : Lane::Quick;
    std::unique_ptr<BackEnd>& backEnd = backEnds[std::to_underlying(compiler)];
    if (backEnd == nullptr) {
      auto created = createBackEnd(compiler, options_);
      if (!created) {
        giveUp(lane, created.error());
        return queue_.finish([&](Scheduler& scheduler) { scheduler.onRefused(*request); });
      }
      backEnd = std::move(*created);
    }
    compileAndFinish(thread, *request, order, *backEnd);
    const bool willRest = lane == Lane::Llvm && queue_.isEmpty(lane);
    const int64_t workNanos = os::threadProcessorNanos() - trimmedAtNanos;
    if (workNanos > (willRest ? kWorkBeforeRestingTrimNanos : kWorkBetweenTrimsNanos)) {
      trimmedAtNanos += workNanos;
      malloc_trim(0);
    }
  }
  std::ignore = backEnds[std::to_underlying(Lane::Llvm)].release();  // The process is ending.
}

void CompilerThreads::compileAndFinish(Thread& thread, const Request& request, const CompileRequest& order,
                                       BackEnd& backEnd) {
  const int64_t startNanos = os::monotonicNanos();
  const int64_t startProcessorNanos = os::threadProcessorNanos();
  const auto outcome = compile(thread, order, {options_, target_.get(), backEnd, installer_, store_});
  compileNanos_ += os::monotonicNanos() - startNanos;
  const double millis = os::millisOf(os::threadProcessorNanos() - startProcessorNanos);

  queue_.finish([&](Scheduler& scheduler) {
    if (!outcome) return outcome.error().isFinal ? scheduler.onRefused(request) : scheduler.onMissed(request);
    // A second call shows that the method deserves code of its own.
    if (order.isOsr()) order.method->profile.callLimit = 0;
    scheduler.onCompiled(request, millis);
  });
}

}  // namespace jkiln::jit
