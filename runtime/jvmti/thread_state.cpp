#include "runtime/jvmti/thread_state.h"

#include "runtime/jvmti/thread_record.h"
#include "runtime/library/thread_object.h"
#include "runtime/library/virtual_thread_object.h"
#include "runtime/services/jni/jni_support.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jvmti {
namespace {

// One that is pinned blocks with its carrier.
ThreadStatus statusOf(Ref threadObject) {
  if (!VirtualThreadObject::isOne(threadObject)) return ThreadObject(threadObject).status();
  const VirtualThreadObject object(threadObject);
  const Ref carrier = object.carrier();
  return carrier && object.status() == ThreadStatus::Runnable ? ThreadObject(carrier).status()
                                                              : object.status();
}

}  // namespace

jint stateOf(Ref threadObject) {
  const jint state = std::to_underlying(statusOf(threadObject));
  if ((state & JVMTI_THREAD_STATE_ALIVE) == 0) return state;
  return state | (ThreadObject(threadObject).isInterrupted() ? JVMTI_THREAD_STATE_INTERRUPTED : 0) |
         (isSuspendedByAgent(threadObject) ? JVMTI_THREAD_STATE_SUSPENDED : 0);
}

std::vector<jthread> platformThreads(Thread& thread, const ThreadListLock& list) {
  std::vector<jthread> all;
  for (const Thread* each : list.threads()) {
    if (Object* object = each->javaThread()) all.push_back(newLocalRef(thread, object));
  }
  return all;
}

}  // namespace jkiln::jvmti
