// The functions of JVMTI about an environment itself: memory, capabilities, properties and timers.

#include "runtime/base/event_log.h"
#include "runtime/base/machine.h"
#include "runtime/base/settings.h"
#include "runtime/jvmti/error_names.h"
#include "runtime/jvmti/function_table.h"
#include "runtime/jvmti/watching.h"
#include "runtime/library/release.h"
#include "runtime/threads/stopping.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jvmti {
namespace {

constexpr Capabilities kMissing = {Capability::VmObjectAllocEvents};

jvmtiError allocate(Environment& /*environment*/, jlong bytes, unsigned char*& memory) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  memory = bytes == 0 ? nullptr : static_cast<unsigned char*>(std::malloc(bytes));
  return bytes != 0 && memory == nullptr ? JVMTI_ERROR_OUT_OF_MEMORY : kOk;
}

jvmtiError deallocate(Environment& /*environment*/, unsigned char* memory) {
  std::free(memory);
  return kOk;
}

jvmtiError getPhase(Environment& environment, jvmtiPhase& phase) {
  constexpr std::array kPhases = {JVMTI_PHASE_ONLOAD, JVMTI_PHASE_PRIMORDIAL, JVMTI_PHASE_START,
                                  JVMTI_PHASE_START,  JVMTI_PHASE_LIVE,       JVMTI_PHASE_DEAD};
  phase = kPhases[std::to_underlying(environment.phase())];
  return kOk;
}

jvmtiError getVersionNumber(Environment& /*environment*/, jint& version) {
  version = JVMTI_VERSION_INTERFACE_JVMTI | jdkRelease().number << JVMTI_VERSION_SHIFT_MAJOR;
  return kOk;
}

jvmtiError getErrorName(Environment& /*environment*/, jvmtiError error, char*& name) {
  if (nameOfError(error).empty()) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  name = giveText(fmt::format("JVMTI_ERROR_{}", nameOfError(error)));
  return kOk;
}

jvmtiError getJLocationFormat(Environment& /*environment*/, jvmtiJlocationFormat& format) {
  format = JVMTI_JLOCATION_JVMBCI;
  return kOk;
}

jvmtiError getEnvironmentLocalStorage(Environment& environment, void*& data) {
  data = const_cast<void*>(environment.storage.load());
  return kOk;
}

jvmtiError setEnvironmentLocalStorage(Environment& environment, const void* data) {
  environment.storage = data;
  return kOk;
}

jvmtiError disposeEnvironment(Environment& environment) {
  environment.isDisposed = true;
  if (Thread* thread = Thread::current(); thread != nullptr && environment.phase() == Phase::Live) {
    const JavaScope scope(*thread);
    const StoppedWorld world(*thread);
    clearWatchpointsOf(world, environment);
    environment.tags = {};
    reviewAllThreads(world);
  }
  agents().rearm();
  return kOk;
}

jvmtiError setVerboseFlag(Environment& /*environment*/, jvmtiVerboseFlag flag, jboolean isOn) {
  const bool isPrinted = isOn != JNI_FALSE;
  if (flag == JVMTI_VERBOSE_GC) Event::setPrinted(EventKind::Collected, isPrinted);
  if (flag == JVMTI_VERBOSE_CLASS) {
    Event::setPrinted(EventKind::Loaded, isPrinted);
    Event::setPrinted(EventKind::Unloaded, isPrinted);
  }
  return kOk;
}

jvmtiError getAvailableProcessors(Environment& /*environment*/, jint& count) {
  count = currentProcessorCount(vmOptions().threads);
  return kOk;
}

jvmtiError getCapabilities(Environment& environment, jvmtiCapabilities& result) {
  result = environment.capabilities.load().asStruct();
  return kOk;
}

// Two of them shape compiled code, and so can be had later only if some agent had them from the start.
Capabilities potentialCapabilities() {
  Capabilities potential = Capabilities::all() - kMissing;
  if (!jdkRelease().hasVirtualThreads)
    potential = potential - Capabilities{Capability::SupportVirtualThreads};
  if (agents().phase == Phase::OnLoad) return potential;
  const CompilerOptions& compiler = vmOptions().compiler;
  if (!compiler.keepsLocals)
    potential = potential - Capabilities{Capability::AccessLocalVariables, Capability::PopFrame};
  if (!compiler.reportsThrows) potential = potential - Capabilities{Capability::ExceptionEvents};
  return potential;
}

jvmtiError getPotentialCapabilities(Environment& /*environment*/, jvmtiCapabilities& result) {
  result = potentialCapabilities().asStruct();
  return kOk;
}

jvmtiError addCapabilities(Environment& environment, const jvmtiCapabilities& given) {
  const Capabilities added = Capabilities::of(given);
  if (!potentialCapabilities().hasAllOf(added)) return JVMTI_ERROR_NOT_AVAILABLE;
  environment.capabilities = environment.capabilities.load() | added;
  if (agents().phase == Phase::OnLoad) {
    CompilerOptions& compiler = the<Settings>().options.compiler;
    compiler.keepsLocals |= added.hasAnyOf({Capability::AccessLocalVariables, Capability::PopFrame});
    compiler.reportsThrows |= added.has(Capability::ExceptionEvents);
  }
  agents().rearm();
  return kOk;
}

jvmtiError relinquishCapabilities(Environment& environment, const jvmtiCapabilities& given) {
  environment.capabilities = environment.capabilities.load() - Capabilities::of(given);
  agents().rearm();
  return kOk;
}

