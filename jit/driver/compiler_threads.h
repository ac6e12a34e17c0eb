#pragma once

#include <atomic>

#include "jit/driver/compilation.h"
#include "jit/facts/host_target.h"
#include "jit/policy/compile_queue.h"

namespace jkiln::jit {

// The threads that take requests from the queue and compile them.
class CompilerThreads {
 public:
  // `store` is null if it is off.
  CompilerThreads(const CompilerOptions& options, HostTarget& target, CompileQueue& queue,
                  Installer& installer, CodeStore* store)
      : options_(options), target_(target), queue_(queue), installer_(installer), store_(store) {}

  // One more. If the system refuses it, the lane is turned off.
  void start(Lane lane);

  int64_t compileNanos() const { return compileNanos_; }

 private:
  void serve(Thread& thread, Lane lane);
  void compileAndFinish(Thread& thread, const Request& request, const CompileRequest& order,
                        BackEnd& backEnd);
  void giveUp(Lane lane, std::string_view cause);

  const CompilerOptions& options_;
  HostTarget& target_;
  CompileQueue& queue_;
  Installer& installer_;
  CodeStore* const store_;
  std::atomic<int64_t> compileNanos_ = 0;
};

}  // namespace jkiln::jit
