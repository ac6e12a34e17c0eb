#pragma once

#include <map>
#include <optional>
#include <set>

#include "runtime/core/execution/frame_edits.h"
#include "runtime/jvmti/agents.h"

namespace jkiln::jvmti {

// A frame's height is the number of frames from the oldest up to it, and so stays as its thread runs.

// What a thread is to do with its newest frame before its next instruction.
struct FrameAction {
  int32_t height;
  std::optional<KeptValue> result;  // With none, the frame is popped and its call made again.
};

// What agents have attached to a java.lang.Thread, of a platform or a virtual thread.
struct ThreadRecord {
  struct OfEnvironment {
    uint64_t events = 0;
    const void* storage = nullptr;
    std::set<int32_t> framePopHeights;
  };

  std::map<Environment*, OfEnvironment> byEnvironment;
  std::optional<FrameAction> action;
  bool isSuspended = false;
  uint32_t suspensionEpoch = UINT32_MAX;
};

// All of these need the Java state, and none can collect.

bool hasRecord(Ref threadObject);
// It is made if there is none.
ThreadRecord& recordOf(Ref threadObject) REQUIRES(agents().mutex);
void dropRecord(Ref threadObject);

// What `use(record)` returns, under the lock.
template <typename Use>
auto withRecord(Ref threadObject, Use use) {
  const MutexLock lock(agents().mutex);
  return use(recordOf(threadObject));
}

bool wants(Environment& environment, int event, Ref threadObject);
bool isSuspendedByAgent(Ref threadObject);
// The world is stopped.
void setSuspendedByAgent(Ref threadObject, bool isSuspended);

}  // namespace jkiln::jvmti