jvmtiError getSystemProperties(Environment& /*environment*/, jint& count, char**& result) {
  std::vector<char*> names;
  for (const Property& property : vmOptions().properties) {
    names.push_back(giveText(property.name));
  }
  return give(names, count, result);
}

jvmtiError getSystemProperty(Environment& /*environment*/, std::string_view name, char*& result) {
  const std::optional<std::string_view> value = vmOptions().property(name);
  if (!value) return JVMTI_ERROR_NOT_AVAILABLE;
  result = giveText(*value);
  return kOk;
}

// With a null value it only asks whether the property can be set.
jvmtiError setSystemProperty(Environment& environment, std::string_view name, const char* value) {
  if (environment.phase() != Phase::OnLoad) return JVMTI_ERROR_WRONG_PHASE;
  if (!vmOptions().property(name)) return JVMTI_ERROR_NOT_AVAILABLE;
  if (value != nullptr) the<Settings>().options.setProperty(name, value);
  return kOk;
}

template <typename Info>
jvmtiError listNoExtensions(Environment& /*environment*/, jint& count, Info*& result) {
  return give({}, count, result);
}

jvmtiError setExtensionEventCallback(Environment& /*environment*/, jint /*index*/,
                                     jvmtiExtensionEvent /*callback*/) {
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

jvmtiError getJniFunctionTable(Environment& /*environment*/, jniNativeInterface*& result) {
  result = reinterpret_cast<jniNativeInterface*>(give<void*>(jniFunctionTable()));
  return kOk;
}

// The agent's table is as long as that of the JDK which it was built for, so rows that are newer stay.
jvmtiError setJniFunctionTable(Environment& /*environment*/, const jniNativeInterface& given) {
  const std::span rows(reinterpret_cast<void* const*>(&given),
                       offsetof(jniNativeInterface, GetModule) / sizeof(void*) + 1);
  for (size_t row = 0; row < rows.size(); ++row) {
    std::atomic_ref(jniFunctionTable()[row]).store(rows[row]);
  }
  return kOk;
}

jvmtiError getTime(Environment& /*environment*/, jlong& nanos) {
  nanos = os::monotonicNanos();
  return kOk;
}

jvmtiError getCurrentThreadCpuTime(Environment& /*environment*/, jlong& nanos) {
  nanos = os::threadProcessorNanos();
  return kOk;
}

template <jvmtiTimerKind kKind>
jvmtiError describeTimer(Environment& /*environment*/, jvmtiTimerInfo& info) {
  info = {.max_value = -1, .may_skip_forward = JNI_FALSE, .may_skip_backward = JNI_FALSE, .kind = kKind};
  return kOk;
}

}  // namespace

void addGeneralFunctions(jvmtiInterface_1_& table) {
  bind<allocate, When::Always>(table.Allocate);
  bind<deallocate, When::Always>(table.Deallocate);
  bind<getPhase, When::Always>(table.GetPhase);
  bind<getVersionNumber, When::Always>(table.GetVersionNumber);
  bind<getErrorName, When::Always>(table.GetErrorName);
  bind<getJLocationFormat, When::Always>(table.GetJLocationFormat);
  bind<getEnvironmentLocalStorage, When::Always>(table.GetEnvironmentLocalStorage);
  bind<setEnvironmentLocalStorage, When::Always>(table.SetEnvironmentLocalStorage);
  bind<disposeEnvironment, When::Always>(table.DisposeEnvironment);
  bind<setVerboseFlag, When::Always>(table.SetVerboseFlag);
  bind<getAvailableProcessors, When::Always>(table.GetAvailableProcessors);
  bind<getCapabilities, When::Always>(table.GetCapabilities);
  bind<getPotentialCapabilities, When::OnLoadOrLive>(table.GetPotentialCapabilities);
  bind<addCapabilities, When::OnLoadOrLive>(table.AddCapabilities);
  bind<relinquishCapabilities, When::OnLoadOrLive>(table.RelinquishCapabilities);
  bind<getSystemProperties, When::OnLoadOrLive>(table.GetSystemProperties);
  bind<getSystemProperty, When::Always>(table.GetSystemProperty);
  bind<setSystemProperty, When::OnLoadOrLive>(table.SetSystemProperty);
  bind<listNoExtensions<jvmtiExtensionFunctionInfo>, When::OnLoadOrLive>(table.GetExtensionFunctions);
  bind<listNoExtensions<jvmtiExtensionEventInfo>, When::OnLoadOrLive>(table.GetExtensionEvents);
  bind<setExtensionEventCallback, When::OnLoadOrLive>(table.SetExtensionEventCallback);
  bind<getJniFunctionTable, When::StartOrLive>(table.GetJNIFunctionTable);
  bind<setJniFunctionTable, When::StartOrLive>(table.SetJNIFunctionTable);
  bind<getTime, When::Always>(table.GetTime);
  bind<describeTimer<JVMTI_TIMER_ELAPSED>, When::Always>(table.GetTimerInfo);
  bind<getCurrentThreadCpuTime, When::StartOrLive, Capability::GetCurrentThreadCpuTime>(
      table.GetCurrentThreadCpuTime);
  bind<describeTimer<JVMTI_TIMER_TOTAL_CPU>, When::StartOrLive, Capability::GetCurrentThreadCpuTime>(
      table.GetCurrentThreadCpuTimerInfo);
  bind<describeTimer<JVMTI_TIMER_TOTAL_CPU>, When::Live, Capability::GetThreadCpuTime>(
      table.GetThreadCpuTimerInfo);
}

}  // namespace jkiln::jvmti
