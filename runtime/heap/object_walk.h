#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>

#include "runtime/base/alignment.h"
#include "runtime/heap/range.h"
#include "runtime/model/class.h"

// How collectors read objects: their headers, sizes and reference slots.
namespace jkiln {

// An object's two header words. No class has an address as low as the tags.
struct alignas(8) Header {
  static constexpr uint32_t kForwardedTag = 1;
  static constexpr uint32_t kGapTag = 2;

  uint32_t classWord;
  uint32_t payload;  // The status word, the new place of a forwarded object, or the size of a gap.

  static Header forwardedTo(Narrow copy) { return {kForwardedTag, static_cast<uint32_t>(copy)}; }
  static Header gap(size_t bytes) { return {kGapTag, static_cast<uint32_t>(bytes)}; }

  bool isForwarded() const { return classWord == kForwardedTag; }
  bool isGap() const { return classWord == kGapTag; }
  Narrow forwardee() const { return static_cast<Narrow>(payload); }
  const Class* klass() const { return LowPointer<Class>::fromAddress(classWord); }
};

inline Header& headerOf(Object* object) { return *object->address<Header>(0); }

// The header, less an object's status word, which the program may be changing.
inline Header classAndGapOf(Object* object) {
  const uint32_t classWord = headerOf(object).classWord;
  return {classWord, classWord == Header::kGapTag ? headerOf(object).payload : 0};
}

// Keeps a space walkable across memory that holds no object.
inline void writeGap(Range range) {
  if (range.bytes() != 0) headerOf(objectAt(range.start)) = Header::gap(range.bytes());
}

// A stale pointer into it then finds no class.
inline void poison(Range range) { std::memset(reinterpret_cast<void*>(range.start), 0xdb, range.bytes()); }

// For a slot that the program may be writing.
inline Narrow loadSlot(const Narrow* slot) {
  return std::atomic_ref(*const_cast<Narrow*>(slot)).load(std::memory_order_relaxed);
}

inline bool isReferenceShape(Shape shape) {
  return shape >= Shape::SoftReference && shape <= Shape::PhantomReference;
}

inline const Class* mirroredBy(Object* mirror) {
  return *mirror->address<LowPointer<Class>>(kMirroredClassOffset);
}

inline size_t mirrorBytesOf(const Class* classClass, const Class* mirrored) {
  return alignObject(std::max(classClass->instanceBytes, mirrored->mirrorBytes));
}

[[gnu::always_inline]] inline size_t sizeOf(Object* object, const Class* klass) {
  if (klass->shape == Shape::Instance) [[likely]]
    return klass->instanceBytes;
  if (klass->isArray()) return klass->arrayBytes(static_cast<uint32_t>(object->length()));
  return klass->shape == Shape::Mirror ? mirrorBytesOf(klass, mirroredBy(object)) : klass->instanceBytes;
}

inline Range rangeOf(Object* object) {
  return {addressOf(object), addressOf(object) + sizeOf(object, object->klass())};
}

// Calls `visit(first, end)` for each run of reference slots, but not for a Reference's referent.
template <typename Visit>
[[gnu::always_inline]] inline void forEachRun(Object* object, const Class* klass, Visit visit) {
  const Shape shape = klass->shape;
  for (const ReferenceRun run : klass->references) {
    auto* first = object->address<Narrow>(run.offset);
    visit(first, first + run.count);
  }
  if (shape == Shape::ReferenceArray) {
    auto* first = object->address<Narrow>(kArrayDataOffset);
    visit(first, first + object->length());
  } else if (shape == Shape::Mirror) [[unlikely]] {
    const ReferenceRun statics = mirroredBy(object)->staticReferences;
    auto* first = object->address<Narrow>(statics.offset);
    visit(first, first + statics.count);
  }
}

// Objects that refer to each other were mostly made together, in an order that the processor's own
// prefetcher does not follow. With this a binary tree is copied more than twice as fast.
[[gnu::always_inline]] inline void prefetchNeighbours(Object* object) {
  constexpr size_t kDistanceBytes = 512;
  __builtin_prefetch(objectAt(addressOf(object) + kDistanceBytes));
  __builtin_prefetch(objectAt(addressOf(object) - kDistanceBytes));
}

// Backwards, so that a stack gives them up in the order in which programs usually read them.
template <typename Visit>
[[gnu::always_inline]] inline void forEachSlot(Object* object, const Class* klass, Visit visit) {
  forEachRun(object, klass, [&] [[gnu::always_inline]] (const Narrow* first, Narrow* end) {
    for (Narrow* slot = end; slot != first;) {
      visit(--slot);
    }
  });
}

}  // namespace jkiln
