#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "runtime/base/part.h"
#include "runtime/code/backtrace.h"
#include "runtime/code/code_index.h"
#include "runtime/code/dependencies.h"
#include "runtime/code/tiers.h"
#include "runtime/heap/collector.h"

namespace jkiln {

// All installed code, and its life: installed, retired (no new call reaches it), released. It is sharded by
// method, so an install takes no global lock.
class CodeRegistry final : public Part<CodeRegistry>, RootSource, CollectionObserver {
 public:
  CodeRegistry(std::span<const uint8_t> codeRange, Collector& collector);

  // Makes the code reachable, and retires what it replaces. The thread is in the Java state, and has been
  // since it filled the constants. False if an assumption no longer holds or there is code of a higher level.
  // Either way the code goes to Compiler::release in the end.
  [[nodiscard]] bool install(CompiledMethod* code);

  // Calls go back to the interpreter, while frames that are running the code go on. Any thread state. Returns
  // false if it was already retired.
  bool retire(CompiledMethod* code, std::string_view reason, Retirement cause = Retirement::Failed);

  // Retires all code that does the work of such a method, and makes its frames deoptimize.
  void withdraw(const StoppedWorld& world, const std::function<bool(const Method*)>& isAffected,
                std::string_view reason);
  // Hands retired code that has no frame, running or frozen, to Compiler::release. Each collection does that.
  void releaseRetired(const StoppedWorld& world, Workers& workers);

  // Code keeps no counts, so to learn whether it is still used all of it is put to sleep: the next call comes
  // by way of the interpreter's entry, and wakes it.
  void sweep();
  void awaken(CompiledMethod& code);

  struct Resident {
    CompiledMethod* code;
    uint32_t idleSweeps;  // For so many it has not been called.
  };
  // Retired code too, until it is released. None is while the caller stays in the Java state.
  std::vector<Resident> residents();

  const CodeIndex& index() const { return index_; }
  Dependencies& dependencies() { return dependencies_; }
  ReturnSites& returnSites() { return returnSites_; }
  size_t installedBytes() const { return installedBytes_; }

 private:
  // Its mutex also guards the entry and the lists of code of each of its methods.
  struct alignas(64) Shard {
    Mutex mutex{LockRank::CodeShard};
    CodeSet installed GUARDED_BY(mutex);
    CodeSet retired GUARDED_BY(mutex);  // A subset: it is still installed while a frame may be running it.
    YoungRootFilter constants;
  };

  size_t partCount(const RootScan& /*scan*/) override { return shards_.size(); }
  void visitPart(const RootScan& scan, size_t part, RootVisitor& visitor) override;
  void beforeCollection(const Pause& pause) override { releaseRetired(pause.world, pause.workers); }

  Shard& shardOf(const CompiledMethod& code) { return shards_[shardOfAddress(code.method)]; }
  bool tryLink(CompiledMethod* code);
  void forget(CompiledMethod* code);

  CodeIndex index_;
  Dependencies dependencies_;
  ReturnSites returnSites_;
  std::array<Shard, kShardCount> shards_;
  std::atomic<size_t> installedBytes_ = 0;
};

inline CompiledMethod* findCode(const void* address) { return the<CodeRegistry>().index().find(address); }

inline void awaken(CompiledMethod& code) {
  if (code.isDormant) the<CodeRegistry>().awaken(code);
}

// Sends the method's next call and backward branch down the interpreter's slow path, which looks for code.
void alertInterpreter(Method& method);

}  // namespace jkiln
