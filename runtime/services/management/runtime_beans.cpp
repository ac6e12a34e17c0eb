// The natives of the runtime, class-loading and compilation beans, and the binding of libmanagement.
#include <unistd.h>

#include <array>

#include "runtime/base/event_log.h"
#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/code/tiers.h"
#include "runtime/core/loading/known_loading.h"
#include "runtime/library/release.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/jni/jni_support.h"
#include "runtime/services/jni/unimplemented.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

constexpr std::string_view kVm = "sun/management/VMManagementImpl";

Throws<> declareOptionalSupport(Thread& thread) {
  const Handle statics = TRY(loadKnown(thread, KnownClass(kVm)))->mirrorHandle();
  for (const std::string_view feature :
       {"compTimeMonitoringSupport", "threadContentionMonitoringSupport", "currentThreadCpuTimeSupport",
        "otherThreadCpuTimeSupport", "objectMonitorUsageSupport", "synchronizerUsageSupport",
        "threadAllocatedMemorySupport", "gcNotificationSupport", "remoteDiagnosticCommandsSupport"}) {
    statics->store<bool>(KnownField(kVm, feature, "Z").offset(), true);
  }
  return {};
}

int32_t processId(Thread& /*thread*/) { return getpid(); }

int64_t startupMillis(Thread& /*thread*/) { return vmStartTime().wallClockMillis; }

int64_t uptimeMillis(Thread& /*thread*/) {
  return (os::monotonicNanos() - vmStartTime().monotonicNanos) / os::kNanosPerMillisecond;
}

int64_t compileMillis(Thread& /*thread*/) {
  return tiers().compiler != nullptr ? tiers().compiler->compileNanos() / os::kNanosPerMillisecond : 0;
}

int64_t loadedClassCount(Thread& /*thread*/) { return the<LoadedClasses>().loadedCount; }

int64_t unloadedClassCount(Thread& /*thread*/) { return the<LoadedClasses>().unloadedCount; }

template <EventKind kKind>
bool isPrinted(Thread& /*thread*/) {
  return Event::isPrinted(kKind);
}

void setVerboseClass(Thread& /*thread*/, bool isVerbose) {
  Event::setPrinted(EventKind::Loaded, isVerbose);
  Event::setPrinted(EventKind::Unloaded, isVerbose);
}

void setVerboseGc(Thread& /*thread*/, Handle /*bean*/, bool isVerbose) {
  Event::setPrinted(EventKind::Collected, isVerbose);
}

constexpr std::array kNatives = {
    native<declareOptionalSupport>(kVm, "initOptionalSupportFields"),
    native<processId>(kVm, "getProcessId"),
    native<startupMillis>(kVm, "getStartupTime"),
    native<uptimeMillis>(kVm, "getUptime0"),
    native<compileMillis>(kVm, "getTotalCompileTime"),
    native<loadedClassCount>(kVm, "getTotalClassCount"),
    native<unloadedClassCount>(kVm, "getUnloadedClassCount"),
    native<isPrinted<EventKind::Loaded>>(kVm, "getVerboseClass"),
    native<isPrinted<EventKind::Collected>>(kVm, "getVerboseGC"),
    native<setVerboseClass>("sun/management/ClassLoadingImpl", "setVerboseClass"),
    native<setVerboseGc>("sun/management/MemoryImpl", "setVerboseGC"),
};
const NativeTable table(kNatives);

// libmanagement forwards its natives to a table of the VM's functions, whose layout changes between releases.
// The VM implements those natives itself, so the table only tells its version, and refuses all else.
using ManagementFunction = uintptr_t (*)();
constexpr size_t kVersionRow = 2;
constexpr size_t kMostRows = 64;

constexpr std::array<ManagementFunction, kMostRows> kManagementFunctions = [] {
  std::array<ManagementFunction, kMostRows> functions{};
  functions.fill([] { return throwUnimplemented("a management function of HotSpot"); });
  functions[kVersionRow] = []() -> uintptr_t { return jdkRelease().managementVersion; };
  return functions;
}();

}  // namespace

JKILN_EXPORT const void* JVM_GetManagement(jint version) {
  return version == jdkRelease().managementVersion ? kManagementFunctions.data() : nullptr;
}

}  // namespace jkiln
