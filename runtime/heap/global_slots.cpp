#include <mutex>
#include <vector>

#include "runtime/heap/handle.h"
#include "runtime/heap/tables.h"

namespace jkiln {
namespace {

// The slots of one strength. They lie in a few segments, so a slot's address tells its table.
class SlotTable {
 public:
  Object** add(Object* value) {
    const std::scoped_lock lock(mutex_);
    Object** slot = takeFreeSlot();
    Segment& segment = *segmentOf(slot);
    segment.isInUse[segment.indexOf(slot)] = true;
    *slot = value;
    return slot;
  }

  bool tryRelease(Object** slot) {
    const std::scoped_lock lock(mutex_);
    Segment* segment = segmentOf(slot);
    if (segment == nullptr || !segment->isInUse[segment->indexOf(slot)]) return false;
    *slot = nullptr;
    segment->isInUse[segment->indexOf(slot)] = false;
    freeSlots_.push_back(slot);
    return true;
  }

  bool contains(Object* const* slot) {
    const std::scoped_lock lock(mutex_);
    const Segment* segment = segmentOf(slot);
    return segment != nullptr && segment->isInUse[segment->indexOf(slot)];
  }

  // Holds the lock because a thread in the Native state may release a slot during a collection.
  template <typename Visit>
  void forEach(Visit visit) {
    const std::scoped_lock lock(mutex_);
    for (Segment& segment : segments_) {
      for (Object*& slot : segment.slots) {
        if (slot != nullptr) visit(slot);
      }
    }
  }

 private:
  // Each has twice the room of the one before.
  struct Segment {
    std::vector<Object*> slots;  // It never outgrows its capacity, so no slot moves.
    std::vector<bool> isInUse;

    size_t indexOf(Object* const* slot) const {
      return (reinterpret_cast<uintptr_t>(slot) - reinterpret_cast<uintptr_t>(slots.data())) /
             sizeof(Object*);
    }
  };

  static constexpr size_t kFirstSegmentSlots = 4096;

  Segment* segmentOf(Object* const* slot) {
    for (Segment& segment : segments_) {
      if (segment.indexOf(slot) < segment.slots.size()) return &segment;
    }
    return nullptr;
  }

  Object** takeFreeSlot() {
    if (!freeSlots_.empty()) {
      Object** slot = freeSlots_.back();
      freeSlots_.pop_back();
      return slot;
    }
    if (segments_.empty() || segments_.back().slots.size() == segments_.back().slots.capacity()) {
      const size_t count = kFirstSegmentSlots << segments_.size();
      segments_.emplace_back().slots.reserve(count);
    }
    segments_.back().isInUse.push_back(false);
    return &segments_.back().slots.emplace_back();
  }

  std::mutex mutex_;
  std::vector<Segment> segments_;
  std::vector<Object**> freeSlots_;
};

constinit SlotTable strongSlots;
constinit SlotTable weakSlots;

}  // namespace

Object** newGlobalSlot(Ref value, Strength strength) {
  return (strength == Strength::Strong ? strongSlots : weakSlots).add(value.get());
}

void releaseGlobalSlot(Object** slot) {
  if (!strongSlots.tryRelease(slot)) weakSlots.tryRelease(slot);
}

std::optional<Strength> strengthOfGlobalSlot(Object* const* slot) {
  if (strongSlots.contains(slot)) return Strength::Strong;
  if (weakSlots.contains(slot)) return Strength::Weak;
  return std::nullopt;
}

void visitStrongGlobalSlots(RootVisitor& visitor) {
  strongSlots.forEach([&](Object*& slot) { visitor.visit(slot); });
}

void visitWeakGlobalSlots(WeakVisitor& visitor) {
  weakSlots.forEach([&](Object*& slot) { visitor.survives(slot); });
}

}  // namespace jkiln
