#pragma once

#include <atomic>

#include "runtime/code/frames.h"
#include "runtime/threads/thread.h"

// The short way into a native method, from either tier. `arguments` are the first free slots of the value
// stack.
namespace jkiln {

// False too if the thread has other business.
[[gnu::always_inline]] inline bool hasRoomForNativeCall(const Thread& thread, const Slot* arguments) {
  const auto stackPointer = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return arguments <= thread.valueStackLimit &&
         stackPointer > thread.stackLimit.load(std::memory_order_relaxed);
}

// Null unless the method is a bound native one that takes no lock, and the thread has no other business.
inline NativeFunction directlyCallableFunction(const Thread& thread, const Method& method,
                                               const Slot* arguments) {
  const NativeFunction function = method.native.load(std::memory_order_acquire);
  return function != nullptr && hasRoomForNativeCall(thread, arguments) && !method.isSynchronized() ? function
                                                                                                    : nullptr;
}

inline void leaveNativeFrame(Thread& thread, const Frame& frame) {
  // Natives fill objects without constructors, and the library hands those to other threads as if finished.
  std::atomic_thread_fence(std::memory_order_release);
  thread.topFrame = frame.caller;
  std::atomic_signal_fence(std::memory_order_seq_cst);  // The result may overwrite the frame.
}

// A bound method has a MethodBody.
inline Frame& pushNativeFrame(Thread& thread, Method* method, Slot* arguments) {
  auto* frame = reinterpret_cast<Frame*>(arguments + method->argumentSlots);
  *frame = {
      .caller = thread.topFrame, .locals = arguments, .body = method->body.load(std::memory_order_acquire)};
  std::atomic_signal_fence(std::memory_order_release);  // A sample may read it at any moment.
  thread.topFrame = frame;
  return *frame;
}

inline Throws<Slot> runNativeFunction(Thread& thread, Method* method, NativeFunction function,
                                      Slot* arguments) {
  const Frame& frame = pushNativeFrame(thread, method, arguments);
  const Throws<Slot> result = function(thread, method, arguments);
  leaveNativeFrame(thread, frame);
  return result;
}

}  // namespace jkiln
