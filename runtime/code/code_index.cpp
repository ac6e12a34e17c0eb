#include "runtime/code/code_index.h"

#include <sys/mman.h>

#include <algorithm>

#include "runtime/base/alignment.h"

namespace jkiln {
namespace {

constexpr size_t kStepBytes = CommitMap::kUsualGranuleBytes;

}  // namespace

CodeIndex::CodeIndex(std::span<const uint8_t> range) : range_(range) {
  if (range.empty()) return;
  const size_t bytes =
      alignUp((range.size() / CompiledMethod::kGranuleBytes + 1) * sizeof(CompiledMethod*), kStepBytes);
  table_ = Reservation::anywhere(bytes);
  // Any address may be looked up. Pages that are only read take no memory.
  if (!table_ || mprotect(table_.as<void>(), bytes, PROT_READ) != 0)
    exitForWantOfMemory("the index of compiled code");
  owners_ = table_.as<CompiledMethod*>();
}

std::span<CompiledMethod*> CodeIndex::rowsOf(const CompiledMethod& code) const {
  const uintptr_t offset = offsetOf(code.code.data());
  return {owners_ + offset / CompiledMethod::kGranuleBytes,
          owners_ + (offset + code.code.size() - 1) / CompiledMethod::kGranuleBytes + 1};
}

bool CodeIndex::add(CompiledMethod& code) {
  const std::span<CompiledMethod*> rows = rowsOf(code);
  const size_t neededBytes =
      alignUp((rows.data() + rows.size() - owners_) * sizeof(CompiledMethod*), kStepBytes);
  if (neededBytes > writableBytes_) {
    // If threads race here and the smaller size stays, that costs only another call.
    if (mprotect(table_.as<void>(), neededBytes, PROT_READ | PROT_WRITE) != 0) return false;
    writableBytes_ = neededBytes;
  }
  std::ranges::fill(rows, &code);
  return true;
}

void CodeIndex::remove(const CompiledMethod& code) {
  if (find(code.code.data()) != &code) return;
  std::ranges::fill(rowsOf(code), nullptr);
  removedEnd_ = std::max(
      removedEnd_, alignUp(offsetOf(code.code.data()) + code.code.size(), CompiledMethod::kGranuleBytes));
}

}  // namespace jkiln
