#include "runtime/core/concurrency/java_threads.h"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/code/hooks.h"
#include "runtime/code/witness.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/library_calls.h"
#include "runtime/core/execution/mapped_faults.h"
#include "runtime/core/objects/out_of_memory_actions.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/thread_object.h"
#include "runtime/threads/thread_life.h"

namespace jkiln {
namespace {

constexpr std::string_view kThread = "java/lang/Thread";
constexpr std::string_view kGroup = "java/lang/ThreadGroup";

constinit const KnownClass threadClass(kThread);
constinit const KnownMethod initNamed(kThread, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
constinit const KnownMethod initUnnamed(kThread, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V");
constinit const KnownMethod runMethod(kThread, "run", "()V");
constinit const KnownMethod exitMethod(kThread, "exit", "()V");
constinit const KnownMethod dispatchUncaught(kThread, "dispatchUncaughtException",
                                             "(Ljava/lang/Throwable;)V");
constinit const KnownMethod initSystemGroup(kGroup, "<init>", "()V");
constinit const KnownMethod initGroup(kGroup, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");

void bind(Thread& thread, Ref object, bool isDaemon) {
  thread.setJavaThread(object.get());
  thread.currentObject = object.get();
  thread.control->isDaemon = isDaemon;
  the<JavaThreads>().census.add(isDaemon);
  ThreadObject(object).setControl(thread.control);
  ThreadObject(object).setStatus(ThreadStatus::Runnable);
}

void unbind(Thread& thread, ThreadStatus status) {
  const ThreadObject object(thread.object);
  thread.setJavaThread(nullptr);
  thread.currentObject = nullptr;
  object.setStatus(status);
  object.setControl(nullptr);
  the<JavaThreads>().census.remove(thread.control->isDaemon);
}

// For a thread that is already running. The constructor copies the priority of the current thread,
// which is the very one being made.
Throws<> createOwnObject(Thread& thread, std::string_view name, Handle group, bool isDaemon) {
  const Local object(thread, TRY(allocateInstance(thread, TRY(initializeKnown(thread, threadClass)))));
  ThreadObject(object.get()).setPriority(ThreadObject::kNormalPriority);
  ThreadObject(object.get()).setDaemon(isDaemon);
  bind(thread, object.get(), isDaemon);
  const Local nameString(thread, name.empty() ? Ref() : TRY(newString(thread, name)));
  TRY(call(thread, name.empty() ? initUnnamed : initNamed, object, group, nameString));
  // The constructor has cleared these, or has only now made their holder.
  ThreadObject(object.get()).setDaemon(isDaemon);
  ThreadObject(object.get()).setStatus(ThreadStatus::Runnable);
  return {};
}

Throws<> joinGroup(Thread& thread, std::string_view name, Handle group, bool isDaemon) {
  TRY(createOwnObject(thread, name, group, isDaemon));
  return addToThreadGroup(thread, group, Handle(&thread.object));
}

void announce(Thread& thread) {
  tellWitnesses(Topic::Threads, &Witness::threadBegan, thread);
  if (Hooks* hooks = hooksFor(Hook::Threads)) hooks->threadStarted(thread);
}

void reportUncaught(Thread& thread, Handle object) {
  const Local uncaught(thread, takeException(thread));
  if (!call(thread, dispatchUncaught, object, uncaught).threw()) return;
  const std::string handlerFailure = takeException(thread)->klass()->javaName();
  os::writeAll(STDERR_FILENO,
               fmt::format("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
                           handlerFailure, ThreadObject(object.get()).name()));
}

void endJavaLife(Thread& thread) {
  const Local object(thread, thread.object);
  std::ignore = throwDeferredMappedFault(thread);
  if (thread.exception != nullptr) reportUncaught(thread, object);
  thread.control->pendingStop = nullptr;
  if (call(thread, exitMethod, object).threw()) takeException(thread);
  if (Hooks* hooks = hooksFor(Hook::Threads)) hooks->threadEnded(thread);
  tellWitnesses(Topic::Threads, &Witness::threadEnded, thread);
  // The thread's lock word will serve another, which would then hold whatever this one still does.
  for (Object* lock : std::exchange(thread.jniMonitors, {})) {
    static_cast<void>(exitMonitor(thread, lock));  // Java code may have left it already.
  }

  // Thread.join waits on the object for as long as it is alive.
  const MonitorScope lock(thread, object);
  unbind(thread, ThreadStatus::Terminated);
  JKILN_CHECK(!notifyMonitor(thread, object, /*all=*/true).threw());
}

Throws<> runThreadObject(Thread& thread) {
  if (!ThreadObject(thread.object).isStillborn()) TRY(call(thread, runMethod, Handle(&thread.object)));
  return {};
}

Thrown throwCannotStart(Thread& thread) {
  constexpr const char* kMessage =
      "unable to create native thread: possibly out of memory or process/resource limits reached";
  reportExhaustion(thread, Resource::Threads, kMessage);
  return throwNew(thread, "java/lang/OutOfMemoryError", kMessage);
}

Throws<> start(Thread& thread, Handle object, const ThreadBody& body) {
  const int64_t requestedBytes = ThreadObject(object.get()).requestedStackBytes();
  const std::string name = ThreadObject(object.get()).name();
  Thread* child = nullptr;
  {
    const NativeScope scope(thread);
    child = createThread(requestedBytes > 0 ? requestedBytes : vmOptions().threads.stackBytes);
  }
  if (child == nullptr) return throwCannotStart(thread);

  bind(*child, object.get(), ThreadObject(object.get()).isDaemon());
  tellWitnesses(Topic::Threads, &Witness::threadStarting, thread, *child);
  const bool launched = launchThread(*child, name, [body](Thread& self) {
    const JavaScope scope(self);
    announce(self);
    static_cast<void>(body(self));  // What it throws stays pending, and is reported next.
    endJavaLife(self);
  });
  if (launched) return {};
  unbind(*child, ThreadStatus::New);
  {
    const NativeScope scope(thread);
    destroyThread(*child);
  }
  return throwCannotStart(thread);
}

}  // namespace

Throws<> createMainThreadObject(Thread& thread) {
  the<JavaThreads>().systemGroup = Global(TRY(construct(thread, initSystemGroup)));
  const Local name(thread, TRY(newString(thread, "main")));
  the<JavaThreads>().mainGroup =
      Global(TRY(construct(thread, initGroup, Handle(the<JavaThreads>().systemGroup), name)));
  // System.initPhase1 adds it to its group, where groups list their threads.
  return createOwnObject(thread, "main", the<JavaThreads>().mainGroup, /*isDaemon=*/false);
}

Handle systemThreadGroup() { return the<JavaThreads>().systemGroup; }

Thread* attachJavaThread(std::string_view name, Handle group, bool isDaemon) {
  Thread* thread = attachThread();
  if (thread == nullptr) return nullptr;
  {
    const JavaScope scope(*thread);
    if (!joinGroup(*thread, name, group ? group : Handle(the<JavaThreads>().mainGroup), isDaemon).threw()) {
      announce(*thread);
      return thread;
    }
    if (thread->object != nullptr) unbind(*thread, ThreadStatus::Terminated);
  }
  destroyThread(*thread);
  return nullptr;
}

void detachJavaThread(Thread& thread) {
  {
    const JavaScope scope(thread);
    endJavaLife(thread);
  }
  destroyThread(thread);
}

Throws<> startJavaThread(Thread& thread, Handle object) { return start(thread, object, runThreadObject); }

Throws<> startSystemThread(Thread& thread, std::string_view name, const ThreadBody& body) {
  const Local nameString(thread, TRY(newString(thread, name)));
  const Local object(thread, TRY(construct(thread, initNamed, systemThreadGroup(), nameString)));
  return startDaemon(thread, object, body);
}

Throws<> startDaemon(Thread& thread, Handle object, const ThreadBody& body) {
  ThreadObject(object.get()).setDaemon(true);
  TRY(addToThreadGroup(thread, Local(thread, ThreadObject(object.get()).group()), object));
  return start(thread, object, body);
}

void waitForOtherNonDaemonThreads(Thread& thread) {
  const int32_t self = thread.object != nullptr && !thread.control->isDaemon ? 1 : 0;
  const NativeScope scope(thread);
  the<JavaThreads>().census.waitForNonDaemons(self);
}

}  // namespace jkiln
