#include "jit/cache/code_cache.h"

#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <fmt/core.h>

#include "jit/cache/relocation.h"
#include "runtime/support/arena.h"
#include "runtime/support/options.h"

namespace jkiln::jit {
namespace {

// Code and constants must stay within reach of a 32-bit displacement.
constexpr size_t kMaxCodeBytes = kGiB;
constexpr size_t kLargestPageBytes = 64 * kKiB;

// A constant takes 8 bytes, and the instructions that use it at least twice as many.
size_t constantAreaBytes(size_t codeBytes) { return alignUp(codeBytes / 2, kLargestPageBytes); }

std::unexpected<std::string> mappingError(size_t bytes) {
  return std::unexpected(
      fmt::format("Could not reserve {} KiB for the code cache: {}", bytes / kKiB, std::strerror(errno)));
}

// Makes every thread of the process discard the instructions that it has prefetched. Without the system call
// that still happens before a block is reused, since freeing it stopped the world.
void synchronizeCores() {
  static const bool isRegistered =
      syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0;
  if (isRegistered) syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
}

}  // namespace

std::expected<std::unique_ptr<CodeCache>, std::string> CodeCache::create(size_t bytes) {
  const size_t codeBytes = alignUp(std::min(bytes, kMaxCodeBytes), kLargestPageBytes);
  const size_t allBytes = codeBytes + constantAreaBytes(codeBytes);
  constexpr int kAnonymous = MAP_ANONYMOUS | MAP_NORESERVE;
  void* executable = mmap(nullptr, allBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | kAnonymous, -1, 0);
  if (executable == MAP_FAILED) return mappingError(bytes);

  // With an old size of zero, mremap maps the same pages again. Unlike a memfd they need no descriptor, no
  // limit on file sizes applies to them, and perf looks them up in its map.
  void* writable = mmap(nullptr, codeBytes, PROT_READ | PROT_WRITE, MAP_SHARED | kAnonymous, -1, 0);
  if (writable == MAP_FAILED ||
      mremap(writable, 0, codeBytes, MREMAP_MAYMOVE | MREMAP_FIXED, executable) == MAP_FAILED ||
      mprotect(executable, codeBytes, PROT_READ | PROT_EXEC) != 0) {
    auto error = mappingError(bytes);
    if (writable != MAP_FAILED) munmap(writable, codeBytes);
    munmap(executable, allBytes);
    return error;
  }
  return std::unique_ptr<CodeCache>(
      new CodeCache(static_cast<uint8_t*>(executable), static_cast<uint8_t*>(writable), codeBytes));
}

CodeCache::CodeCache(uint8_t* executable, uint8_t* writable, size_t codeBytes)
    : executable_(executable),
      writable_(writable),
      codeBytes_(codeBytes),
      codeSpace_(codeBytes, CompiledMethod::kGranuleBytes),
      constantSpace_(constantAreaBytes(codeBytes), sizeof(Object*)) {}

CodeCache::~CodeCache() {
  munmap(executable_, codeBytes_ + constantAreaBytes(codeBytes_));
  munmap(writable_, codeBytes_);
}

std::optional<CodeCache::Block> CodeCache::allocate(size_t codeBytes, size_t constantCount) {
  const std::scoped_lock lock(mutex_);
  const std::optional<size_t> codeOffset = codeSpace_.allocate(codeBytes);
  if (!codeOffset) return std::nullopt;
  Block block{.code = {executable_ + *codeOffset, codeBytes}};
  if (constantCount == 0) return block;

  const std::optional<size_t> tableOffset = constantSpace_.allocate(constantCount * sizeof(Object*));
  if (!tableOffset) {
    codeSpace_.free(*codeOffset, codeBytes);
    return std::nullopt;
  }
  block.constants = {reinterpret_cast<Object**>(constantArea() + *tableOffset), constantCount};
  return block;
}

std::expected<void, std::string> CodeCache::write(const Block& block, const MachineCode& code,
                                                  const Resolver& resolve) {
  const auto start = reinterpret_cast<uintptr_t>(block.code.data());
  auto addressOf = [&](Symbol symbol) {
    switch (symbol.kind) {
      case Symbol::Kind::Code: return start;
      case Symbol::Kind::Constants: return reinterpret_cast<uintptr_t>(block.constants.data());
      default: return resolve(symbol);
    }
  };

  uint8_t* bytes = writableAlias(block.code.data());
  std::ranges::copy(code.bytes, bytes);
  for (const Relocation& relocation : code.relocations) {
    auto pointAt = [&](uintptr_t target) {
      return applyRelocation(relocation.type, bytes + relocation.offset, start + relocation.offset,
                             target + relocation.addend);
    };
    const uintptr_t target = addressOf(relocation.symbol);
    if (pointAt(target)) continue;
    const std::optional<uintptr_t> jump =
        isBranchRelocation(relocation.type) ? farJumpTo(target) : std::nullopt;
    if (!jump || !pointAt(*jump)) {
      return std::unexpected(
          fmt::format("a relocation of type {} cannot reach {:#x}", relocation.type, target));
    }
  }
  __builtin___clear_cache(reinterpret_cast<char*>(start), reinterpret_cast<char*>(start + block.code.size()));
  synchronizeCores();
  return {};
}

void CodeCache::free(const Block& block) {
  writeTraps(writableAlias(block.code.data()), block.code.size());
  const std::scoped_lock lock(mutex_);
  codeSpace_.free(block.code.data() - executable_, block.code.size());
  if (!block.constants.empty()) {
    constantSpace_.free(reinterpret_cast<uint8_t*>(block.constants.data()) - constantArea(),
                        block.constants.size_bytes());
  }
}

size_t CodeCache::usedBytes() const {
  const std::scoped_lock lock(mutex_);
  return codeSpace_.usedBytes();
}

std::optional<uintptr_t> CodeCache::farJumpTo(uintptr_t target) {
  const std::scoped_lock lock(mutex_);
  if (auto known = farJumps_.find(target); known != farJumps_.end()) return known->second;
  const std::optional<size_t> offset = codeSpace_.allocate(kFarJumpBytes);
  if (!offset) return std::nullopt;
  writeFarJump(writable_ + *offset, target);
  char* jump = reinterpret_cast<char*>(executable_ + *offset);
  __builtin___clear_cache(jump, jump + kFarJumpBytes);
  return farJumps_[target] = reinterpret_cast<uintptr_t>(jump);
}

}  // namespace jkiln::jit
