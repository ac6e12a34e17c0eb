#include "runtime/jvmti/thread_record.h"

#include "runtime/library/known.h"
#include "runtime/library/virtual_thread_object.h"

namespace jkiln::jvmti {
namespace {

constinit const KnownField recordField("java/lang/Thread", "vmagents", "J");

}  // namespace

bool hasRecord(Ref threadObject) {
  return threadObject && getField<ThreadRecord*>(threadObject, recordField) != nullptr;
}

ThreadRecord& recordOf(Ref threadObject) {
  if (!hasRecord(threadObject)) threadObject->store<ThreadRecord*>(recordField.offset(), new ThreadRecord);
  return *getField<ThreadRecord*>(threadObject, recordField);
}

void dropRecord(Ref threadObject) {
  if (!hasRecord(threadObject)) return;
  const MutexLock lock(agents().mutex);
  const std::unique_ptr<ThreadRecord> record(&recordOf(threadObject));
  threadObject->store<ThreadRecord*>(recordField.offset(), nullptr);
  for (const auto& [environment, own] : record->byEnvironment) {
    for (size_t index = 0; index < kEventCount; ++index) {
      environment->threadCounts[index] -= static_cast<int>(own.events >> index & 1);
    }
  }
}

bool wants(Environment& environment, int event, Ref threadObject) {
  if (environment.wantsEverywhere(event)) return true;
  return environment.wantsSomewhere(event) && hasRecord(threadObject) &&
         withRecord(threadObject, [&](ThreadRecord& record) {
           return (record.byEnvironment[&environment].events & bitOfEvent(event)) != 0;
         });
}

bool isSuspendedByAgent(Ref threadObject) {
  const bool isVirtual = VirtualThreadObject::isOne(threadObject);
  const bool withOthers = isVirtual && agents().areAllVirtualThreadsSuspended;
  if (!hasRecord(threadObject)) return withOthers;
  return withRecord(threadObject, [&](const ThreadRecord& record) {
    return isVirtual && record.suspensionEpoch != agents().virtualSuspensionEpoch ? withOthers
                                                                                  : record.isSuspended;
  });
}

void setSuspendedByAgent(Ref threadObject, bool isSuspended) {
  withRecord(threadObject, [&](ThreadRecord& record) {
    record.isSuspended = isSuspended;
    record.suspensionEpoch = agents().virtualSuspensionEpoch;
  });
}

}  // namespace jkiln::jvmti
