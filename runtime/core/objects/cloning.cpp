#include <atomic>
#include <cstring>

#include "classfile/descriptor.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/instructions.h"
#include "runtime/core/execution/slices.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/heap/bulk_access.h"
#include "runtime/heap/object_walk.h"
#include "runtime/library/known.h"

// Object.clone and System.arraycopy. The messages are HotSpot's.
namespace jkiln {
namespace {

constexpr std::string_view kArrayStore = "java/lang/ArrayStoreException";
constexpr std::string_view kOutOfBounds = "java/lang/ArrayIndexOutOfBoundsException";

constinit const KnownClass cloneableClass("java/lang/Cloneable");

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
    copyContents(original.get().get(), copy.get().get());
  }
  std::atomic_thread_fence(std::memory_order_release);
  if (klass->hasFinalizer) TRY(registerFinalizer(thread, copy.get()));
  return copy.get();
}

Throws<> copyArray(Thread& thread, Handle source, int32_t sourceIndex, Handle target, int32_t targetIndex,
                   int32_t length) {
  if (!source || !target) return throwNew(thread, "java/lang/NullPointerException");
  const Class* from = source->klass();
  const Class* to = target->klass();
  if (!areCopyCompatible(from, to)) return throwMismatch(thread, from, to);
  if (!isWithinArray(source.get().get(), sourceIndex, length) ||
      !isWithinArray(target.get().get(), targetIndex, length)) {
    return throwBadRange(thread, source.get().get(), sourceIndex, target.get().get(), targetIndex, length);
  }

  const unsigned shift = from->elementShift;
  const bool movesUp = source.get() == target.get() && sourceIndex < targetIndex;
  return forEachSlice(thread, static_cast<size_t>(length) << shift, movesUp ? Direction::Down : Direction::Up,
                      [&](size_t offset, size_t bytes) -> Throws<> {
                        const size_t skipped = offset >> shift;
                        if (copyElements({source.get().get(), sourceIndex + skipped, target.get().get(),
                                          targetIndex + skipped, bytes >> shift}))
                          return {};
                        return throwElementMismatch(thread, from->component, to->component);
                      });
}

}  // namespace jkiln
