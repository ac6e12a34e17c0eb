#include "runtime/core/execution/stack_limits.h"

#include "runtime/code/stack_walk.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {
namespace {

bool isWithinGrace(const Thread& thread, uintptr_t stackPointer, const Slot* newestSlot) {
  const size_t reserveBytes =
      std::min(Thread::kReservedStackBytes, thread.nativeStackLimit - thread.control->nativeStackEnd);
  return stackPointer > thread.nativeStackLimit - reserveBytes / 4 &&
         newestSlot <= thread.valueStackLimit + Thread::kReservedValueSlots / 8;
}

// Such methods call only the library, and not deeply.
bool isInReservedMethod(const Thread& thread) {
  constexpr int kMostFrames = 128;
  StackWalk walk(thread);
  for (int depth = 0; depth < kMostFrames && !walk.done(); ++depth, walk.next()) {
    if (walk.method()->has(classfile::VmAnnotation::ReservedStackAccess)) return true;
  }
  return false;
}

}  // namespace

// The limits stay as they are, so each call beyond them comes here, and nothing has to be undone.
Throws<> passStackLimit(Thread& thread, const void* stackPointer, const Slot* newestSlot) {
  if (isWithinGrace(thread, reinterpret_cast<uintptr_t>(stackPointer), newestSlot) &&
      isInReservedMethod(thread))
    return {};
  return throwStackOverflow(thread);
}

}  // namespace jkiln
