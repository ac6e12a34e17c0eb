#include <atomic>
#include <cstring>

#include "classfile/descriptor.h"
#include "runtime/execution/calls.h"
#include "runtime/execution/exceptions.h"
#include "runtime/heap/allocation.h"
#include "runtime/heap/element_moves.h"
#include "runtime/heap/object_walk.h"
#include "runtime/threads/slices.h"

// Object.clone and System.arraycopy. The messages are HotSpot's.
namespace jkiln {
namespace {

constexpr std::string_view kArrayStore = "java/lang/ArrayStoreException";
constexpr std::string_view kOutOfBounds = "java/lang/ArrayIndexOutOfBoundsException";

constinit KnownClass cloneableClass("java/lang/Cloneable");
constinit KnownMethod registerFinalizer("java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V");

std::string_view elementName(const Class* arrayClass) {
  return arrayClass->shape == Shape::ReferenceArray ? "object array" : arrayClass->component->name;
}

[[gnu::cold]] Thrown throwMismatch(Thread& thread, const Class* from, const Class* to) {
  if (!from->isArray() || !to->isArray()) {
    return throwFormatted(thread, kArrayStore, "arraycopy: {} type {} is not an array",
                          from->isArray() ? "destination" : "source",
                          (from->isArray() ? to : from)->javaName());
  }
  return throwFormatted(thread, kArrayStore, "arraycopy: type mismatch: can not copy {}[] into {}[]",
                        elementName(from), elementName(to));
}

[[gnu::cold]] Thrown throwElementMismatch(Thread& thread, const Class* from, const Class* to) {
  if (!to->isSubtypeOf(from)) {
    return throwFormatted(thread, kArrayStore, "arraycopy: type mismatch: can not copy {}[] into {}[]",
                          from->javaName(), to->javaName());
  }
  return throwFormatted(thread, kArrayStore,
                        "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the "
                        "type of the destination array, {}",
                        from->javaName(), to->javaName());
}

[[gnu::cold]] Thrown throwBadRange(Thread& thread, Object* source, int64_t sourceIndex, Object* target,
                                   int64_t targetIndex, int64_t length) {
  const auto outOfBounds = [&](std::string_view what, int64_t index, Object* array) {
    return throwFormatted(thread, kOutOfBounds, "arraycopy: {} index {} out of bounds for {}[{}]", what,
                          index, elementName(array->klass()), array->length());
  };
  if (sourceIndex < 0) return outOfBounds("source", sourceIndex, source);
  if (targetIndex < 0) return outOfBounds("destination", targetIndex, target);
  if (length < 0) return throwFormatted(thread, kOutOfBounds, "arraycopy: length {} is negative", length);
  if (sourceIndex + length > source->length())
    return outOfBounds("last source", sourceIndex + length, source);
  return outOfBounds("last destination", targetIndex + length, target);
}

// Returns how many elements were copied before one of the wrong type. The arrays are distinct.
size_t copyChecked(Narrow* to, Narrow* from, size_t count, const Class* bound) {
  for (size_t i = 0; i < count; ++i) {
    const Narrow element = std::atomic_ref(from[i]).load(std::memory_order_relaxed);
    if (element != Narrow::Null && !widen(element)->klass()->isSubtypeOf(bound)) return i;
    std::atomic_ref(to[i]).store(element, std::memory_order_relaxed);
  }
  return count;
}

Throws<> copyElements(Thread& thread, const Class* from, void* source, const Class* to, void* target,
                      size_t bytes) {
  size_t copiedBytes = bytes;
  if (from->elementShift == 0) {
    std::memmove(target, source, bytes);
  } else if (from == to || from->component->isSubtypeOf(to->component)) {
    moveWholeElements(target, source, bytes);
  } else {
    copiedBytes = sizeof(Narrow) * copyChecked(static_cast<Narrow*>(target), static_cast<Narrow*>(source),
                                               bytes / sizeof(Narrow), to->component);
  }
  if (to->shape == Shape::ReferenceArray) markCards(target, copiedBytes);
  if (copiedBytes != bytes) return throwElementMismatch(thread, from->component, to->component);
  return {};
}

}  // namespace

Throws<Ref> cloneObject(Thread& thread, Handle original) {
  Class* klass = original->klass();
  if (!klass->isArray() && (isReferenceShape(klass->shape) || !cloneableClass.isInstance(original.get()))) {
    return throwNew(thread, "java/lang/CloneNotSupportedException", klass->javaName());
  }
  const Local copy(thread, klass->isArray() ? TRY(allocateArray(thread, klass, original->length()))
                                            : TRY(allocateInstance(thread, klass)));
  if (klass->isArray()) {
    TRY(copyArray(thread, original, 0, copy, 0, copy->length()));
  } else {
    // The copy is young.
    moveWholeElements(copy->address<char>(kHeaderBytes), original->address<char>(kHeaderBytes),
                      klass->instanceBytes - kHeaderBytes);
  }
  std::atomic_thread_fence(std::memory_order_release);
  if (klass->hasFinalizer) TRY(call(thread, registerFinalizer, copy));
  return copy.get();
}

Throws<> copyArray(Thread& thread, Handle source, int32_t sourceIndex, Handle target, int32_t targetIndex,
                   int32_t length) {
  if (!source || !target) return throwNew(thread, "java/lang/NullPointerException");
  const Class* from = source->klass();
  const Class* to = target->klass();
  const bool holdsReferences = from->shape == Shape::ReferenceArray && to->shape == Shape::ReferenceArray;
  if (!holdsReferences && (from != to || !from->isArray())) return throwMismatch(thread, from, to);
  if ((sourceIndex | targetIndex | length) < 0 || length > source->length() - sourceIndex ||
      length > target->length() - targetIndex) {
    return throwBadRange(thread, source.get().get(), sourceIndex, target.get().get(), targetIndex, length);
  }

  const unsigned shift = from->elementShift;
  const size_t sourceOffset = kArrayDataOffset + (static_cast<size_t>(sourceIndex) << shift);
  const size_t targetOffset = kArrayDataOffset + (static_cast<size_t>(targetIndex) << shift);
  const bool movesUp = source.get() == target.get() && sourceIndex < targetIndex;
  return forEachSlice(thread, static_cast<size_t>(length) << shift, movesUp ? Direction::Down : Direction::Up,
                      [&](size_t offset, size_t bytes) {
                        return copyElements(thread, from, source->address<char>(sourceOffset + offset), to,
                                            target->address<char>(targetOffset + offset), bytes);
                      });
}

}  // namespace jkiln
