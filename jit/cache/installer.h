#pragma once

#include <atomic>
#include <expected>
#include <memory>
#include <string>

#include "jit/cache/code_cache.h"
#include "jit/cache/compile_request.h"
#include "jit/cache/perf_files.h"
#include "runtime/base/mutex.h"
#include "runtime/base/options.h"
#include "runtime/code/tiers.h"

namespace jkiln::jit {

class Inquiry;

// Why a request gave no code.
struct Failure {
  std::string reason;
  bool isFinal = true;  // Another attempt would fail too.
};

// Owns the code cache and the CompiledMethods in it. Any thread may call it.
class Installer {
 public:
  Installer(std::unique_ptr<CodeCache> cache, const CompilerOptions& options);

  // Returns the id of the installed code. `onInstalling` is told it before the code can run, and so before it
  // can be retired. The thread is in the Native state.
  std::expected<uint32_t, Failure> install(Thread& thread, const CompileRequest& request, MachineCode code,
                                           const Inquiry& things,
                                           const std::function<void(uint32_t id)>& onInstalling);
  // Retires the code that has been idle longest, until that makes up `bytes` or there is none. The thread is
  // in the Java state.
  void evict(size_t bytes, std::string_view reason);
  std::span<const uint8_t> codeRange() const { return cache_->range(); }
  size_t usedBytes() const { return cache_->usedBytes(); }

  void release(CompiledMethod* code);

 private:
  void freeNamedBlocks();
  std::optional<CodeCache::Block> findRoom(Thread& thread, const MachineCode& code);

  const std::unique_ptr<CodeCache> cache_;
  const CompilerOptions& options_;
  PerfFiles perfFiles_{options_};
  std::atomic<uint32_t> lastId_ = 0;

  std::atomic<size_t> bytesSinceSweep_ = 0;

  Mutex mutex_{LockRank::NamedBlocks};
  // Released, but not reused until the cache is full: perf knows only one name for an address.
  std::vector<CodeCache::Block> namedBlocks_ GUARDED_BY(mutex_);
};

}  // namespace jkiln::jit
