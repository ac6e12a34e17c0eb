#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/part.h"
#include "runtime/model/method_body.h"
#include "runtime/threads/thread.h"

namespace jkiln {

struct CompiledMethod;
class Loader;

// The groups of Hooks' functions, each of which is called only while it is armed.
enum class Hook : uint8_t {
  ClassFiles,
  Classes,
  Threads,
  Watching,
  Throws,
  Catches,
  Monitors,
  Allocations,
  Code,
  Natives,
  Process
};

// What has run out, where an OutOfMemoryError is about to be thrown.
enum class Resource : uint8_t { Heap, Threads, Other };

// A class file on its way into the VM.
struct OfferedClassFile {
  Loader* loader;
  std::string_view name;  // Empty if only the bytes know it.
  classfile::Bytes bytes;
  Handle protectionDomain;
  Class* redefined = nullptr;
  bool isRetransformation = false;
};

struct TransformedClassFile {
  std::vector<uint8_t> bytes;
  std::vector<uint8_t> retransformationBase;  // Empty if it is `bytes`.
  bool isChanged = false;
};

// What the interpreter does with an instruction that is watched.
enum class WatchVerdict : uint8_t {
  Run,
  ReturnEarly,  // The method's result is its first operand.
  RepeatCall,   // The frame goes, and its caller makes the call again.
};

// How the runtime tells agents what happens. runtime/jvmti implements it. A function that takes a Thread& is
// called in the Java state, and may run Java code.
class Hooks {
 public:
  // Hook::ClassFiles
  virtual TransformedClassFile transform(Thread& thread, const OfferedClassFile& offered) = 0;

  // Hook::Classes
  virtual void classLoaded(Thread& thread, Class& klass) = 0;
  virtual void classPrepared(Thread& thread, Class& klass) = 0;

  // Hook::Threads. A virtual thread is in transition while the library mounts or unmounts it.
  virtual void threadStarted(Thread& thread) = 0;
  virtual void threadEnded(Thread& thread) = 0;
  virtual void transitionBegins(Thread& thread, Handle virtualThread, bool mounts) = 0;
  virtual void transitionEnds(Thread& thread) = 0;

  // Hook::Watching, for the newest frame. The first is for a thread that is watched, and the others for a
  // body that mayBeWatched. `result` is null if the method has thrown.
  virtual void methodEntered(Thread& thread) = 0;
  virtual bool watches(const MethodBody& body, uint32_t bci) = 0;
  virtual WatchVerdict beforeInstruction(Thread& thread, Slot* stackTop) = 0;
  virtual void methodLeft(Thread& thread, Slot* result) = 0;

  // Hook::Throws and Hook::Catches. The exception is pending.
  virtual void exceptionThrown(Thread& thread) = 0;
  virtual void exceptionCaught(Thread& thread) = 0;

  // Hook::Monitors
  virtual void contentionBegins(Thread& thread, Handle object) = 0;
  virtual void contentionEnds(Thread& thread, Handle object) = 0;
  virtual void waitBegins(Thread& thread, Handle object, int64_t millis) = 0;
  virtual void waitEnds(Thread& thread, Handle object, bool hasTimedOut) = 0;

  // Hook::Allocations, for an object that the runtime has made.
  virtual void allocated(Thread& thread, Handle object) = 0;

  // Hook::Code. Neither may collect, and for the second the world is stopped.
  virtual void codeInstalled(const CompiledMethod& code) = 0;
  virtual void codeReleased(const CompiledMethod& code) = 0;

  // Hook::Natives: the function to bind, the prefixes of agents' wrappers, and a function of an agent's own
  // library or null.
  virtual void* nativeBound(Thread& thread, Method& method, void* function) = 0;
  virtual std::vector<std::string> nativePrefixes() = 0;
  virtual void* findFunction(const std::string& name) = 0;

  // Hook::Process
  virtual void exhausted(Thread& thread, Resource resource, const char* message) = 0;
  virtual void dumpRequested(Thread& thread) = 0;

 protected:
  ~Hooks() = default;
};

struct HookSwitch : Part<HookSwitch> {
  std::atomic<uint32_t> armed = 0;  // A bit for each Hook.
  Hooks* hooks = nullptr;
  // A body is watched while its stamp is of this epoch, so a new epoch ends all watching at once. Both
  // change only while the world is stopped.
  uint32_t epoch = 1;
};

// Null unless it is armed.
inline Hooks* hooksFor(Hook hook) {
  const HookSwitch& all = the<HookSwitch>();
  return (all.armed.load(std::memory_order_acquire) >> std::to_underlying(hook) & 1) != 0 ? all.hooks
                                                                                          : nullptr;
}

inline uint32_t watchStampFor(Watch watch) {
  return the<HookSwitch>().epoch << 2 | std::to_underlying(watch);
}

inline Watch watchOf(const MethodBody& body) {
  return body.watchStamp >> 2 == the<HookSwitch>().epoch ? static_cast<Watch>(body.watchStamp & 3)
                                                         : Watch::None;
}

inline bool mayBeWatched(const MethodBody& body) {
  return body.method->isWatched || watchOf(body) != Watch::None;
}

// Where a frame of Java code meets the pending exception, which may have been reported in a newer one.
void reportThrow(Thread& thread);

}  // namespace jkiln
