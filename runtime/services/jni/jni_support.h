#pragma once

#include <jni.h>

#include <type_traits>

#include "runtime/heap/object.h"
#include "runtime/model/class.h"
#include "runtime/threads/thread.h"

// For functions that foreign code calls: JNI's own, and the JVM_* functions.
//
//   JKILN_EXPORT jstring JVM_InternString(JNIEnv* env, jstring string) {
//     return enterVm(env, [&](Thread& thread) { return newLocalRef(thread,
//     internString(handleOf(string).get())); });
//   }
#define JKILN_EXPORT extern "C" __attribute__((visibility("default")))

namespace jkiln {

// The JNIEnv of a thread. Its tables of local references follow.
struct JniEnvironmentBase : JNIEnv {
  Thread* thread = nullptr;
};

inline Thread& threadOf(JNIEnv* env) { return *static_cast<JniEnvironmentBase*>(env)->thread; }
JNIEnv* environmentOf(Thread& thread);

inline Handle handleOf(jobject reference) { return Handle(reinterpret_cast<Object* const*>(reference)); }
inline Class* classOf(jclass mirror) {
  return handleOf(mirror) ? classOfMirror(handleOf(mirror).get()) : nullptr;
}

// Null for null. It cannot collect.
jobject newLocalRef(Thread& thread, Ref object);

namespace detail {
template <typename T>
T valueOrZero(T value) {
  return value;
}
template <typename T>
T valueOrZero(Throws<T> result) {
  return result.value();
}
}  // namespace detail

// Runs `body(thread)` in the Java state. If it returns a Throws that threw, the result is zero and the
// exception stays pending for the caller.
template <typename Body>
auto enterVm(JNIEnv* env, Body body) {
  Thread& thread = threadOf(env);
  const JavaScope scope(thread);
  thread.stopIfSuspended();
  if constexpr (std::is_void_v<decltype(body(thread))>) {
    body(thread);
  } else {
    return detail::valueOrZero(body(thread));
  }
}

}  // namespace jkiln
