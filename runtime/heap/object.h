#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <span>

#include "runtime/abi/object_layout.h"
#include "runtime/base/metadata_arena.h"
#include "runtime/heap/barrier.h"
#include "runtime/model/object_alignment.h"
#include "runtime/model/ref.h"

// The one way in which C++ reads and writes objects, with bulk_access.h. Only the collector goes round it.

namespace jkiln {

struct Class;

inline Narrow narrow(const Object* object) {
  return static_cast<Narrow>(reinterpret_cast<uintptr_t>(object) >> referenceShift);
}

inline Object* widen(Narrow reference) {
  return reinterpret_cast<Object*>(static_cast<uintptr_t>(reference) << referenceShift);
}

// What may be read and written with no barrier.
template <typename T>
concept Unbarriered = !std::same_as<T, Narrow>;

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
  template <Unbarriered T>
  T load(size_t offset, std::memory_order order = std::memory_order_relaxed) {
    return atomicAt<T>(offset).load(order);
  }
  template <Unbarriered T>
  void store(size_t offset, std::type_identity_t<T> value,
             std::memory_order order = std::memory_order_relaxed) {
    atomicAt<T>(offset).store(value, order);
  }

  Ref loadRef(size_t offset, std::memory_order order = std::memory_order_relaxed) {
    return widen(atomicAt<Narrow>(offset).load(order));
  }
  void storeRef(size_t offset, Ref value, std::memory_order order = std::memory_order_relaxed) {
    atomicAt<Narrow>(offset).store(narrow(value.get()), order);
    writeBarrier(address<Narrow>(offset));
  }
  // Returns what was there.
  Ref compareAndExchangeRef(size_t offset, Ref expected, Ref value) {
    Narrow found = narrow(expected.get());
    if (atomicAt<Narrow>(offset).compare_exchange_strong(found, narrow(value.get())))
      writeBarrier(address<Narrow>(offset));
    return widen(found);
  }

  // The rest is for arrays, and checks neither bounds nor types.
  int32_t length() { return *address<int32_t>(kArrayLengthOffset); }
  template <Unbarriered T>
  std::span<T> elements() {
    return {address<T>(kArrayDataOffset), static_cast<size_t>(length())};
  }
  Ref element(size_t index) { return loadRef(kArrayDataOffset + index * sizeof(Narrow)); }
  void setElement(size_t index, Ref value) { storeRef(kArrayDataOffset + index * sizeof(Narrow), value); }

 private:
  template <typename T>
  std::atomic_ref<T> atomicAt(size_t offset) {
    return std::atomic_ref<T>(*address<T>(offset));
  }

  LowPointer<Class> class_;
  std::atomic<uint32_t> status_;
};

inline Class* classOfMirror(Ref mirror) {
  return LowPointer<Class>::fromAddress(mirror->load<uint32_t>(kMirroredClassOffset));
}

}  // namespace jkiln
