#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "runtime/base/throws.h"
#include "runtime/threads/thread_list.h"

// java.lang.management.ThreadInfo: what threads are doing at one moment.
namespace jkiln {

struct ThreadInfoRequest {
  std::optional<std::vector<int64_t>> ids;  // Nothing stands for all threads.
  size_t maxDepth = SIZE_MAX;
  bool wantsMonitors = false;
  bool wantsSynchronizers = false;
  bool wantsStallTimes = false;
};

// A ThreadInfo[], with null for an id that no live thread has.
Throws<Ref> newThreadInfos(Thread& thread, const ThreadInfoRequest& request);

// The threads with these values of Thread.getId, or null where there is none.
std::vector<Thread*> threadsWithIds(const ThreadListLock& list, std::span<const int64_t> ids);
// A handshake with each of those. `index` is the place of its id.
void handshakeById(const ThreadListLock& list, std::span<const int64_t> ids,
                   const std::function<void(Thread& held, size_t index)>& operation);

// The locks of java.util.concurrent, each under the java.lang.Thread that holds it.
using SynchronizerOwners = std::multimap<Object*, Object*>;
SynchronizerOwners findSynchronizers(const StoppedWorld& world);

}  // namespace jkiln
