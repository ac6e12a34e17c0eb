#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "runtime/model/handle.h"
#include "runtime/model/slot.h"
#include "runtime/threads/diverted_returns.h"

namespace jkiln {

struct CompiledExit;
struct ContinuationEntry;
struct Frame;
struct FrozenCallers;
struct JniEnvironment;
class ThreadControl;

enum class ThreadState : uint32_t {
  Java,    // Running Java code or the VM's own. It may touch the heap, and a safepoint waits for it.
  Native,  // In foreign code, or blocked. It touches neither the heap nor its frames.
};

// Whether a thread has to stay in the Native state, and for whom. See stopping.h.
enum class Hold : uint32_t { None, ForHandshake, ForWorld };

// Before which instructions the interpreter tells a debugger: see runtime/code/hooks.h.
enum class Watch : uint8_t { None, Returns, All };

// A Java thread. Everything on a Java path is handed it, and a function that takes one may collect.
class Thread : public LocalList {
 public:
  // In `stackLimit`: every check fails, so the thread comes to the runtime. Negative as a signed number.
  static constexpr uintptr_t kAttentionNeeded = UINTPTR_MAX;
  // Below the native stack's limit, for the VM, for foreign code, and to make a StackOverflowError.
  static constexpr size_t kReservedStackBytes = size_t{192} * 1024;
  // Above the value stack's limit, as stack_limits.h describes.
  static constexpr size_t kReservedValueSlots = size_t{32} * 1024;

  // A frame may be pushed while the stack pointer is above this. One compare is stack check and poll.
  std::atomic<uintptr_t> stackLimit = 0;
  // The allocation buffer: zeroed memory from top to end. A safepoint may empty it.
  uintptr_t allocationTop = 0;
  uintptr_t allocationEnd = 0;
  // The status word of an object that this thread has locked once. A virtual thread may bring its own.
  uint32_t lockWord = 0;
  // So many entries of the monitor of `reentered`, which the thread owns, are counted here and not in the
  // object. So compiled code enters it again with no atomic instruction.
  uint32_t reentries = 0;
  Object* reentered = nullptr;  // A root. A collection clears it if there are none.
  // Once the thread has met an inflated lock: the monitors that compiled code reaches by itself, which are
  // those of the status words below the limit.
  uint32_t monitorStatusLimit = 0;
  void* firstMonitor = nullptr;
  std::atomic<ThreadState> state = ThreadState::Native;
  std::atomic<Hold> hold = Hold::None;
  // Unless it is None, the thread calls no compiled code, and always needs attention.
  Watch watch = Watch::None;

  // Roots.
  Object* exception = nullptr;      // The pending one.
  Object* object = nullptr;         // The java.lang.Thread; null for the VM's own threads.
  Object* currentObject = nullptr;  // That, or the virtual thread that it carries.
  Object* scopedValueCache = nullptr;
  std::vector<Object*> interpreterLocks;  // The monitors that interpreted frames hold, oldest first.

  std::vector<Object*> jniMonitors;  // One for each of JNI's MonitorEnter, to be undone when the thread ends.

  // The stacks, whose formats are those of runtime/code/frames.h.
  Frame* topFrame = nullptr;
  CompiledExit* topExit = nullptr;
  Slot* valueStackBase = nullptr;  // It grows upwards.
  Slot* valueStackLimit = nullptr;
  uintptr_t nativeStackLimit = 0;  // What `stackLimit` holds when no attention is needed.
  DivertedReturns<> divertedReturns;
  std::vector<Slot> osrValues;  // What the newest on-stack replacement was handed.
  uint32_t javaCallDepth = 0;   // The calls from C++ to Java that are under way.

  ContinuationEntry* continuation = nullptr;     // The innermost that is running.
  const FrozenCallers* frozenCallers = nullptr;  // Its frames that have yet to thaw.
  const Frame* mountFrame = nullptr;  // The newest frame of the carrier, while a virtual thread runs.

  JniEnvironment* jni = nullptr;
  ThreadControl* control = nullptr;

  // `object`, for another thread that does not hold this one.
  Object* javaThread() const { return __atomic_load_n(&object, __ATOMIC_RELAXED); }
  void setJavaThread(Object* javaThread) { __atomic_store_n(&object, javaThread, __ATOMIC_RELAXED); }

  bool hasJavaFrames() const { return topFrame != nullptr || topExit != nullptr; }

  bool needsAttention() const { return stackLimit.load(std::memory_order_relaxed) == kAttentionNeeded; }
  // The steps of a poll, which `attend` (runtime/core/execution/polling.h) takes. The request is cleared
  // before its reasons are read, so that one that comes meanwhile stays.
  void clearAttention() { stackLimit.store(nativeStackLimit); }
  void stopIfHeld();
  // In the Java state, where a wait has ended or foreign code has returned. It may collect.
  void stopIfSuspended() {
    if (needsAttention()) [[unlikely]]
      waitWhileSuspended();
  }
  void waitWhileSuspended();
  // Changes nativeStackLimit without losing a request for attention.
  void setNativeStackLimit(uintptr_t limit);

  void enterNative();
  // Waits until the thread is not held.
  void leaveNative() {
    JKILN_ASSERT(state == ThreadState::Native);
    state.store(ThreadState::Java);
    if (hold.load() != Hold::None) [[unlikely]]
      stopIfHeld();
  }

  // The thread of the calling OS thread, or null. For entry points that are given no JNIEnv, and signals.
  static Thread* current();
};

// Lets safepoints go ahead while the thread runs foreign code or blocks.
class NativeScope {
 public:
  explicit NativeScope(Thread& thread) : thread_(thread) { thread.enterNative(); }
  NativeScope(const NativeScope&) = delete;
  NativeScope& operator=(const NativeScope&) = delete;
  ~NativeScope() { thread_.leaveNative(); }

 private:
  Thread& thread_;
};

// The reverse: lets a thread that is in the Native state touch the heap.
class JavaScope {
 public:
  explicit JavaScope(Thread& thread) : thread_(thread) { thread.leaveNative(); }
  JavaScope(const JavaScope&) = delete;
  JavaScope& operator=(const JavaScope&) = delete;
  ~JavaScope() { thread_.enterNative(); }

 private:
  Thread& thread_;
};

}  // namespace jkiln
