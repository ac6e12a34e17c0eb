#pragma once

#include <array>
#include <unordered_map>
#include <unordered_set>

#include "runtime/base/mutex.h"
#include "runtime/base/shards.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/invalidation.h"

namespace jkiln {

class Thread;

using CodeSet = std::unordered_set<CompiledMethod*>;

// Which code relies on which assumption.
class Dependencies {
 public:
  // False if one of its assumptions no longer holds. Either way it has to be removed in the end.
  [[nodiscard]] bool add(CompiledMethod& code);
  void remove(CompiledMethod& code);

  // See invalidation.h.
  void abandon(Thread& thread, Assumption& assumption);

 private:
  struct alignas(64) Shard {
    Mutex mutex{LockRank::DependentsShard};
    std::unordered_map<const Assumption*, CodeSet> dependents GUARDED_BY(mutex);
  };

  Shard& shardOf(const Assumption& assumption) { return shards_[shardOfAddress(&assumption)]; }
  CodeSet beginBreaking(Assumption& assumption);

  std::array<Shard, kShardCount> shards_;
};

}  // namespace jkiln
