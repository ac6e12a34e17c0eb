#pragma once

#include <optional>
#include <utility>

#include "runtime/model/handle.h"

namespace jkiln {

// Slots outside any scope. Creating one needs the Java state; releasing one does not. The collector clears a
// weak slot when its object dies.
enum class Strength : uint8_t { Strong, Weak };
Object** newGlobalSlot(Ref value, Strength strength = Strength::Strong);
void releaseGlobalSlot(Object** slot);

// Empty if `slot` is not a global slot, or has been released.
std::optional<Strength> strengthOfGlobalSlot(Object* const* slot);

// Owns a strong global slot.
class Global {
 public:
  Global() = default;
  explicit Global(Ref value) : slot_(newGlobalSlot(value)) {}
  Global(Global&& other) noexcept : slot_(std::exchange(other.slot_, nullptr)) {}
  Global& operator=(Global&& other) noexcept {
    std::swap(slot_, other.slot_);
    return *this;
  }
  ~Global() {
    if (slot_ != nullptr) releaseGlobalSlot(slot_);
  }

  Ref get() const { return Handle(slot_).get(); }
  Object* operator->() const { return *slot_; }
  operator Handle() const { return Handle(slot_); }

 private:
  Object** slot_ = nullptr;
};

}  // namespace jkiln
