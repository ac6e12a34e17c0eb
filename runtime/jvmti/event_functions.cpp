// The functions of JVMTI that choose events.

#include <algorithm>

#include "runtime/jvmti/code_events.h"
#include "runtime/jvmti/function_table.h"
#include "runtime/jvmti/thread_record.h"
#include "runtime/jvmti/watching.h"
#include "runtime/library/release.h"
#include "runtime/threads/stopping.h"

namespace jkiln::jvmti {
namespace {

struct EventInfo {
  int event;
  Capability needed = Capability::None;
  bool isOfThreads = true;  // It may be enabled for one thread.
};

constexpr EventInfo kEvents[] = {
    {JVMTI_EVENT_VM_INIT, Capability::None, false},
    {JVMTI_EVENT_VM_DEATH, Capability::None, false},
    {JVMTI_EVENT_VM_START, Capability::None, false},
    {JVMTI_EVENT_THREAD_START, Capability::None, false},
    {JVMTI_EVENT_THREAD_END},
    {kVirtualThreadStart, Capability::SupportVirtualThreads, false},
    {kVirtualThreadEnd, Capability::SupportVirtualThreads},
    {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK},
    {JVMTI_EVENT_CLASS_LOAD},
    {JVMTI_EVENT_CLASS_PREPARE},
    {JVMTI_EVENT_EXCEPTION, Capability::ExceptionEvents},
    {JVMTI_EVENT_EXCEPTION_CATCH, Capability::ExceptionEvents},
    {JVMTI_EVENT_SINGLE_STEP, Capability::SingleStepEvents},
    {JVMTI_EVENT_FRAME_POP, Capability::FramePopEvents},
    {JVMTI_EVENT_BREAKPOINT, Capability::BreakpointEvents},
    {JVMTI_EVENT_FIELD_ACCESS, Capability::FieldAccessEvents},
    {JVMTI_EVENT_FIELD_MODIFICATION, Capability::FieldModificationEvents},
    {JVMTI_EVENT_METHOD_ENTRY, Capability::MethodEntryEvents},
    {JVMTI_EVENT_METHOD_EXIT, Capability::MethodExitEvents},
    {JVMTI_EVENT_NATIVE_METHOD_BIND, Capability::NativeMethodBindEvents},
    {JVMTI_EVENT_COMPILED_METHOD_LOAD, Capability::CompiledMethodLoadEvents, false},
    {JVMTI_EVENT_COMPILED_METHOD_UNLOAD, Capability::CompiledMethodLoadEvents, false},
    {JVMTI_EVENT_DYNAMIC_CODE_GENERATED, Capability::None, false},
    {JVMTI_EVENT_DATA_DUMP_REQUEST, Capability::None, false},
    {JVMTI_EVENT_MONITOR_WAIT, Capability::MonitorEvents},
    {JVMTI_EVENT_MONITOR_WAITED, Capability::MonitorEvents},
    {JVMTI_EVENT_MONITOR_CONTENDED_ENTER, Capability::MonitorEvents},
    {JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, Capability::MonitorEvents},
    {JVMTI_EVENT_RESOURCE_EXHAUSTED},
    {JVMTI_EVENT_GARBAGE_COLLECTION_START, Capability::GarbageCollectionEvents},
    {JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, Capability::GarbageCollectionEvents},
    {JVMTI_EVENT_OBJECT_FREE, Capability::ObjectFreeEvents},
    {JVMTI_EVENT_VM_OBJECT_ALLOC, Capability::VmObjectAllocEvents},
    {JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, Capability::SampledObjectAllocEvents},
};

bool decidesWatching(int event) {
  return event == JVMTI_EVENT_SINGLE_STEP || event == JVMTI_EVENT_METHOD_ENTRY ||
         event == JVMTI_EVENT_METHOD_EXIT || event == JVMTI_EVENT_FRAME_POP;
}

jvmtiError reviewThreads(Environment& /*environment*/, Thread& thread) {
  reviewAllThreads(StoppedWorld(thread));
  return kOk;
}

jvmtiError setEventCallbacks(Environment& environment, const jvmtiEventCallbacks* given, jint bytes) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const std::span rows(reinterpret_cast<void* const*>(given), given != nullptr ? bytes / sizeof(void*) : 0);
  for (size_t row = 0; row < kEventCount; ++row) {
    environment.callbacks[row] = row < rows.size() ? rows[row] : nullptr;
  }
  agents().rearm();
  const bool mayWatch = environment.phase() == Phase::Live && hooksFor(Hook::Watching) != nullptr;
  return mayWatch ? detail::run(reviewThreads, environment) : kOk;
}

jvmtiError enableForThread(Environment& environment, Thread& /*thread*/, LiveThread target, int event,
                           bool isOn) {
  withRecord(target.get(), [&](ThreadRecord& record) {
    uint64_t& events = record.byEnvironment[&environment].events;
    if (((events & bitOfEvent(event)) != 0) == isOn) return;
    events ^= bitOfEvent(event);
    environment.threadCounts[event - kFirstEvent] += isOn ? 1 : -1;
  });
  return kOk;
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the specification reserves further arguments.
jvmtiError setEventNotificationMode(jvmtiEnv* given, jvmtiEventMode mode, jvmtiEvent event, jthread target,
                                    ...) {
  if (const jvmtiError error = detail::checkCall(given, When::OnLoadOrLive, Capability::None); error != kOk)
    return error;
  auto& environment = *static_cast<Environment*>(given);
  const auto* info = std::ranges::find(kEvents, int{event}, &EventInfo::event);
  if (info == std::end(kEvents)) return JVMTI_ERROR_INVALID_EVENT_TYPE;
  const bool isOn = mode == JVMTI_ENABLE;
  if (target != nullptr && !info->isOfThreads) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (isOn && !environment.has(info->needed)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;

  if (target == nullptr) {
    isOn ? environment.globalEvents |= bitOfEvent(event) : environment.globalEvents &= ~bitOfEvent(event);
  } else if (const jvmtiError error = detail::run(enableForThread, environment, target, info->event, isOn);
             error != kOk) {
    return error;
  }
  agents().rearm();
  return decidesWatching(event) && environment.phase() == Phase::Live
             ? detail::run(reviewThreads, environment)
             : kOk;
}

jvmtiError generateEvents(Environment& environment, Thread& thread, jvmtiEvent event) {
  // The VM generates no code but that of methods.
  if (event == JVMTI_EVENT_DYNAMIC_CODE_GENERATED) return kOk;
  if (event != JVMTI_EVENT_COMPILED_METHOD_LOAD) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (!environment.has(Capability::CompiledMethodLoadEvents)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  postAllCode(thread, environment);
  return kOk;
}

}  // namespace

void addEventFunctions(jvmtiInterface_1_& table) {
  bind<setEventCallbacks, When::OnLoadOrLive>(table.SetEventCallbacks);
  bind<generateEvents, When::Live>(table.GenerateEvents);
  table.SetEventNotificationMode = setEventNotificationMode;
}

}  // namespace jkiln::jvmti
