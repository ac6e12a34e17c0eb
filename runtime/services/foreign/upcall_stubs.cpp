#include "runtime/services/foreign/upcall_stubs.h"

#include <sys/mman.h>

#include <cstring>
#include <utility>

#include "runtime/base/reservation.h"
#include "runtime/core/execution/stubs.h"

namespace jkiln {
namespace {

// The stubs hold these as numbers, and the offsets in Cell.
constexpr size_t kBlockBytes = kLargestPageBytes;
constexpr size_t kTrampolineBytes = 32;

// A block of these follows each block of trampolines.
struct alignas(kTrampolineBytes) Cell {
  const void* entry;
  void (*function)(const UpcallStubs::Target* target, CRegisters* registers, const uint64_t* stack);
  UpcallStubs::Target* target;  // It owns that.
};

Cell& cellOf(uintptr_t trampoline) { return *reinterpret_cast<Cell*>(trampoline + kBlockBytes); }

void runTarget(const UpcallStubs::Target* target, CRegisters* registers, const uint64_t* stack) {
  if (target == nullptr) fatal("an upcall stub was called after its arena was closed");
  target->run(*registers, stack);
}

}  // namespace

bool UpcallStubs::addBlock() {
  void* memory = mmap(nullptr, 2 * kBlockBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return false;
  auto* code = static_cast<char*>(memory);
  for (size_t offset = 0; offset < kBlockBytes; offset += kTrampolineBytes) {
    std::memcpy(code + offset, addressOf(jkilnUpcallTrampoline), kTrampolineBytes);
  }
  __builtin___clear_cache(code, code + kBlockBytes);
  if (mprotect(code, kBlockBytes, PROT_READ | PROT_EXEC) != 0) {
    munmap(memory, 2 * kBlockBytes);
    return false;
  }
  for (size_t end = kBlockBytes; end != 0; end -= kTrampolineBytes) {
    free_.push_back(reinterpret_cast<uintptr_t>(code + end - kTrampolineBytes));
  }
  return true;
}

uintptr_t UpcallStubs::add(std::unique_ptr<Target> target) {
  const MutexLock lock(mutex_);
  if (free_.empty() && !addBlock()) return 0;
  const uintptr_t function = free_.back();
  free_.pop_back();
  cellOf(function) = {
      .entry = addressOf(jkilnUpcallEntry), .function = runTarget, .target = target.release()};
  return function;
}

bool UpcallStubs::remove(uintptr_t function) {
  const MutexLock lock(mutex_);
  const std::unique_ptr<Target> target(std::exchange(cellOf(function).target, nullptr));
  if (target != nullptr) free_.push_back(function);
  return target != nullptr;
}

}  // namespace jkiln
