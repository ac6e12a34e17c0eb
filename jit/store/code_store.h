#pragma once

#include <condition_variable>
#include <functional>
#include <memory>

#include "jit/store/restorer.h"

namespace jkiln::jit {

// Keeps code between runs. A thread of its own restores the code of methods that get warm, retries what
// waits for a fact, and writes what is new.
class CodeStore {
 public:
  // So many calls, or backward branches, cost the interpreter about what restoring costs.
  static constexpr uint32_t kWarmCalls = 64;
  static constexpr uint32_t kWarmLoops = 1000;

  // Tells the scheduler what earlier runs did towards compiling a method.
  using Bequeath = std::function<void(Method*, const SavedProfile&, bool withCredits)>;

  CodeStore(const Options& options, Installer& installer, Bequeath bequeath);

  Repository& repository() { return repository_; }
  Restorer& restorer() { return restorer_; }

  void start();
  // The method is warm, or has lost its code. The thread is in the Java state.
  void notice(Method* method);
  // In place of a compilation: whether there is now code of at least that level. In the Native state.
  bool satisfy(Thread& thread, const CompileRequest& request);
  // Writes what is left, and closes the file. In the Native state.
  void stop(Thread& thread);

 private:
  struct ReleaseSlot {
    void operator()(Object** slot) const { releaseGlobalSlot(slot); }
  };

  struct Wish {
    Method* method;
    std::unique_ptr<Object*, ReleaseSlot> mirror;  // Weak, and only if the class can be unloaded.
    Restorer::Candidates candidates = {};
  };

  void serve(Thread& thread);
  std::vector<Wish> takeWishes(int64_t untilNanos);
  void begin(Thread& thread, Wish wish);
  void retryAll(Thread& thread, Restorer::Effort effort);

  Repository repository_;
  Restorer restorer_;
  const Bequeath bequeath_;

  std::mutex wishesMutex_;
  std::condition_variable wished_;
  std::vector<Wish> newWishes_;
  bool isAsleep_ = false;

  // Held across changes of state, so only threads in the Native state take it.
  std::mutex workMutex_;
  std::unordered_map<const Method*, Wish> waiting_;
  std::atomic<bool> isStopped_ = false;
};

}  // namespace jkiln::jit
