#pragma once

#include <cstdlib>
#include <span>
#include <tuple>

#include "runtime/base/process_limits.h"
#include "runtime/jvmti/agents.h"
#include "runtime/jvmti/ids.h"
#include "runtime/services/jni/environment.h"

// How the functions of JVMTI are written.

namespace jkiln::jvmti {

// Each is in the file of that name, and fills in its part of the table.
void addGeneralFunctions(jvmtiInterface_1_& table);
void addEventFunctions(jvmtiInterface_1_& table);
void addRawMonitorFunctions(jvmtiInterface_1_& table);
void addClassFunctions(jvmtiInterface_1_& table);
void addMemberFunctions(jvmtiInterface_1_& table);
void addModuleFunctions(jvmtiInterface_1_& table);
void addRedefinitionFunctions(jvmtiInterface_1_& table);
void addThreadFunctions(jvmtiInterface_1_& table);
void addSuspensionFunctions(jvmtiInterface_1_& table);
void addStackFunctions(jvmtiInterface_1_& table);
void addLocalFunctions(jvmtiInterface_1_& table);
void addControlFunctions(jvmtiInterface_1_& table);
void addObjectFunctions(jvmtiInterface_1_& table);
void addHeapFunctions(jvmtiInterface_1_& table);

const jvmtiInterface_1_& functionTable();

// A row that the jvmti.h of JDK 17 has only reserved, by its number in the specification.
template <typename... Parameters>
auto& rowOf(jvmtiInterface_1_& table, size_t number) {
  return reinterpret_cast<jvmtiError (**)(jvmtiEnv*, Parameters...)>(&table)[number - 1];
}

// In which phases a function may be called.
enum class When : uint8_t { Always, OnLoadOrLive, StartOrLive, Live };

// Arguments that are checked before a function sees them. So are a Class*, a Method*, a MethodVersion, a
// Field*, a string_view, and a reference, which stands for a pointer that is not null.
struct ObjectArgument : Handle {};  // Not null.
struct ThreadArgument : Handle {};  // A java.lang.Thread. Null has become the current one.
struct LiveThread : Handle {};      // The same, and it is alive.

bool isAlive(Ref threadObject);
jvmtiError checkThread(Thread& thread, jthread given, bool mustBeAlive);
inline Handle threadHandleOf(Thread& thread, jthread given) {
  return given != nullptr ? handleOf(given) : Handle(&thread.currentObject);
}

namespace detail {

jvmtiError checkCall(jvmtiEnv* environment, When when, Capability needed);
jvmtiError checkClass(jobject given);

template <typename Wanted, typename Given>
jvmtiError check(Thread* thread, Given given) {
  if constexpr (std::is_reference_v<Wanted> || std::is_same_v<Wanted, std::string_view>) {
    return given != nullptr ? kOk : JVMTI_ERROR_NULL_POINTER;
  } else if constexpr (std::is_same_v<Wanted, Class*>) {
    return checkClass(given);
  } else if constexpr (std::is_same_v<Wanted, Method*> || std::is_same_v<Wanted, MethodVersion>) {
    return findMethod(given) ? kOk : JVMTI_ERROR_INVALID_METHODID;
  } else if constexpr (std::is_same_v<Wanted, Field*>) {
    return given != nullptr ? kOk : JVMTI_ERROR_INVALID_FIELDID;
  } else if constexpr (std::is_same_v<Wanted, ObjectArgument>) {
    return handleOf(given) ? kOk : JVMTI_ERROR_INVALID_OBJECT;
  } else if constexpr (std::is_same_v<Wanted, ThreadArgument> || std::is_same_v<Wanted, LiveThread>) {
    return checkThread(*thread, given, std::is_same_v<Wanted, LiveThread>);
  } else {
    return kOk;
  }
}

template <typename Wanted, typename Given>
Wanted convert(Thread* thread, Given given) {
  if constexpr (std::is_reference_v<Wanted>) {
    return *given;
  } else if constexpr (std::is_same_v<Wanted, Class*>) {
    return classOf(given);
  } else if constexpr (std::is_same_v<Wanted, Method*>) {
    return findMethod(given)->method;
  } else if constexpr (std::is_same_v<Wanted, MethodVersion>) {
    return *findMethod(given);
  } else if constexpr (std::is_same_v<Wanted, Field*>) {
    return fieldOf(given);
  } else if constexpr (std::is_same_v<Wanted, Handle> || std::is_same_v<Wanted, ObjectArgument>) {
    return Wanted{handleOf(given)};
  } else if constexpr (std::is_same_v<Wanted, ThreadArgument> || std::is_same_v<Wanted, LiveThread>) {
    return Wanted{threadHandleOf(*thread, given)};
  } else {
    return given;
  }
}

template <typename... Wanted, typename... Given>
jvmtiError checkAll([[maybe_unused]] Thread* thread, Given... given) {
  for (const jvmtiError error : std::initializer_list<jvmtiError>{check<Wanted>(thread, given)...}) {
    if (error != kOk) return error;
  }
  return kOk;
}

template <typename... Wanted, typename... Given>
jvmtiError run(jvmtiError (*function)(Environment&, Wanted...), Environment& environment, Given... given) {
  if (const jvmtiError error = checkAll<Wanted...>(nullptr, given...); error != kOk) return error;
  return function(environment, convert<Wanted>(nullptr, given)...);
}

template <typename... Wanted, typename... Given>
jvmtiError run(jvmtiError (*function)(Environment&, Thread&, Wanted...), Environment& environment,
               Given... given) {
  Thread* thread = Thread::current();
  if (thread == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
  // A callback of a collection or of a heap walk is in the Java state already.
  std::optional<JavaScope> scope;
  if (thread->state == ThreadState::Native) scope.emplace(*thread);
  thread->stopIfSuspended();
  const SuspendedException suspended(*thread);
  const jvmtiError error = checkAll<Wanted...>(thread, given...);
  return error != kOk ? error : function(environment, *thread, convert<Wanted>(thread, given)...);
}

}  // namespace detail

// Puts a function in a row of the table. It takes the Environment&; then a Thread& if it needs the Java
// state; and then the row's own arguments, each as it is or in one of the checked forms.
template <auto kFunction, When kWhen, Capability kNeeded = Capability::None, typename... Given>
void bind(jvmtiError (*&row)(jvmtiEnv*, Given...)) {
  row = [](jvmtiEnv* environment, Given... given) {
    const jvmtiError error = detail::checkCall(environment, kWhen, kNeeded);
    return error != kOk ? error : detail::run(kFunction, *static_cast<Environment*>(environment), given...);
  };
}

// Results that the agent frees with Deallocate.
template <typename T>
T* give(std::span<const T> items) {
  auto* copy = static_cast<T*>(std::malloc(std::max<size_t>(items.size_bytes(), 1)));
  if (copy == nullptr) exitForWantOfMemory("an agent's result");
  std::ranges::copy(items, copy);
  return copy;
}
template <typename T>
jvmtiError give(const std::vector<T>& items, jint& count, T*& result) {
  count = static_cast<jint>(items.size());
  result = give<T>(items);
  return kOk;
}
char* giveText(std::string_view text);

// Clears the pending exception, and returns the error that stands for it.
jvmtiError takeError(Thread& thread, jvmtiError usual = JVMTI_ERROR_INTERNAL);

}  // namespace jkiln::jvmti
