#include "jit/store/code_store.h"

#include <algorithm>
#include <chrono>

#include "jit/facts/inquiry.h"
#include "runtime/support/os.h"
#include "runtime/threads/threads.h"

namespace jkiln::jit {
namespace {

constexpr size_t kStackBytes = 1 * kMiB;
constexpr int64_t kMillisecond = os::kNanosPerMillisecond;

// A task that is done often while it has results, and ever more seldom while it has none.
class Chore {
 public:
  explicit Chore(int64_t leastPauseNanos) : leastPauseNanos_(leastPauseNanos) { restart(true, 0); }

  int64_t dueNanos() const { return dueNanos_; }

  // `work` returns whether it was worth doing.
  template <typename Work>
  void doIfDue(Work work) {
    const int64_t startNanos = os::monotonicNanos();
    if (startNanos < dueNanos_) return;
    const bool wasWorthIt = work();
    restart(wasWorthIt, os::monotonicNanos() - startNanos);
  }

 private:
  void restart(bool wasWorthIt, int64_t tookNanos) {
    constexpr int64_t kLongestPauseNanos = 1000 * kMillisecond;
    constexpr int64_t kRestPerWork = 10;
    pauseNanos_ = wasWorthIt ? leastPauseNanos_ : 2 * pauseNanos_;
    pauseNanos_ = std::min(std::max(pauseNanos_, kRestPerWork * tookNanos), kLongestPauseNanos);
    dueNanos_ = os::monotonicNanos() + pauseNanos_;
  }

  const int64_t leastPauseNanos_;
  int64_t pauseNanos_ = 0;
  int64_t dueNanos_ = 0;
};

// Keeps the class of a wish loaded, for a scope.
class Pin {
 public:
  Pin(Thread& thread, Object* const* weakMirror) {
    if (weakMirror == nullptr) return;
    const HeapScope scope(thread);
    isLoaded_ = *weakMirror != nullptr;
    if (isLoaded_) mirror_ = Global(*weakMirror);
  }

  explicit operator bool() const { return isLoaded_; }

 private:
  Global mirror_;
  bool isLoaded_ = true;
};

}  // namespace

CodeStore::CodeStore(const Options& options, Installer& installer, Bequeath bequeath)
    : repository_(options),
      restorer_(repository_, installer, options.compiler),
      bequeath_(std::move(bequeath)) {}

// Without the thread, code is still restored in place of compilations, and written at exit.
void CodeStore::start() {
  std::ignore = startVmThread("jkiln store", kStackBytes, [this](Thread& thread) { serve(thread); });
}

void CodeStore::notice(Method* method) {
  if (!repository_.mayHavePast()) return;
  const Class* holder = method->holder;
  Wish wish{.method = method};
  if (holder->isCollectable) wish.mirror.reset(newGlobalSlot(holder->mirror, Strength::Weak));
  const std::scoped_lock lock(wishesMutex_);
  newWishes_.push_back(std::move(wish));
  if (std::exchange(isAsleep_, false)) wished_.notify_one();
}

bool CodeStore::satisfy(Thread& thread, const CompileRequest& request) {
  Restorer::Candidates candidates = restorer_.candidatesFor(request.method);
  std::erase_if(candidates, [&](const Restorer::Candidate& candidate) {
    return candidate.version.key.osrBci != request.osrBci || candidate.version.key.level < request.level;
  });
  restorer_.restore(thread, request.method, candidates, Restorer::Effort::Urgent);
  return installedLevel(thread, request.method, request.osrBci) >= request.level;
}

void CodeStore::serve(Thread& thread) {
  repository_.open();
  Chore retrying(5 * kMillisecond);
  Chore writing(250 * kMillisecond);
  bool hasSeenNews = false;
  while (!isStopped_) {
    std::vector<Wish> wishes = takeWishes(std::min(retrying.dueNanos(), writing.dueNanos()));
    const std::scoped_lock lock(workMutex_);
    hasSeenNews |= !wishes.empty();
    for (Wish& wish : wishes) {
      if (!isStopped_) begin(thread, std::move(wish));
    }
    if (isStopped_) return;
    // Methods get warm as a program enters new phases, which is also when it loads classes.
    retrying.doIfDue([&] {
      retryAll(thread, Restorer::Effort::Patient);
      return std::exchange(hasSeenNews, false);
    });
    writing.doIfDue([&] { return repository_.flush(thread); });
  }
}

// Wishes come in bursts, and waking a thread costs the program more than a short delay does.
std::vector<CodeStore::Wish> CodeStore::takeWishes(int64_t untilNanos) {
  constexpr std::chrono::microseconds kNap(500);
  std::unique_lock lock(wishesMutex_);
  if (newWishes_.empty()) wished_.wait_for(lock, kNap);
  if (newWishes_.empty()) {
    isAsleep_ = true;
    wished_.wait_for(lock, std::chrono::nanoseconds(untilNanos - os::monotonicNanos()));
    isAsleep_ = false;
  }
  return std::exchange(newWishes_, {});
}

void CodeStore::begin(Thread& thread, Wish wish) {
  const Pin pin(thread, wish.mirror.get());
  if (!pin) return;
  Method* method = wish.method;
  wish.candidates = restorer_.candidatesFor(method);
  const bool expectsBestCode = std::ranges::any_of(wish.candidates, [](const Restorer::Candidate& candidate) {
    return candidate.version.key.level == Level::Llvm;
  });
  restorer_.restore(thread, method, wish.candidates, Restorer::Effort::Patient);
  if (installedLevel(thread, method, kNotOsr) != Level::Llvm) {
    if (const SavedProfile* profile = repository_.profileOf(*method))
      bequeath_(method, *profile, !expectsBestCode);
  }
  waiting_.erase(method);
  if (!wish.candidates.empty()) waiting_.emplace(method, std::move(wish));
}

void CodeStore::retryAll(Thread& thread, Restorer::Effort effort) {
  for (auto entry = waiting_.begin(); entry != waiting_.end();) {
    Wish& wish = entry->second;
    const Pin pin(thread, wish.mirror.get());
    if (pin) restorer_.restore(thread, wish.method, wish.candidates, effort);
    entry = pin && !wish.candidates.empty() ? std::next(entry) : waiting_.erase(entry);
  }
}

void CodeStore::stop(Thread& thread) {
  isStopped_ = true;
  const std::scoped_lock lock(workMutex_);
  if (Event::enabled(EventKind::Declined)) retryAll(thread, Restorer::Effort::Explain);
  repository_.flush(thread);
  repository_.close();
}

}  // namespace jkiln::jit
