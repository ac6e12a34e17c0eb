// The natives that only later releases have, apart from those of stack frames, virtual threads and the
// foreign linker.
#include "runtime/base/process_limits.h"
#include "runtime/base/settings.h"
#include "runtime/core/concurrency/blocking.h"
#include "runtime/core/concurrency/java_threads.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/objects/strings.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/library/release.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

// The library counts in this word, and gives the main thread an id of its own choice.
int64_t nextThreadIdAddress(Thread& /*thread*/) {
  return reinterpret_cast<int64_t>(&the<JavaThreads>().nextId);
}

Throws<> sleepNanos(Thread& thread, int64_t nanos) {
  if (nanos < 0) {
    return throwNew(thread, "java/lang/IllegalArgumentException", "nanosecond timeout value out of range");
  }
  return nanos == 0 ? sleepFor(thread, 0) : sleepUntil(thread, Deadline::afterNanos(nanos));
}

// The minor version is in the upper half. A primitive type has the newest version.
int32_t classFileVersion(Thread& /*thread*/, Class* self) {
  if (self->file == nullptr) return jdkRelease().classFileVersion();
  return (self->file->minorVersion << 16) | self->file->majorVersion;
}

bool isPreviewEnabled(Thread& /*thread*/) { return vmOptions().loading.enablePreview; }

bool isFinalizationEnabled(Thread& /*thread*/) { return vmOptions().loading.finalizes; }

bool isContainerized(Thread& /*thread*/) { return isInLimitedContainer(); }

constexpr std::string_view kThread = "java/lang/Thread";
constexpr std::string_view kFinalizer = "java/lang/ref/Finalizer";

constexpr std::array kNatives = {
    native<nextThreadIdAddress>(kThread, "getNextThreadIdOffset"),
    native<sleepNanos>(kThread, "sleep0"),
    native<classFileVersion>("java/lang/Class", "getClassFileVersion0"),
    native<expandBacktrace>("java/lang/StackTraceElement", "initStackTraceElements",
                            "([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V"),
    native<isPreviewEnabled>("jdk/internal/misc/PreviewFeatures", "isPreviewEnabled"),
    native<isContainerized>("jdk/internal/platform/CgroupMetrics", "isContainerized0"),

    native<isFinalizationEnabled>(kFinalizer, "isFinalizationEnabled"),
    // It only feeds the Flight Recorder.
    native<doNothing>(kFinalizer, "reportComplete"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
