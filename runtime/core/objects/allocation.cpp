#include "runtime/core/objects/allocation.h"

#include <atomic>

#include "runtime/base/settings.h"
#include "runtime/code/hooks.h"
#include "runtime/code/witness.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/objects/out_of_memory.h"
#include "runtime/core/objects/out_of_memory_actions.h"
#include "runtime/heap/bulk_access.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/object_walk.h"
#include "runtime/heap/thread_buffers.h"

namespace jkiln {
namespace {

// As in HotSpot, whose limit the class library's collections are written around.
constexpr int32_t kMaxArrayLength = INT32_MAX - 2;

[[gnu::noinline]] Throws<Object*> allocateSlowly(Thread& thread, Class* klass, size_t bytes,
                                                 size_t filledBytes) {
  Object* object =
      objectAt(the<Heap>().allocate(thread, bytes, klass->shape != Shape::PrimitiveArray, filledBytes));
  if (object == nullptr) return throwOutOfMemory(thread);
  object->setClass(klass);
  tellWitnesses(Topic::Allocations, &Witness::allocating, thread, *klass, bytes);
  return object;
}

// The caller completes the header, and publishes it.
[[gnu::always_inline]] inline Throws<Object*> allocate(Thread& thread, Class* klass, size_t bytes,
                                                       size_t filledBytes = 0) {
  Ref::expireAll();
  if (Object* object = tryAllocate(thread, klass, bytes)) [[likely]]
    return object;
  return allocateSlowly(thread, klass, bytes, filledBytes);
}

// A thread that is handed the object through a race must still find its header.
Ref publish(Object* object) {
  std::atomic_thread_fence(std::memory_order_release);
  return object;
}

[[gnu::noinline]] Ref report(Thread& thread, Hooks& hooks, Ref made) {
  const Local object(thread, made);
  hooks.allocated(thread, object);
  keepAsNew(object.get());
  return object.get();
}

Ref finish(Thread& thread, Object* object) {
  Hooks* hooks = hooksFor(Hook::Allocations);
  return hooks == nullptr ? publish(object) : report(thread, *hooks, publish(object));
}

Thrown throwNegativeSize(Thread& thread, int32_t length) {
  return throwFormatted(thread, "java/lang/NegativeArraySizeException", "{}", length);
}

Throws<Ref> allocateNested(Thread& thread, Class* arrayClass, std::span<const int32_t> lengths) {
  const Local array(thread, TRY(allocateArray(thread, arrayClass, lengths.front())));
  for (int32_t i = 0; lengths.size() > 1 && i < lengths.front(); ++i) {
    const Ref element = TRY(allocateNested(thread, arrayClass->component, lengths.subspan(1)));
    array->setElement(i, element);
  }
  return array.get();
}

}  // namespace

Throws<Ref> allocateInstance(Thread& thread, Class* klass) {
  if (klass->state.load(std::memory_order_acquire) == ClassState::Loaded) [[unlikely]]
    TRY(linkClass(thread, klass));
  return finish(thread, TRY(allocate(thread, klass, klass->instanceBytes)));
}

Throws<Ref> allocateArray(Thread& thread, Class* arrayClass, int32_t length, uint32_t filled) {
  if (length < 0) [[unlikely]]
    return throwNegativeSize(thread, length);
  if (length > kMaxArrayLength) [[unlikely]] {
    constexpr const char* kMessage = "Requested array size exceeds VM limit";
    reportExhaustion(thread, Resource::Other, kMessage);
    return throwNew(thread, "java/lang/OutOfMemoryError", kMessage);
  }
  // An agent would see it before it is filled.
  if (filled != 0 && hooksFor(Hook::Allocations) != nullptr) filled = 0;
  Object* array = TRY(allocate(thread, arrayClass, arrayClass->arrayBytes(length),
                               size_t{filled} << arrayClass->elementShift));
  array->store<int32_t>(kArrayLengthOffset, length);
  return finish(thread, array);
}

Throws<Ref> allocateMultiArray(Thread& thread, Class* arrayClass, std::span<const int32_t> lengths) {
  // JVMS 6.5: a negative count is an error even after a zero one.
  for (const int32_t length : lengths) {
    if (length < 0) return throwNegativeSize(thread, length);
  }
  return allocateNested(thread, arrayClass, lengths);
}

Throws<Ref> allocateMirror(Thread& thread, Class* classClass, Class* mirrored) {
  Object* mirror = TRY(allocate(thread, classClass, mirrorBytesOf(classClass, mirrored)));
  mirror->store<uint32_t>(kMirroredClassOffset, LowPointer<Class>(mirrored).address());
  return publish(mirror);
}

}  // namespace jkiln
