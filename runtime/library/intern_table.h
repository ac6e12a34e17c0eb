#pragma once

#include <array>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"
#include "runtime/base/shards.h"
#include "runtime/heap/object.h"
#include "runtime/heap/roots.h"
#include "runtime/heap/spaces.h"
#include "runtime/library/string_object.h"

namespace jkiln {

// The interned strings, which it holds weakly. The caller is in the Java state.
class InternTable final : public Part<InternTable>, RootSource, SweptTable {
 public:
  InternTable(RootSet& roots, const Spaces& spaces);

  // Null if there is none.
  Object* find(const StringContent& content);
  Object* findOrAdd(Object* string);

 private:
  // Its strings are listed in the order of their interning, so those that may move are near the end, and a
  // young collection looks at no others.
  class alignas(64) Shard {
   public:
    Object* find(const StringContent& content, uint32_t hash, const Spaces& spaces) const REQUIRES(mutex);
    void add(Object* string, uint32_t hash) REQUIRES(mutex);
    void sweep(const Spaces& spaces) REQUIRES(mutex);
    // The world is stopped.
    void visit(RootVisitor& visitor, bool isWhole, const Spaces& spaces) NO_LOCK_ANALYSIS;

    // Set while the world is stopped. The marks then tell which settled strings live, and no others settle.
    bool isUnswept = false;
    Mutex mutex{LockRank::InternShard};

   private:
    struct Entry {
      Narrow string;  // Null once it has died.
      uint32_t hash;
    };

    void link(size_t index) REQUIRES(mutex);
    void rebuild() REQUIRES(mutex);

    std::vector<Entry> entries_ GUARDED_BY(mutex);
    std::vector<uint32_t> buckets_ GUARDED_BY(mutex);  // Indices of entries, with linear probing.
    size_t settledCount_ GUARDED_BY(mutex) = 0;  // So many entries at the start are dead, or will not move.
  };

  size_t partCount(const RootScan& /*scan*/) override { return shards_.size(); }
  void visitPart(const RootScan& scan, size_t part, RootVisitor& visitor) override {
    shards_[part].visit(visitor, scan.isWhole, spaces_);
  }
  size_t beginSweep() override;
  void sweepPart(size_t part) override;

  const Spaces& spaces_;
  std::array<Shard, kShardCount> shards_;
};

}  // namespace jkiln
