#pragma once

#include "runtime/execution/exceptions.h"
#include "runtime/threads/thread.h"

namespace jkiln {

// For recursion in C++ whose depth a class file decides.
inline Throws<> checkStackRoom(Thread& thread) {
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > thread.nativeStackLimit) return {};
  return throwStackOverflow(thread);
}

}  // namespace jkiln
