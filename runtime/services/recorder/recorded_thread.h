#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "runtime/heap/global.h"

namespace jkiln::jfr {

// What the recorder keeps for a platform thread. It belongs to that thread, unless a comment says otherwise.
struct RecordedThread {
  // The library's EventWriter appends to the buffer with no lock, and then raises `committed`. The tape takes
  // what lies between `drained` and that, under its mutex.
  std::vector<char> buffer;
  std::atomic<const char*> committed = nullptr;
  const char* drained = nullptr;
  Global writer;
  int64_t writerThreadId = 0;  // Of the Java thread that the writer is set up for. 0 in a new epoch.
  bool isOfOldEpoch = false;   // The event that it is writing may name constants that are forgotten.

  int64_t javaId = 0;  // Under the tape's mutex.

  uint64_t sampledBytes = 0;   // What it had allocated at its last sample.
  uint64_t bufferedBytes = 0;  // And when it last took a new buffer.
  int64_t unsampledNanos = 0;
  // At the last jdk.ThreadCPULoad. The world is stopped.
  struct Use {
    int64_t nanos = 0;
    int64_t cpuNanos = 0;
    int64_t userNanos = 0;
  } lastUse;
  // From its parent, for jdk.ThreadStart. The ids are of that epoch.
  uint64_t startEpoch = 0;
  uint64_t parentId = 0;
  uint64_t parentStackId = 0;
};

}  // namespace jkiln::jfr
