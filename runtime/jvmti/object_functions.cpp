// The functions of JVMTI about single objects and their tags.

#include "runtime/core/concurrency/deadlocks.h"
#include "runtime/core/concurrency/monitor_table.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/object_walk.h"
#include "runtime/jvmti/function_table.h"
#include "runtime/jvmti/thread_state.h"
#include "runtime/threads/stopping.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jvmti {
namespace {

jvmtiError getObjectSize(Environment& /*environment*/, Thread& /*thread*/, ObjectArgument object,
                         jlong& bytes) {
  bytes = static_cast<jlong>(sizeOf(object.get().get(), object->klass()));
  return kOk;
}

jvmtiError getObjectHashCode(Environment& /*environment*/, Thread& thread, ObjectArgument object,
                             jint& hash) {
  hash = identityHash(thread, object.get().get());
  return kOk;
}

jint entryCountOf(Object* object) {
  const uint32_t word = object->status();
  if ((word & status::kTagMask) == status::kMonitor) return static_cast<jint>(monitorOf(word).entryCount());
  return lockOwnerOf(object) != 0 ? static_cast<jint>((word & kThinEntryMask) / kThinEntryUnit + 1) : 0;
}

// It leaves out virtual threads that have no carrier.
jvmtiError getObjectMonitorUsage(Environment& /*environment*/, Thread& thread, ObjectArgument object,
                                 jvmtiMonitorUsage& usage) {
  const StoppedWorld world(thread);
  const Thread* owner = monitorOwner(world, object.get());
  std::vector<jthread> entering;
  std::vector<jthread> waiting;
  for (const Thread* each : world.threads()) {
    if (each == owner || each->control->awaitedMonitor != object.get().get()) continue;
    const bool isWaiting = (stateOf(each->object) & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) != 0;
    (isWaiting ? waiting : entering).push_back(newLocalRef(thread, each->currentObject));
  }
  usage.owner = owner != nullptr ? newLocalRef(thread, owner->currentObject) : nullptr;
  usage.entry_count = entryCountOf(object.get().get());
  if (owner != nullptr && owner->reentered == object.get().get())
    usage.entry_count += static_cast<jint>(owner->reentries);
  give(entering, usage.waiter_count, usage.waiters);
  return give(waiting, usage.notify_waiter_count, usage.notify_waiters);
}

jvmtiError getTag(Environment& environment, Thread& /*thread*/, ObjectArgument object, jlong& tag) {
  const MutexLock lock(agents().mutex);
  tag = environment.tags.get(object.get());
  return kOk;
}

jvmtiError setTag(Environment& environment, Thread& /*thread*/, ObjectArgument object, jlong tag) {
  const MutexLock lock(agents().mutex);
  environment.tags.set(object.get(), tag);
  return kOk;
}

jvmtiError getObjectsWithTags(Environment& environment, Thread& thread, jint tagCount, const jlong& firstTag,
                              jint& count, jobject** objectResult, jlong** tagResult) {
  if (tagCount < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const std::set<jlong> wanted(&firstTag, &firstTag + tagCount);
  if (wanted.contains(0)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<jobject> objects;
  std::vector<jlong> tags;
  const MutexLock lock(agents().mutex);
  for (const auto& [object, tag] : environment.tags.entries()) {
    if (!wanted.contains(tag)) continue;
    if (objectResult != nullptr) objects.push_back(newLocalRef(thread, object));
    tags.push_back(tag);
  }
  count = static_cast<jint>(tags.size());
  if (objectResult != nullptr) *objectResult = give<jobject>(objects);
  if (tagResult != nullptr) *tagResult = give<jlong>(tags);
  return kOk;
}

jvmtiError forceGarbageCollection(Environment& /*environment*/, Thread& thread) {
  the<Heap>().collectExplicitly(thread, "agent");
  return kOk;
}

jvmtiError setHeapSamplingInterval(Environment& /*environment*/, jint bytes) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  agents().samplingIntervalBytes = bytes;
  return kOk;
}

}  // namespace

void addObjectFunctions(jvmtiInterface_1_& table) {
  bind<getObjectSize, When::StartOrLive>(table.GetObjectSize);
  bind<getObjectHashCode, When::StartOrLive>(table.GetObjectHashCode);
  bind<getObjectMonitorUsage, When::Live, Capability::GetMonitorInfo>(table.GetObjectMonitorUsage);
  bind<getTag, When::StartOrLive, Capability::TagObjects>(table.GetTag);
  bind<setTag, When::StartOrLive, Capability::TagObjects>(table.SetTag);
  bind<getObjectsWithTags, When::Live, Capability::TagObjects>(table.GetObjectsWithTags);
  bind<forceGarbageCollection, When::Live>(table.ForceGarbageCollection);
  bind<setHeapSamplingInterval, When::OnLoadOrLive, Capability::SampledObjectAllocEvents>(
      table.SetHeapSamplingInterval);
}

}  // namespace jkiln::jvmti
