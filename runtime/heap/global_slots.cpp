#include "runtime/heap/global_slots.h"

#include <array>

namespace jkiln {
namespace {

constexpr std::array kStrengths = {Strength::Strong, Strength::Weak};

}  // namespace

GlobalSlots::GlobalSlots(RootSet& roots) {
  roots.add(RootKind::Strong, strong_);
  roots.add(RootKind::Weak, weak_);
}

// A thread in the Native state may release a slot meanwhile, but that leaves the slot itself alone.
void GlobalSlots::Table::visitPart(const RootScan& /*scan*/, size_t part, RootVisitor& visitor) {
  pool.forEachTaken(part, [&](uint32_t index) { visitor.visit(*pool.at<Object*>(index)); });
}

Object** newGlobalSlot(Ref value, Strength strength) {
  thread_local std::array<SlotPool::Cursor, kStrengths.size()> cursors{};
  SlotPool& pool = the<GlobalSlots>().poolOf(strength);
  Object** slot = pool.at<Object*>(pool.take(cursors[std::to_underlying(strength)]));
  *slot = value.get();
  return slot;
}

void releaseGlobalSlot(Object** slot) {
  for (const Strength strength : kStrengths) {
    SlotPool& pool = the<GlobalSlots>().poolOf(strength);
    if (const std::optional<uint32_t> index = pool.indexOf(slot); index && pool.release(*index)) return;
  }
}

std::optional<Strength> strengthOfGlobalSlot(Object* const* slot) {
  for (const Strength strength : kStrengths) {
    const SlotPool& pool = the<GlobalSlots>().poolOf(strength);
    if (const std::optional<uint32_t> index = pool.indexOf(slot); index && pool.isTaken(*index))
      return strength;
  }
  return std::nullopt;
}

}  // namespace jkiln
