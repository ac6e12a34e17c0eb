#include <atomic>
#include <cstring>

#include "classfile/descriptor.h"
#include "runtime/execution/calls.h"
#include "runtime/execution/exceptions.h"
#include "runtime/heap/allocation.h"
#include "runtime/heap/object_walk.h"

// Object.clone and System.arraycopy. The messages are HotSpot's.
namespace jkiln {
namespace {

constexpr std::string_view kArrayStore = "java/lang/ArrayStoreException";
constexpr std::string_view kOutOfBounds = "java/lang/ArrayIndexOutOfBoundsException";

constinit KnownClass cloneableClass("java/lang/Cloneable");
constinit KnownMethod registerFinalizer("java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V");

// As memmove, which does not promise that a racing thread never sees half of a reference.
void moveWords(Narrow* to, const Narrow* from, size_t count) {
  using Group [[gnu::vector_size(16), gnu::aligned(4)]] = uint32_t;
  constexpr size_t kGroupWords = sizeof(Group) / sizeof(Narrow);
  const auto moveGroup = [&](size_t i) {
    *reinterpret_cast<volatile Group*>(to + i) = *reinterpret_cast<const volatile Group*>(from + i);
  };
  const auto moveWord = [&](size_t i) {
    *static_cast<volatile Narrow*>(to + i) = *static_cast<const volatile Narrow*>(from + i);
  };
  if (addressOf(to) - addressOf(from) >= count * sizeof(Narrow)) {
    size_t i = 0;
    for (; i + kGroupWords <= count; i += kGroupWords) {
      moveGroup(i);
    }
    for (; i < count; ++i) {
      moveWord(i);
    }
  } else {
    for (; count >= kGroupWords; count -= kGroupWords) {
      moveGroup(count - kGroupWords);
    }
    for (; count > 0; --count) {
      moveWord(count - 1);
    }
  }
}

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

}  // namespace

Throws<Ref> cloneObject(Thread& thread, Handle original) {
  Class* klass = original->klass();
  if (!klass->isArray() && (isReferenceShape(klass->shape) || !cloneableClass.isInstance(original.get()))) {
    return throwNew(thread, "java/lang/CloneNotSupportedException", klass->javaName());
  }
  const Local copy(thread, klass->isArray() ? TRY(allocateArray(thread, klass, original->length()))
                                            : TRY(allocateInstance(thread, klass)));
  // The copy is young, or has all its cards marked.
  const size_t bytes = sizeOf(copy.get().get(), klass) - kHeaderBytes;
  if (klass->shape == Shape::PrimitiveArray) {
    std::memcpy(copy->address<char>(kHeaderBytes), original->address<char>(kHeaderBytes), bytes);
  } else {
    moveWords(copy->address<Narrow>(kHeaderBytes), original->address<Narrow>(kHeaderBytes),
              bytes / sizeof(Narrow));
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
  const auto count = static_cast<size_t>(length);
  if (!holdsReferences) {
    std::memmove(target->address<char>(targetOffset), source->address<char>(sourceOffset), count << shift);
    return {};
  }

  auto* sourceSlots = source->address<Narrow>(sourceOffset);
  auto* targetSlots = target->address<Narrow>(targetOffset);
  size_t copied = count;
  if (from == to || from->component->isSubtypeOf(to->component)) {
    moveWords(targetSlots, sourceSlots, count);
  } else {
    copied = copyChecked(targetSlots, sourceSlots, count, to->component);
  }
  markCards(targetSlots, copied * sizeof(Narrow));
  if (copied != count) return throwElementMismatch(thread, from->component, to->component);
  return {};
}

}  // namespace jkiln
