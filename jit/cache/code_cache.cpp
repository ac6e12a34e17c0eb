#include "jit/cache/code_cache.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <fmt/core.h>

#include "jit/cache/relocation.h"
#include "runtime/base/alignment.h"
#include "runtime/base/metadata_arena.h"
#include "runtime/base/options.h"
#include "runtime/code/compiled_method.h"

namespace jkiln::jit {
namespace {

// Room for a far jump to each external.
constexpr size_t kIslandBytes = 256 * kFarJumpBytes;

// A constant takes 8 bytes, and the instructions that use it at least twice as many.
size_t constantAreaBytes(size_t codeBytes) { return alignUp(codeBytes / 2, kLargestPageBytes); }

Reservation reserve(size_t bytes) {
  constexpr uintptr_t kLowestAddress = 64 * kMiB;
  if (kCodeLimits.highestEnd == 0) return Reservation::anywhere(bytes);
  return Reservation::between(kLowestAddress, kCodeLimits.highestEnd, bytes);
}

// Maps the memory a second time, and returns the address at which to write it. Null if it cannot be done.
uint8_t* mapForWriting(uint8_t* start, size_t bytes) {
  // With an old size of zero, mremap maps the same pages again. Unlike a memfd they need no descriptor, no
  // limit on file sizes applies to them, and perf looks them up in its map.
  void* alias = mmap(nullptr, bytes, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (alias == MAP_FAILED) return nullptr;
  if (mremap(alias, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, start) != MAP_FAILED &&
      mprotect(start, kLargestPageBytes, PROT_READ | PROT_EXEC) == 0) {
    return static_cast<uint8_t*>(alias);
  }
  // An emulator refuses the second mapping. It could not tell that a write there changes code, either.
  munmap(alias, bytes);
  return mprotect(start, kLargestPageBytes, PROT_READ | PROT_WRITE | PROT_EXEC) == 0 ? start : nullptr;
}

// Reaches the instruction caches of all cores. The executable address also finds what was written through the
// other mapping, since data caches are tagged physically.
void flushInstructions(uintptr_t start, size_t bytes) {
  __builtin___clear_cache(reinterpret_cast<char*>(start), reinterpret_cast<char*>(start + bytes));
}

}  // namespace

std::expected<std::unique_ptr<CodeCache>, std::string> CodeCache::create(size_t bytes) {
  const size_t codeBytes = alignUp(std::min(bytes, kCodeLimits.maxBytes), kLargestPageBytes);
  Reservation memory = reserve(codeBytes + constantAreaBytes(codeBytes));
  uint8_t* writable = memory ? mapForWriting(memory.as<uint8_t>(), codeBytes) : nullptr;
  if (writable == nullptr) {
    return std::unexpected(
        fmt::format("Could not reserve {} KiB for the code cache: {}", bytes / kKiB, std::strerror(errno)));
  }
  return std::unique_ptr<CodeCache>(new CodeCache(std::move(memory), writable, codeBytes));
}

CodeCache::CodeCache(Reservation memory, uint8_t* writable, size_t codeBytes)
    : memory_(std::move(memory)),
      executable_(memory_.as<uint8_t>()),
      writable_(writable),
      codeBytes_(codeBytes),
      runnable_(memory_.start(), codeBytes, kHugePageBytes,
                PROT_READ | PROT_EXEC | (writable == executable_ ? PROT_WRITE : 0)),
      writableAliases_(reinterpret_cast<uintptr_t>(writable), codeBytes),
      constantPages_(reinterpret_cast<uintptr_t>(constantArea()), constantAreaBytes(codeBytes)),
      codeSpace_(codeBytes, CompiledMethod::kGranuleBytes),
      constantSpace_(constantAreaBytes(codeBytes), sizeof(Object*)) {
  for (size_t offset = 0; offset < codeBytes; offset += kCodeLimits.branchBytes) {
    codeSpace_.exclude(offset, kIslandBytes);
    islands_.emplace_back();
  }
}

CodeCache::~CodeCache() {
  if (writable_ != executable_) munmap(writable_, codeBytes_);
}

bool CodeCache::commitCode(size_t offset, size_t bytes) {
  return runnable_.commit(memory_.start() + offset, bytes) &&
         (writable_ == executable_ ||
          writableAliases_.commit(reinterpret_cast<uintptr_t>(writable_) + offset, bytes));
}

std::optional<CodeCache::Block> CodeCache::allocate(size_t codeBytes, size_t constantCount) {
  const MutexLock lock(mutex_);
  const std::optional<size_t> codeOffset = codeSpace_.allocate(codeBytes);
  if (!codeOffset) return std::nullopt;
  const auto giveUp = [&] {
    mutex_.assertHeld();
    codeSpace_.free(*codeOffset, codeBytes);
    usedBytes_ = codeSpace_.usedBytes();
    return std::nullopt;
  };
  const size_t islandOffset = *codeOffset / kCodeLimits.branchBytes * kCodeLimits.branchBytes;
  if (!commitCode(islandOffset, kIslandBytes) || !commitCode(*codeOffset, codeBytes)) return giveUp();
  usedBytes_ = codeSpace_.usedBytes();
  Block block{.code = {executable_ + *codeOffset, codeBytes}};
  if (constantCount == 0) return block;

  const std::optional<size_t> tableOffset = constantSpace_.allocate(constantCount * sizeof(Object*));
  if (!tableOffset) return giveUp();
  block.constants = {reinterpret_cast<Object**>(constantArea() + *tableOffset), constantCount};
  if (!constantPages_.commit(reinterpret_cast<uintptr_t>(block.constants.data()),
                             block.constants.size_bytes())) {
    constantSpace_.free(*tableOffset, block.constants.size_bytes());
    return giveUp();
  }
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
        isBranchRelocation(relocation.type) ? farJumpTo(target, block) : std::nullopt;
    if (!jump || !pointAt(*jump)) {
      return std::unexpected(
          fmt::format("a relocation of type {} cannot reach {:#x}", relocation.type, target));
    }
  }
  flushInstructions(start, block.code.size());
  gatherIntoHugePages(&block.code.back() - executable_);
  return {};
}

// A program's hot code is spread over megabytes, more than the processor's table of small pages covers. The
// kernel seldom gives shared memory huge pages by itself. A small program stays within the first, and has
// none.
void CodeCache::gatherIntoHugePages(size_t lastOffset) {
  constexpr int kCollapse = 25;  // MADV_COLLAPSE, since Linux 6.1. It is only advice.
  const size_t end = alignUp(lastOffset + 1, kHugePageBytes);
  size_t start = hugeBytes_;
  if (end == kHugePageBytes || end <= start || end > codeBytes_ ||
      !hugeBytes_.compare_exchange_strong(start, end))
    return;
  madvise(executable_ + start, end - start, kCollapse);
  // The same memory would count twice in the resident size.
  if (writable_ != executable_) madvise(writable_, end - kHugePageBytes, MADV_DONTNEED);
}

void CodeCache::free(const Block& block) {
  writeTraps(writableAlias(block.code.data()), block.code.size());
  const MutexLock lock(mutex_);
  codeSpace_.free(block.code.data() - executable_, block.code.size());
  usedBytes_ = codeSpace_.usedBytes();
  if (!block.constants.empty()) {
    constantSpace_.free(reinterpret_cast<uint8_t*>(block.constants.data()) - constantArea(),
                        block.constants.size_bytes());
  }
}

std::optional<uintptr_t> CodeCache::farJumpTo(uintptr_t target, const Block& from) {
  const size_t zone = (from.code.data() - executable_) / kCodeLimits.branchBytes;
  const MutexLock lock(mutex_);
  Island& island = islands_[zone];
  if (auto known = island.find(target); known != island.end()) return known->second;
  if (island.size() * kFarJumpBytes == kIslandBytes) return std::nullopt;
  const size_t offset = zone * kCodeLimits.branchBytes + island.size() * kFarJumpBytes;
  writeFarJump(writable_ + offset, target);
  const auto jump = reinterpret_cast<uintptr_t>(executable_ + offset);
  flushInstructions(jump, kFarJumpBytes);
  return island[target] = jump;
}

}  // namespace jkiln::jit
