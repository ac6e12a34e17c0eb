#pragma once

#include <atomic>
#include <expected>
#include <string>

#include "runtime/code/witness.h"

namespace jkiln {

struct HeapDumpRequest {
  std::string path;
  bool collectsFirst = true;
  bool overwrites = false;
  int gzipLevel = 0;
};

// The file is for its owner alone. Gives its size, or the cause of the failure.
std::expected<size_t, std::string> dumpHeap(Thread& thread, const HeapDumpRequest& request);
// The same. Gives the lines by which tools and scripts learn how it went.
std::string dumpHeapAndTell(Thread& thread, const HeapDumpRequest& request);

// -XX:+HeapDumpOnOutOfMemoryError.
class OutOfMemoryDumper final : Witness {
 public:
  explicit OutOfMemoryDumper(Witnesses& witnesses);

 private:
  void exhausted(Thread& thread, std::string_view message) override;

  std::atomic<bool> hasBegun_ = false;
  std::atomic<uint32_t> hasEnded_ = 0;  // Other threads sleep on it.
};

}  // namespace jkiln
