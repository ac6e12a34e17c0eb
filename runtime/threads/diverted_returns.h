#pragma once

#include <functional>
#include <map>

#include "runtime/base/check.h"

namespace jkiln {

// The return addresses of one thread that were redirected, so that their frames deoptimize when they are
// reached. A deep recursion may have all its frames here, and each walk of the stack looks up each.
template <typename Less = std::less<const void*>>
class DivertedReturns {
 public:
  void add(const void* framePointer, const void* address) { addresses_[framePointer] = address; }
  void forget(const void* framePointer) { addresses_.erase(framePointer); }
  // The stack grows downwards.
  void forgetNewerThan(const void* place) {
    addresses_.erase(addresses_.begin(), addresses_.lower_bound(place));
  }

  const void* originalOf(const void* framePointer) const {
    const auto found = addresses_.find(framePointer);
    JKILN_CHECK(found != addresses_.end());
    return found->second;
  }

 private:
  std::map<const void*, const void*, Less> addresses_;
};

}  // namespace jkiln
