#pragma once

#include <map>
#include <tuple>
#include <unordered_set>

#include "runtime/base/mutex.h"
#include "runtime/code/profiled_stack.h"

namespace jkiln {

// Writes samples to the event log. Their stacks share a tree of frames, each of which is described once, as
// is each method that a frame names.
class SampleLog {
 public:
  // At the poll that follows the sample.
  void add(const Thread& thread, const Sample& sample);

 private:
  using MethodKey = std::pair<uint32_t, uint32_t>;  // The serial of its class, and Method::keyHash.
  using FrameKey = std::tuple<uint32_t, uint32_t, uint32_t, ProfiledFrame::Kind, Level>;

  uint32_t numberOf(const Method& method) REQUIRES(mutex_);
  uint32_t numberOfNewest(std::span<const ProfiledFrame> frames) REQUIRES(mutex_);
  void addCode(const CompiledMethod& code) REQUIRES(mutex_);

  Mutex mutex_{LockRank::SampleLog};
  std::map<MethodKey, uint32_t> methods_ GUARDED_BY(mutex_);
  std::map<FrameKey, uint32_t> frames_ GUARDED_BY(mutex_);  // By the caller, the method and the place.
  uint32_t lastFrame_ GUARDED_BY(mutex_) = 0;
  std::unordered_set<uint32_t> loggedCode_ GUARDED_BY(mutex_);
};

}  // namespace jkiln
