#include <mutex>
#include <vector>

#include "runtime/heap/handle.h"
#include "runtime/heap/reservation.h"
#include "runtime/heap/tables.h"

namespace jkiln {
namespace {

// The slots of one strength. They lie in one range, so a slot's address tells its table.
class SlotTable {
 public:
  Object** add(Object* value) {
    const std::scoped_lock lock(mutex_);
    const size_t index = takeFreeIndex();
    isInUse_[index] = true;
    slots()[index] = value;
    return &slots()[index];
  }

  bool tryRelease(Object** slot) {
    const std::scoped_lock lock(mutex_);
    if (!isLive(slot)) return false;
    *slot = nullptr;
    isInUse_[slot - slots()] = false;
    freeIndices_.push_back(slot - slots());
    return true;
  }

  bool contains(Object* const* slot) {
    const std::scoped_lock lock(mutex_);
    return isLive(slot);
  }

  // Holds the lock because a thread in the Native state may release a slot during a collection.
  template <typename Visit>
  void forEach(Visit visit) {
    const std::scoped_lock lock(mutex_);
    for (Object*& slot : std::span(slots(), isInUse_.size())) {
      if (slot != nullptr) visit(slot);
    }
  }

 private:
  static constexpr size_t kMaxSlots = size_t{1} << 25;

  Object** slots() const { return range_.as<Object*>(); }

  bool isLive(Object* const* slot) const {
    const size_t index = (reinterpret_cast<uintptr_t>(slot) - range_.start()) / sizeof(Object*);
    return index < isInUse_.size() && isInUse_[index];
  }

  size_t takeFreeIndex() {
    if (!freeIndices_.empty()) {
      const size_t index = freeIndices_.back();
      freeIndices_.pop_back();
      return index;
    }
    if (!range_) range_ = Reservation::anywhere(kMaxSlots * sizeof(Object*));
    if (!range_ || isInUse_.size() == kMaxSlots)
      fatal("no room for {} global references", isInUse_.size() + 1);
    isInUse_.push_back(false);
    return isInUse_.size() - 1;
  }

  std::mutex mutex_;
  Reservation range_;
  std::vector<bool> isInUse_;
  std::vector<uint32_t> freeIndices_;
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
