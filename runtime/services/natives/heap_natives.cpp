#include <array>

#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/strings.h"
#include "runtime/heap/heap.h"
#include "runtime/library/java_references.h"
#include "runtime/library/known.h"
#include "runtime/services/jni/jni_support.h"
#include "runtime/services/natives/natives.h"

// The natives of Object, System, String, Runtime and java.lang.ref that concern the heap.
namespace jkiln {
namespace {

constexpr std::string_view kReference = "java/lang/ref/Reference";
constexpr std::string_view kRuntime = "java/lang/Runtime";

constinit const KnownField referentField(kReference, "referent", "Ljava/lang/Object;");

int32_t hashCode(Thread& thread, Handle object) {
  return object ? identityHash(thread, object.get().get()) : 0;
}

Ref intern(Thread& /*thread*/, Handle string) { return internString(string.get()); }

void gc(Thread& thread, Handle /*runtime*/) {
  if (vmOptions().heap.explicitCollections) the<Heap>().collectExplicitly(thread, "System.gc");
}

int64_t freeMemory(Thread& /*thread*/, Handle /*runtime*/) {
  const MemoryUsage usage = the<Heap>().figures().whole;
  return usage.committedBytes - usage.usedBytes;
}

int64_t totalMemory(Thread& /*thread*/, Handle /*runtime*/) {
  return the<Heap>().figures().whole.committedBytes;
}

int64_t maxMemory(Thread& /*thread*/, Handle /*runtime*/) { return the<Heap>().figures().whole.maxBytes; }

Ref takePending(Thread& /*thread*/) { return the<JavaReferences>().takePending(); }

bool hasPending(Thread& /*thread*/) { return the<JavaReferences>().hasPending(); }

void waitForPending(Thread& thread) { the<JavaReferences>().waitForPending(thread); }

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
    native<waitForPending>(kReference, "waitForReferencePendingList"),
    native<refersTo>(kReference, "refersTo0"),
    native<clear>(kReference, "clear0"),
    native<refersTo>("java/lang/ref/PhantomReference", "refersTo0"),
};
const NativeTable table(kNatives);

}  // namespace

// For RMI's distributed collector: the milliseconds since the whole heap was last collected.
JKILN_EXPORT jlong JVM_MaxObjectInspectionAge() {
  return (os::monotonicNanos() - the<Heap>().figures().lastMarkingNanos) / 1'000'000;
}

}  // namespace jkiln
