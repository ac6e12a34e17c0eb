// The functions of JVMTI that suspend and resume threads.

#include "runtime/jvmti/function_table.h"
#include "runtime/jvmti/thread_record.h"
#include "runtime/jvmti/watching.h"
#include "runtime/library/virtual_thread_object.h"

namespace jkiln::jvmti {
namespace {

// A thread that is running is stopped at a poll, where it then stays. One that is blocked or in foreign code
// stays as it comes back. The caller may be among them.
void changeSuspensions(Thread& thread, const std::function<void()>& change) {
  {
    const StoppedWorld world(thread);
    change();
    reviewAllThreads(world);
  }
  thread.stopIfSuspended();
}

jvmtiError changeSuspension(Thread& thread, jthread given, bool suspends) {
  if (const jvmtiError error = checkThread(thread, given, /*mustBeAlive=*/true); error != kOk) return error;
  const Ref target = threadHandleOf(thread, given).get();
  if (isSuspendedByAgent(target) == suspends)
    return suspends ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  setSuspendedByAgent(target, suspends);
  return kOk;
}

template <bool kSuspends>
jvmtiError changeOne(Environment& /*environment*/, Thread& thread, jthread target) {
  jvmtiError error = kOk;
  changeSuspensions(thread, [&] { error = changeSuspension(thread, target, kSuspends); });
  return error;
}

template <bool kSuspends>
jvmtiError changeList(Environment& /*environment*/, Thread& thread, jint count, const jthread& firstTarget,
                      jvmtiError& firstResult) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  changeSuspensions(thread, [&] {
    std::ranges::transform(std::span(&firstTarget, count), &firstResult,
                           [&](jthread target) { return changeSuspension(thread, target, kSuspends); });
  });
  return kOk;
}

template <bool kSuspends>
jvmtiError changeAllVirtual(Environment& environment, Thread& thread, jint exceptionCount,
                            const jthread* firstException) {
  if (!environment.has(Capability::SupportVirtualThreads)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (exceptionCount < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (exceptionCount != 0 && firstException == nullptr) return JVMTI_ERROR_NULL_POINTER;
  const std::span exceptions(firstException, exceptionCount);
  if (!std::ranges::all_of(exceptions,
                           [](jthread each) { return VirtualThreadObject::isOne(handleOf(each).get()); }))
    return JVMTI_ERROR_INVALID_THREAD;
  changeSuspensions(thread, [&] {
    std::vector<std::pair<Object*, bool>> kept;
    for (const jthread each : exceptions) {
      const Ref object = handleOf(each).get();
      if (isAlive(object)) kept.emplace_back(object.get(), isSuspendedByAgent(object));
    }
    agents().areAllVirtualThreadsSuspended = kSuspends;
    ++agents().virtualSuspensionEpoch;
    for (const auto& [object, isSuspended] : kept) {
      setSuspendedByAgent(object, isSuspended);
    }
  });
  return kOk;
}

}  // namespace

void addSuspensionFunctions(jvmtiInterface_1_& table) {
  bind<changeOne<true>, When::Live, Capability::Suspend>(table.SuspendThread);
  bind<changeOne<false>, When::Live, Capability::Suspend>(table.ResumeThread);
  bind<changeList<true>, When::Live, Capability::Suspend>(table.SuspendThreadList);
  bind<changeList<false>, When::Live, Capability::Suspend>(table.ResumeThreadList);
  bind<changeAllVirtual<true>, When::Live, Capability::Suspend>(rowOf<jint, const jthread*>(table, 118));
  bind<changeAllVirtual<false>, When::Live, Capability::Suspend>(rowOf<jint, const jthread*>(table, 119));
}

}  // namespace jkiln::jvmti
