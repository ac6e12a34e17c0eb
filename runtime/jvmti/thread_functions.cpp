// The functions of JVMTI about threads and their groups.

#include "runtime/core/concurrency/blocking.h"
#include "runtime/core/concurrency/java_threads.h"
#include "runtime/core/execution/calls.h"
#include "runtime/jvmti/function_table.h"
#include "runtime/jvmti/thread_frames.h"
#include "runtime/jvmti/thread_record.h"
#include "runtime/jvmti/thread_state.h"
#include "runtime/library/release.h"
#include "runtime/library/string_object.h"
#include "runtime/library/thread_object.h"
#include "runtime/library/virtual_thread_object.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jvmti {
namespace {

constexpr std::string_view kGroup = "java/lang/ThreadGroup";
constinit const KnownClass groupClass(kGroup);
constinit const KnownClass throwableClass("java/lang/Throwable");
constinit const KnownField groupParent(kGroup, "parent", "Ljava/lang/ThreadGroup;");
constinit const KnownField groupName(kGroup, "name", "Ljava/lang/String;");
constinit const KnownField groupMaxPriority(kGroup, "maxPriority", "I");
constinit const KnownField groupIsDaemon(kGroup, "daemon", "Z");
constinit const KnownMethod interruptMethod("java/lang/Thread", "interrupt", "()V");
// Without virtual threads a group lists its subgroups in the first, and with them it has the other two.
constinit const KnownField subgroupsField(kGroup, "groups", "[Ljava/lang/ThreadGroup;");
constinit const KnownMethod subgroupsMethod(kGroup, "subgroupsAsArray", "()[Ljava/lang/ThreadGroup;");
constinit const KnownMethod virtualGroupMethod("java/lang/Thread", "virtualThreadGroup",
                                               "()Ljava/lang/ThreadGroup;");

jvmtiError getCurrentThread(Environment& /*environment*/, Thread& thread, jthread& result) {
  result = newLocalRef(thread, thread.currentObject);
  return kOk;
}

jvmtiError getAllThreads(Environment& /*environment*/, Thread& thread, jint& count, jthread*& result) {
  return give(platformThreads(thread, ThreadListLock(thread)), count, result);
}

jvmtiError getThreadState(Environment& /*environment*/, Thread& /*thread*/, ThreadArgument target,
                          jint& state) {
  state = stateOf(target.get());
  return kOk;
}

jvmtiError getThreadInfo(Environment& /*environment*/, Thread& thread, ThreadArgument target,
                         jvmtiThreadInfo& info) {
  const bool isVirtual = VirtualThreadObject::isOne(target.get());
  const bool hasEnded = (stateOf(target.get()) & JVMTI_THREAD_STATE_TERMINATED) != 0;
  const Throws<Slot> group =
      isVirtual ? call(thread, virtualGroupMethod) : Slot(ThreadObject(target.get()).group());
  if (group.threw()) return takeError(thread);
  const ThreadObject object(target.get());
  info = {.name = giveText(object.name()),
          .priority = isVirtual ? ThreadObject::kNormalPriority : object.priority(),
          .is_daemon = static_cast<jboolean>(isVirtual || object.isDaemon()),
          .thread_group = hasEnded ? nullptr : newLocalRef(thread, group.value().asRef()),
          .context_class_loader = newLocalRef(thread, object.contextLoader())};
  return kOk;
}

jvmtiError stop(Environment& /*environment*/, Thread& thread, LiveThread target, ObjectArgument exception) {
  if (!throwableClass.isInstance(exception.get())) return JVMTI_ERROR_INVALID_OBJECT;
  return withFrames(thread, target, [&](const FrameCursor& frames) {
    if (frames.thread() == nullptr) return JVMTI_ERROR_OPAQUE_FRAME;
    ThreadControl& control = *frames.thread()->control;
    control.pendingStop = exception.get().get();
    control.requestAttention();
    wakeForInterrupt(control);
    return kOk;
  });
}

jvmtiError interruptThread(Environment& /*environment*/, Thread& thread, LiveThread target) {
  if (VirtualThreadObject::isOne(target.get()))
    return call(thread, interruptMethod, Handle(target)).threw() ? takeError(thread) : kOk;
  const ThreadObject object(target.get());
  object.setInterrupted(true);
  if (ThreadControl* control = object.control()) wakeForInterrupt(*control);
  return kOk;
}

jvmtiError runAgentThread(Environment& environment, Thread& thread, ThreadArgument target,
                          jvmtiStartFunction start, const void* argument, jint priority) {
  if (start == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (priority < JVMTI_THREAD_MIN_PRIORITY || priority > JVMTI_THREAD_MAX_PRIORITY)
    return JVMTI_ERROR_INVALID_PRIORITY;
  if (VirtualThreadObject::isOne(target.get()) || stateOf(target.get()) != 0)
    return JVMTI_ERROR_INVALID_THREAD;
  ThreadObject(target.get()).setPriority(priority);
  const auto body = [&environment, start, argument](Thread& self) -> Throws<> {
    const NativeScope scope(self);
    start(&environment, environmentOf(self), const_cast<void*>(argument));
    return {};
  };
  return startDaemon(thread, target, body).threw() ? takeError(thread) : kOk;
}

jvmtiError getThreadLocalStorage(Environment& environment, Thread& /*thread*/, LiveThread target,
                                 void*& data) {
  const auto read = [&](ThreadRecord& record) {
    return const_cast<void*>(record.byEnvironment[&environment].storage);
  };
  data = hasRecord(target.get()) ? withRecord(target.get(), read) : nullptr;
  return kOk;
}

jvmtiError setThreadLocalStorage(Environment& environment, Thread& /*thread*/, LiveThread target,
                                 const void* data) {
  withRecord(target.get(), [&](ThreadRecord& record) { record.byEnvironment[&environment].storage = data; });
  return kOk;
}

jvmtiError getThreadCpuTime(Environment& /*environment*/, Thread& /*thread*/, LiveThread target,
                            jlong& nanos) {
  if (VirtualThreadObject::isOne(target.get())) return kUnsupportedOperation;
  const ThreadControl* control = ThreadObject(target.get()).control();
  if (control == nullptr) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  nanos = control->cpuNanos();
  return kOk;
}

jvmtiError getTopThreadGroups(Environment& /*environment*/, Thread& thread, jint& count,
                              jthreadGroup*& result) {
  return give({newLocalRef(thread, systemThreadGroup().get())}, count, result);
}

jvmtiError getThreadGroupInfo(Environment& /*environment*/, Thread& thread, Handle group,
                              jvmtiThreadGroupInfo& info) {
  if (!groupClass.isInstance(group.get())) return JVMTI_ERROR_INVALID_THREAD_GROUP;
  const Ref name = getField(group.get(), groupName);
  info = {.parent = newLocalRef(thread, getField(group.get(), groupParent)),
          .name = name ? giveText(toModifiedUtf8(name)) : nullptr,
          .max_priority = getField<int32_t>(group.get(), groupMaxPriority),
          .is_daemon = getField<uint8_t>(group.get(), groupIsDaemon)};
  return kOk;
}

jvmtiError getThreadGroupChildren(Environment& /*environment*/, Thread& thread, Handle group,
                                  jint& threadCount, jthread*& threadResult, jint& groupCount,
                                  jthreadGroup*& groupResult) {
  if (!groupClass.isInstance(group.get())) return JVMTI_ERROR_INVALID_THREAD_GROUP;
  const Throws<Slot> listed = jdkRelease().hasVirtualThreads ? call(thread, subgroupsMethod, group)
                                                             : Slot(getField(group.get(), subgroupsField));
  if (listed.threw()) return takeError(thread);
  std::vector<jthreadGroup> groups;
  const Ref array = listed.value().asRef();
  for (int32_t index = 0; array && index < array->length(); ++index) {
    if (const Ref each = array->element(index)) groups.push_back(newLocalRef(thread, each));
  }
  std::vector<jthread> threads = platformThreads(thread, ThreadListLock(thread));
  std::erase_if(threads,
                [&](jthread each) { return ThreadObject(handleOf(each).get()).group() != group.get(); });
  give(groups, groupCount, groupResult);
  return give(threads, threadCount, threadResult);
}

}  // namespace

void addThreadFunctions(jvmtiInterface_1_& table) {
  bind<getCurrentThread, When::StartOrLive>(table.GetCurrentThread);
  bind<getAllThreads, When::Live>(table.GetAllThreads);
  bind<getThreadState, When::Live>(table.GetThreadState);
  bind<getThreadInfo, When::Live>(table.GetThreadInfo);
  bind<stop, When::Live, Capability::SignalThread>(table.StopThread);
  bind<interruptThread, When::Live, Capability::SignalThread>(table.InterruptThread);
  bind<runAgentThread, When::Live>(table.RunAgentThread);
  bind<getThreadLocalStorage, When::StartOrLive>(table.GetThreadLocalStorage);
  bind<setThreadLocalStorage, When::StartOrLive>(table.SetThreadLocalStorage);
  bind<getThreadCpuTime, When::Live, Capability::GetThreadCpuTime>(table.GetThreadCpuTime);
  bind<getTopThreadGroups, When::Live>(table.GetTopThreadGroups);
  bind<getThreadGroupInfo, When::Live>(table.GetThreadGroupInfo);
  bind<getThreadGroupChildren, When::Live>(table.GetThreadGroupChildren);
}

}  // namespace jkiln::jvmti
