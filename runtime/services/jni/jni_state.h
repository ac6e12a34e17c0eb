#pragma once

#include <jni.h>

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"
#include "runtime/heap/roots.h"
#include "runtime/threads/thread_list.h"

namespace jkiln {

// What a program that embeds the VM wants called before the VM ends the process.
struct EmbedderHooks {
  void (*exit)(jint status) = nullptr;
  void (*abort)() = nullptr;
};

// Gives each thread its JNIEnv, whose local references are roots.
class Jni final : public Part<Jni>, ThreadObserver, ThreadRootSource {
 public:
  Jni(ThreadList& threads, RootSet& roots, const JNIInvokeInterface_& invocationFunctions,
      EmbedderHooks embedderHooks);

  JavaVM javaVm;
  const EmbedderHooks hooks;
  void* libjava = nullptr;                      // See openJavaLibrary.
  Mutex bindingMutex{LockRank::NativeBinding};  // For the function that a native method is bound to.

 private:
  void threadCreated(Thread& thread) override;
  void threadDestroyed(Thread& thread) override;
  void visitThread(Thread& thread, RootVisitor& visitor) override;
};

}  // namespace jkiln
