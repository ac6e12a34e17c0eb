#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "runtime/support/arena.h"
#include "runtime/support/check.h"

// The layout of objects, and the barrier on stores into them, for every tier.
namespace jkiln {

struct Class;
class Object;

inline constexpr uint32_t kObjectAlignment = 8;
inline constexpr uint32_t kClassOffset = 0;
inline constexpr uint32_t kStatusOffset = 4;
inline constexpr uint32_t kHeaderBytes = 8;
inline constexpr uint32_t kArrayLengthOffset = 8;
inline constexpr uint32_t kArrayDataOffset = 16;
inline constexpr unsigned kReferenceShift = 3;

// A store of a reference to `address` is followed by `*(uint8_t*)(cardTableBias + (address >> kCardShift)) =
// kDirtyCard`, with no safepoint between. The bias is below 2 GiB and is fixed when the heap is made.
inline constexpr unsigned kCardShift = 9;
inline constexpr uint8_t kDirtyCard = 1;
inline uintptr_t cardTableBias = 0;

inline void markCard(const void* address) {
  auto* card =
      reinterpret_cast<uint8_t*>(cardTableBias + (reinterpret_cast<uintptr_t>(address) >> kCardShift));
  __atomic_store_n(card, kDirtyCard, __ATOMIC_RELAXED);
}

// A reference as the heap holds it. Frames, handles and other roots hold full addresses.
enum class Narrow : uint32_t { Null = 0 };

inline Narrow narrow(const Object* object) {
  return static_cast<Narrow>(reinterpret_cast<uintptr_t>(object) >> kReferenceShift);
}
inline Object* widen(Narrow reference) {
  return reinterpret_cast<Object*>(static_cast<uintptr_t>(reference) << kReferenceShift);
}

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
    if constexpr (kChecked) ++epoch;
  }

 private:
  static constexpr unsigned kStampShift = 48;
  static inline thread_local uint16_t epoch = 0;

  uintptr_t bits_ = 0;
};

// The status word of the header. Its two low bits say what the others hold; all zero is unlocked and
// unhashed.
namespace status {
inline constexpr uint32_t kTagMask = 3;
inline constexpr uint32_t kThinLock = 1;  // Bits 8-31: the owner's id. Bits 2-7: entries beyond the first.
inline constexpr uint32_t kMonitor = 2;   // Bits 2-31: the monitor's index.
inline constexpr uint32_t kHashed = 3;    // Bits 2-31: the identity hash.
inline constexpr unsigned kPayloadShift = 2;
inline constexpr unsigned kOwnerShift = 8;
}  // namespace status

class Object {
 public:
  Object() = delete;

  Class* klass() const { return class_; }
  std::atomic<uint32_t>& status() { return status_; }
  // For the allocator, on zeroed memory.
  void setClass(Class* klass) { class_ = klass; }

  template <typename T>
  T* address(size_t offset) {
    return reinterpret_cast<T*>(reinterpret_cast<char*>(this) + offset);
  }

  // Java fields race, so every access is atomic. A volatile one passes seq_cst.
  template <typename T>
  T load(size_t offset, std::memory_order order = std::memory_order_relaxed) {
    return std::atomic_ref<T>(*address<T>(offset)).load(order);
  }
  template <typename T>
  void store(size_t offset, std::type_identity_t<T> value,
             std::memory_order order = std::memory_order_relaxed) {
    std::atomic_ref<T>(*address<T>(offset)).store(value, order);
  }
  Ref loadRef(size_t offset, std::memory_order order = std::memory_order_relaxed) {
    return widen(load<Narrow>(offset, order));
  }
  void storeRef(size_t offset, Ref value, std::memory_order order = std::memory_order_relaxed) {
    store<Narrow>(offset, narrow(value.get()), order);
    markCard(address<char>(offset));
  }

  // The rest is for arrays, and checks neither bounds nor types.
  int32_t length() { return *address<int32_t>(kArrayLengthOffset); }
  template <typename T>
  std::span<T> elements() {
    return {address<T>(kArrayDataOffset), static_cast<size_t>(length())};
  }
  Ref element(size_t index) { return loadRef(kArrayDataOffset + index * sizeof(Narrow)); }
  void setElement(size_t index, Ref value) { storeRef(kArrayDataOffset + index * sizeof(Narrow), value); }

 private:
  LowPointer<Class> class_;
  std::atomic<uint32_t> status_;
};

}  // namespace jkiln
