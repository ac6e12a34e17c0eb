#pragma once

#include <atomic>
#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "jit/cache/range_allocator.h"
#include "jit/ir/machine_code.h"
#include "runtime/base/mutex.h"
#include "runtime/base/reservation.h"
#include "runtime/model/ref.h"

namespace jkiln::jit {

// The memory of compiled code. It is mapped twice, to run and to be written, so no address allows both,
// unless the system refuses that. The tables of heap constants, which the collector writes, lie just after
// it. Any thread may call it.
class CodeCache {
 public:
  // The place of one method.
  struct Block {
    std::span<const uint8_t> code;
    std::span<Object*> constants;
  };

  // Gives the address of a class, a method or an external.
  using Resolver = std::function<uintptr_t(Symbol)>;

  static std::expected<std::unique_ptr<CodeCache>, std::string> create(size_t bytes);
  CodeCache(const CodeCache&) = delete;
  CodeCache& operator=(const CodeCache&) = delete;
  ~CodeCache();

  // Nothing if there is no room.
  std::optional<Block> allocate(size_t codeBytes, size_t constantCount);
  // Copies the code into its block and relocates it. Other threads may run it after CodeRegistry::install.
  std::expected<void, std::string> write(const Block& block, const MachineCode& code,
                                         const Resolver& resolve);
  // No thread runs the code, or ever will.
  void free(const Block& block);

  std::span<const uint8_t> range() const { return {executable_, codeBytes_}; }
  size_t usedBytes() const { return usedBytes_; }

 private:
  // The far jumps at the start of a zone, by target. A zone is as large as a call reaches.
  using Island = std::unordered_map<uintptr_t, uintptr_t>;

  CodeCache(Reservation memory, uint8_t* writable, size_t codeBytes);

  uint8_t* writableAlias(const uint8_t* address) const { return writable_ + (address - executable_); }
  uint8_t* constantArea() const { return executable_ + codeBytes_; }
  bool commitCode(size_t offset, size_t bytes) REQUIRES(mutex_);
  void gatherIntoHugePages(size_t lastOffset);
  std::optional<uintptr_t> farJumpTo(uintptr_t target, const Block& from);

  const Reservation memory_;
  uint8_t* const executable_;
  uint8_t* const writable_;
  const size_t codeBytes_;

  std::atomic<size_t> usedBytes_ = 0;  // That of `codeSpace_`, for those who do not lock.
  std::atomic<size_t> hugeBytes_ = 0;  // So far from its start the code has been given huge pages.
  Mutex mutex_{LockRank::CodeMemory};
  CommitMap runnable_ GUARDED_BY(mutex_);
  CommitMap writableAliases_ GUARDED_BY(mutex_);
  CommitMap constantPages_ GUARDED_BY(mutex_);
  RangeAllocator codeSpace_ GUARDED_BY(mutex_);
  RangeAllocator constantSpace_ GUARDED_BY(mutex_);
  std::vector<Island> islands_ GUARDED_BY(mutex_);
};

}  // namespace jkiln::jit
