#pragma once

#include <memory>

#include "runtime/base/settings.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/frame_roots.h"
#include "runtime/code/sampling.h"
#include "runtime/core/concurrency/java_threads.h"
#include "runtime/core/concurrency/monitor_table.h"
#include "runtime/core/concurrency/unblocking.h"
#include "runtime/core/execution/deoptimization_stress.h"
#include "runtime/core/image/boot_image.h"
#include "runtime/core/linking/linking_state.h"
#include "runtime/core/loading/class_memos.h"
#include "runtime/core/loading/dictionary.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/core/loading/unloading.h"
#include "runtime/core/objects/out_of_memory.h"
#include "runtime/heap/heap.h"
#include "runtime/jvmti/agents.h"
#include "runtime/library/intern_table.h"
#include "runtime/library/java_references.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/counters/counters.h"
#include "runtime/services/foreign/upcall_stubs.h"
#include "runtime/services/heap_dump/heap_dump.h"
#include "runtime/services/jni/jni_state.h"
#include "runtime/services/logging/logs.h"
#include "runtime/services/management/management.h"
#include "runtime/services/recorder/recorder.h"
#include "runtime/services/signals/signals.h"

namespace jkiln {

// The one VM that a process may have. Its members are all of its state, in the order of the layers. It is
// never destroyed, for daemon threads run on while the process exits.
class Vm : public Part<Vm> {
 public:
  // What has to be made first, or lies above the runtime.
  struct Ingredients {
    std::unique_ptr<Settings> settings;
    std::unique_ptr<Interpreter> interpreter;
    std::unique_ptr<Compiler> compiler;  // Null under -Xint.
    EmbedderHooks hooks;
  };

  // Makes every part and boots the class library on the calling thread, which it leaves in the Native state.
  // On failure it has printed the cause.
  static jint create(Ingredients ingredients, JavaVM** vm, JNIEnv** env);
  // Null until `create` has succeeded, and once the VM has shut down.
  static JavaVM* ifRunning() { return running; }

  // DestroyJavaVM: waits for the other threads that are not daemons, and runs the shutdown hooks.
  void destroy(Thread& thread);
  // Runtime.halt.
  [[noreturn]] void halt(Thread& thread, int32_t status);

 private:
  Vm(Ingredients ingredients, std::unique_ptr<Spaces> spaces);

  // Returns the cause if it cannot.
  std::string prepare();
  Thread& boot();
  void stopRunning(Thread& thread);

  static inline constinit std::atomic<JavaVM*> running = nullptr;

  const std::unique_ptr<Settings> settings_;
  const Options& options_ = settings_->options;

  BootImage image_{options_};  // It is first, for it brings classes.

  // model, threads and heap
  LoadedClasses classes_{image_.classes()};
  ThreadList threads_;
  Heap heap_;
  Collector& collector_ = heap_.collector();

  // code
  Tiers tiers_;
  HookSwitch hookSwitch_;
  Witnesses witnesses_;
  CodeRegistry code_;
  FrameRoots frameRoots_{collector_.roots()};
  Sampler sampler_{threads_};

  // library
  InternTable internTable_{collector_.roots(), heap_.spaces()};
  JavaReferences references_{options_.heap, heap_};

  // core
  Loading loading_;
  Dictionary dictionary_;
  ClassUnloader unloader_{collector_};
  Linking linking_;
  ClassMemos classMemos_{image_.memos()};
  OutOfMemoryErrors outOfMemoryErrors_;
  MonitorTable monitors_{collector_};
  Unblocker unblocker_;
  JavaThreads javaThreads_;
  DeoptimizationStress deoptimizationStress_{options_.compiler.stressDeopt};

  // services
  Jni jni_;
  UpcallStubs upcallStubs_;
  PendingSignals pendingSignals_;
  Management management_{options_, threads_, collector_, witnesses_};
  Logs logs_{witnesses_};
  Counters counters_{witnesses_};
  OutOfMemoryDumper outOfMemoryDumper_{witnesses_};
  jfr::Recorder recorder_{threads_, witnesses_};

  // jvmti
  jvmti::Agents agents_{hookSwitch_, collector_};

  std::unique_ptr<StoppedWorld> lastStop_;  // Once it has shut down.
};

}  // namespace jkiln
