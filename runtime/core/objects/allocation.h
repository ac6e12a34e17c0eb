#pragma once

#include <span>

#include "runtime/base/throws.h"
#include "runtime/model/class.h"
#include "runtime/model/handle.h"
#include "runtime/threads/thread.h"

// New objects are zeroed. Each function may collect, and throws OutOfMemoryError if that does not help.
namespace jkiln {

// Links the class, but does not initialize it. An object with a finalizer is registered by Object.<init>, not
// here.
Throws<Ref> allocateInstance(Thread& thread, Class* klass);
// These two throw NegativeArraySizeException too. The caller overwrites the first `filled` elements, which
// are primitive, and so they may be left as they are.
Throws<Ref> allocateArray(Thread& thread, Class* arrayClass, int32_t length, uint32_t filled = 0);
Throws<Ref> allocateMultiArray(Thread& thread, Class* arrayClass, std::span<const int32_t> lengths);
// The java.lang.Class object of `mirrored`, with room for its statics, and linked back to it.
Throws<Ref> allocateMirror(Thread& thread, Class* classClass, Class* mirrored);

// Object.clone, with its test for Cloneable; System.arraycopy, with all its checks.
Throws<Ref> cloneObject(Thread& thread, Handle original);
Throws<> copyArray(Thread& thread, Handle source, int32_t sourceIndex, Handle target, int32_t targetIndex,
                   int32_t length);

}  // namespace jkiln
