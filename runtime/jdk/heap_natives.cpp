#include <array>

#include "runtime/execution/exceptions.h"
#include "runtime/heap/allocation.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/strings.h"
#include "runtime/jdk/jni_support.h"
#include "runtime/jdk/natives.h"
#include "runtime/loading/known.h"
#include "runtime/support/os.h"
#include "runtime/threads/monitors.h"
#include "runtime/vm.h"

// The natives of Object, System, String, Runtime and java.lang.ref that concern the heap.
namespace jkiln {
namespace {

constexpr std::string_view kReference = "java/lang/ref/Reference";
constexpr std::string_view kRuntime = "java/lang/Runtime";

constinit KnownField referentField(kReference, "referent", "Ljava/lang/Object;");

int32_t hashCode(Thread& thread, Handle object) {
  return object ? identityHash(thread, object.get().get()) : 0;
}

Ref intern(Thread& /*thread*/, Handle string) { return internString(string.get()); }

void gc(Thread& thread, Handle /*runtime*/) {
  if (vmOptions().heap.explicitCollections) collectGarbage(thread, Collection::Full, "System.gc");
}

int64_t freeMemory(Thread& /*thread*/, Handle /*runtime*/) {
  const MemoryUsage usage = heapFigures().whole;
  return usage.committedBytes - usage.usedBytes;
}

int64_t totalMemory(Thread& /*thread*/, Handle /*runtime*/) { return heapFigures().whole.committedBytes; }

int64_t maxMemory(Thread& /*thread*/, Handle /*runtime*/) { return heapFigures().whole.maxBytes; }

Ref takePending(Thread& /*thread*/) { return takePendingReferences(); }

bool hasPending(Thread& /*thread*/) { return hasPendingReferences(); }

bool refersTo(Thread& /*thread*/, Handle reference, Handle object) {
  return reference->loadRef(referentField.offset()) == object.get();
}

void clear(Thread& /*thread*/, Handle reference) { reference->storeRef(referentField.offset(), nullptr); }

constexpr std::array kNatives = {
    native<hashCode>("java/lang/Object", "hashCode"),
    native<cloneObject>("java/lang/Object", "clone"),
    native<hashCode>("java/lang/System", "identityHashCode"),
    native<copyArray>("java/lang/System", "arraycopy"),
    native<intern>("java/lang/String", "intern"),
    native<gc>(kRuntime, "gc"),
    native<freeMemory>(kRuntime, "freeMemory"),
    native<totalMemory>(kRuntime, "totalMemory"),
    native<maxMemory>(kRuntime, "maxMemory"),
    native<takePending>(kReference, "getAndClearReferencePendingList"),
    native<hasPending>(kReference, "hasReferencePendingList"),
    native<waitForPendingReferences>(kReference, "waitForReferencePendingList"),
    native<refersTo>(kReference, "refersTo0"),
    native<clear>(kReference, "clear0"),
    native<refersTo>("java/lang/ref/PhantomReference", "refersTo0"),
};
const NativeTable table(kNatives);

}  // namespace

// For RMI's distributed collector: the milliseconds since the whole heap was last collected.
JKILN_EXPORT jlong JVM_MaxObjectInspectionAge() {
  return (os::monotonicNanos() - heapFigures().lastFullCollectionNanos) / 1'000'000;
}

}  // namespace jkiln
