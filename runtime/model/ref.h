#pragma once

#include <cstdint>

#include "runtime/base/check.h"
#include "runtime/base/mutex.h"

namespace jkiln {

// Only the heap's layer can look inside one: see runtime/heap/object.h.
class Object;

// A reference, perhaps null, that is good only until its thread may next be stopped for a collection: until
// the next call of a function that takes a Thread&. Checked builds catch a stale one. See also Handle.
class Ref {
 public:
  Ref() = default;
  Ref(Object* object) : bits_(reinterpret_cast<uintptr_t>(object)) {
    if (kChecked && object != nullptr) bits_ |= uintptr_t{epoch} << kStampShift;
  }

  Object* get() const {
    JKILN_ASSERT(bits_ == 0 || bits_ >> kStampShift == epoch);
    return reinterpret_cast<Object*>(kChecked ? bits_ & ((uintptr_t{1} << kStampShift) - 1) : bits_);
  }
  Object* operator->() const { return get(); }
  explicit operator bool() const { return bits_ != 0; }
  bool operator==(Ref other) const { return get() == other.get(); }

  // Called wherever a collection could happen, whether or not one does.
  static void expireAll() {
    if constexpr (kChecked) {
      ++epoch;
      Mutex::assertMayStopForSafepoint();
    }
  }

 private:
  static constexpr unsigned kStampShift = 48;
  static inline thread_local uint16_t epoch = 0;

  uintptr_t bits_ = 0;
};

}  // namespace jkiln
