#include "runtime/jvmti/function_table.h"

#include "runtime/core/execution/exceptions.h"
#include "runtime/library/known.h"
#include "runtime/library/thread_object.h"
#include "runtime/library/virtual_thread_object.h"

namespace jkiln::jvmti {
namespace {

constinit const KnownClass threadClass("java/lang/Thread");

bool allows(When when, Phase phase) {
  switch (when) {
    case When::Always: return true;
    case When::OnLoadOrLive: return phase == Phase::OnLoad || phase == Phase::Live;
    case When::StartOrLive: return phase == Phase::Start || phase == Phase::Live;
    case When::Live: return phase == Phase::Live;
  }
  std::unreachable();
}

}  // namespace

const jvmtiInterface_1_& functionTable() {
  static const jvmtiInterface_1_ table = [] {
    jvmtiInterface_1_ made{};
    for (const auto add : {addGeneralFunctions, addEventFunctions, addRawMonitorFunctions, addClassFunctions,
                           addMemberFunctions, addModuleFunctions, addRedefinitionFunctions,
                           addThreadFunctions, addSuspensionFunctions, addStackFunctions, addLocalFunctions,
                           addControlFunctions, addObjectFunctions, addHeapFunctions}) {
      add(made);
    }
    return made;
  }();
  return table;
}

bool isAlive(Ref threadObject) {
  const ThreadStatus status = VirtualThreadObject::isOne(threadObject)
                                  ? VirtualThreadObject(threadObject).status()
                                  : ThreadObject(threadObject).status();
  return status != ThreadStatus::New && status != ThreadStatus::Terminated;
}

jvmtiError checkThread(Thread& thread, jthread given, bool mustBeAlive) {
  const Ref object = threadHandleOf(thread, given).get();
  if (!threadClass.isInstance(object)) return JVMTI_ERROR_INVALID_THREAD;
  return mustBeAlive && !isAlive(object) ? JVMTI_ERROR_THREAD_NOT_ALIVE : kOk;
}

jvmtiError detail::checkCall(jvmtiEnv* environment, When when, Capability needed) {
  const auto* own = static_cast<const Environment*>(environment);
  if (own == nullptr || own->isDisposed) return JVMTI_ERROR_INVALID_ENVIRONMENT;
  if (!allows(when, own->phase())) return JVMTI_ERROR_WRONG_PHASE;
  return own->has(needed) ? kOk : JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
}

jvmtiError detail::checkClass(jobject given) {
  const Handle mirror = handleOf(given);
  return mirror && mirror->klass()->shape == Shape::Mirror ? kOk : JVMTI_ERROR_INVALID_CLASS;
}

char* giveText(std::string_view text) {
  const std::string ended(text);
  return give<char>({ended.c_str(), ended.size() + 1});
}

jvmtiError takeError(Thread& thread, jvmtiError usual) {
  const bool lacksMemory = isPending(thread, "java/lang/OutOfMemoryError");
  takeException(thread);
  return lacksMemory ? JVMTI_ERROR_OUT_OF_MEMORY : usual;
}

}  // namespace jkiln::jvmti
