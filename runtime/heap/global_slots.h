#pragma once

#include "runtime/base/part.h"
#include "runtime/base/slot_pool.h"
#include "runtime/heap/global.h"
#include "runtime/heap/roots.h"

namespace jkiln {

// The slots behind global.h.
class GlobalSlots : public Part<GlobalSlots> {
 public:
  // Those of one strength.
  struct Table final : RootSource {
    explicit Table(LockRank rank) : pool(sizeof(Object*), rank) {}

    size_t partCount(const RootScan& /*scan*/) override { return pool.partCount(); }
    void visitPart(const RootScan& scan, size_t part, RootVisitor& visitor) override;

    SlotPool pool;
  };

  explicit GlobalSlots(RootSet& roots);

  SlotPool& poolOf(Strength strength) { return (strength == Strength::Strong ? strong_ : weak_).pool; }

 private:
  Table strong_{LockRank::StrongSlotBlocks};
  Table weak_{LockRank::WeakSlotBlocks};
};

}  // namespace jkiln
