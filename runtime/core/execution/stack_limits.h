#pragma once

#include "runtime/code/frames.h"

// When a thread's stacks overflow. Each has a reserve beyond its limit. The start of that is for the
// library's @ReservedStackAccess methods (JEP 270), which would leave a lock broken if they were stopped
// halfway.
namespace jkiln {

// For frames beyond kUsualFrameSlots, and for those that are unpacked together. What is left holds the
// arguments of a call.
inline bool fitsValueStack(const Thread& thread, const Slot* end) {
  return end <= thread.valueStackLimit + Thread::kReservedValueSlots / 8 * 7;
}

[[gnu::cold]] Throws<> passStackLimit(Thread& thread, const void* stackPointer, const Slot* newestSlot);

// Throws StackOverflowError if the thread may not go on from these places in its two stacks.
inline Throws<> checkStackLimits(Thread& thread, const void* stackPointer, const Slot* newestSlot = nullptr) {
  if (reinterpret_cast<uintptr_t>(stackPointer) > thread.nativeStackLimit &&
      newestSlot <= thread.valueStackLimit)
    return {};
  return passStackLimit(thread, stackPointer, newestSlot);
}

// For recursion in C++ whose depth a class file decides.
inline Throws<> checkStackRoom(Thread& thread) {
  return checkStackLimits(thread, __builtin_frame_address(0));
}

}  // namespace jkiln
