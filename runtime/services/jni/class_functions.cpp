// The functions of JNI for classes, exceptions, monitors and the VM itself.
#include <unistd.h>

#include "runtime/base/os.h"
#include "runtime/code/stack_walk.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/lookup.h"
#include "runtime/core/loading/limits.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/objects/strings.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/library/class_object.h"
#include "runtime/library/release.h"
#include "runtime/library/thread_object.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/model/modules.h"
#include "runtime/services/jni/environment.h"
#include "runtime/services/jni/jni_state.h"
#include "runtime/services/natives/reflection.h"

namespace jkiln {
namespace {

constexpr std::string_view kNativeLibraries = "jdk/internal/loader/NativeLibraries";

constinit const KnownMethod libraryRequester(kNativeLibraries, "getFromClass", "()Ljava/lang/Class;");
constinit const KnownMethod systemLoader("java/lang/ClassLoader", "getSystemClassLoader",
                                         "()Ljava/lang/ClassLoader;");
constinit const KnownMethod printStackTrace("java/lang/Throwable", "printStackTrace", "()V");
constinit const KnownClass threadDeath("java/lang/ThreadDeath");

jint getVersion(JNIEnv* /*env*/) { return jdkRelease().jniVersion; }

jint getJavaVm(JNIEnv* /*env*/, JavaVM** vm) {
  *vm = &the<Jni>().javaVm;
  return JNI_OK;
}

// That of the running native method; in JNI_OnLoad, of the class that loads the library; else the system's.
Throws<Loader*> contextLoader(Thread& thread) {
  const StackWalk walk(thread);
  if (walk.done()) {
    const Local loader(thread, TRY(call(thread, systemLoader)).asRef());
    return loaderOf(thread, loader);
  }
  const Class* caller = walk.method()->holder;
  if (caller->name != kNativeLibraries) return caller->loader;
  const Ref requester = TRY(call(thread, libraryRequester)).asRef();
  return requester ? classOfMirror(requester)->loader : bootLoader();
}

jclass findClass(JNIEnv* env, const char* name) {
  return enterJniForObject<jclass>(env, [&](Thread& thread) -> Throws<Ref> {
    if (name == nullptr) return throwNew(thread, "java/lang/NoClassDefFoundError", "No class name given");
    const std::string_view given = name;
    Class* klass = TRY(loadClass(thread, TRY(contextLoader(thread)),
                                 given.ends_with(';') ? classfile::classNameOf(given) : given));
    if (klass->file != nullptr) TRY(initialize(thread, klass));
    return klass->mirror;
  });
}

jclass defineFromBytes(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes, jsize length) {
  return enterJniForObject<jclass>(env, [&](Thread& thread) -> Throws<Ref> {
    const std::span content(reinterpret_cast<const uint8_t*>(bytes), std::max(length, 0));
    const std::string_view expected = name != nullptr ? name : "";
    TRY(checkRoomForClass(thread, content.size()));
    return TRY(defineClass(thread, loaderOf(thread, handleOf(loader)), expected, content, {}, "JNI"))->mirror;
  });
}

jclass mirrorReference(Thread& thread, const Class* klass) {
  return static_cast<jclass>(newLocalRef(thread, klass != nullptr ? klass->mirror : nullptr));
}

jclass getSuperclass(JNIEnv* env, jclass mirror) {
  return enterVm(env, [&](Thread& thread) { return mirrorReference(thread, superclassOf(classOf(mirror))); });
}

jclass getObjectClass(JNIEnv* env, jobject object) {
  return enterVm(env, [&](Thread& thread) { return mirrorReference(thread, handleOf(object)->klass()); });
}

jboolean isAssignableFrom(JNIEnv* env, jclass from, jclass to) {
  return enterVm(env, [&](Thread& /*thread*/) { return isAssignable(classOf(from), classOf(to)); });
}

jboolean isInstanceOf(JNIEnv* env, jobject object, jclass mirror) {
  return enterVm(env, [&](Thread& /*thread*/) {
    return !handleOf(object) || isAssignable(handleOf(object)->klass(), classOf(mirror));
  });
}

jobject getModule(JNIEnv* env, jclass mirror) {
  return enterJniForObject(env, [&](Thread& thread) -> Throws<Ref> {
    if (!handleOf(mirror)) return throwNew(thread, "java/lang/NullPointerException", "class is null");
    if (handleOf(mirror)->klass()->shape != Shape::Mirror) {
      return throwNew(thread, "java/lang/IllegalArgumentException", "Invalid class");
    }
    return moduleObjectOf(classOf(mirror)).get();
  });
}

jobject allocObject(JNIEnv* env, jclass mirror) {
  return enterJniForObject(env, [&](Thread& thread) { return instantiate(thread, classOf(mirror)); });
}

jint throwExisting(JNIEnv* env, jthrowable throwable) {
  return enterVm(env, [&](Thread& thread) {
    if (!handleOf(throwable)) return JNI_ERR;
    thread.exception = handleOf(throwable).get().get();
    return JNI_OK;
  });
}

Throws<Ref> newThrowable(Thread& thread, Class* klass, const char* message) {
  Method* constructor = klass->findMethod("<init>", message != nullptr ? "(Ljava/lang/String;)V" : "()V");
  if (constructor == nullptr)
    return throwNew(thread, "java/lang/NoSuchMethodError", klass->javaName() + ".<init>");
  const Local throwable(thread, TRY(instantiate(thread, klass)));
  const Ref text = message != nullptr ? TRY(newString(thread, message)) : Ref();
  const std::array<Slot, 2> arguments = {throwable, text};
  TRY(callMethod(thread, constructor, std::span(arguments).first(constructor->argumentSlots)));
  return throwable.get();
}

jint throwWithMessage(JNIEnv* env, jclass mirror, const char* message) {
  return enterJni(env, [&](Thread& thread) {
    const Throws<Ref> throwable = newThrowable(thread, classOf(mirror), message);
    if (throwable.threw()) return JNI_ERR;
    thread.exception = throwable.value().get();
    return JNI_OK;
  });
}

jthrowable exceptionOccurred(JNIEnv* env) {
  return enterVm(
      env, [](Thread& thread) { return static_cast<jthrowable>(newLocalRef(thread, thread.exception)); });
}

// A collection may move the exception meanwhile, but cannot change whether there is one.
jboolean exceptionCheck(JNIEnv* env) {
  return std::atomic_ref(threadOf(env).exception).load(std::memory_order_relaxed) != nullptr;
}

void exceptionClear(JNIEnv* env) {
  enterVm(env, [](Thread& thread) { thread.exception = nullptr; });
}

void exceptionDescribe(JNIEnv* env) {
  enterVm(env, [](Thread& thread) {
    const Local exception(thread, std::exchange(thread.exception, nullptr));
    if (!exception || threadDeath.isInstance(exception.get())) return;
    os::writeAll(STDERR_FILENO,
                 fmt::format("Exception in thread \"{}\" ", ThreadObject(thread.object).name()));
    if (call(thread, printStackTrace, exception).threw()) {
      takeException(thread);
      os::writeAll(STDERR_FILENO, describeWithBacktrace(exception.get()));
    }
  });
}

void fatalError(JNIEnv* env, const char* message) {
  const JavaScope scope(threadOf(env));
  std::string report = fmt::format("FATAL ERROR in native method: {}\n", message);
  const StackSnapshot stack(StackWalk(threadOf(env)), {});
  for (const StackEntry entry : stack.entries()) {
    report += "\tat " + describeStackEntry(entry) + "\n";
  }
  os::writeAll(STDERR_FILENO, report);
  if (the<Jni>().hooks.abort != nullptr) the<Jni>().hooks.abort();
  std::abort();
}

// JNI_OK, or JNI_ERR if `body` throws.
template <typename Body>
jint statusOf(JNIEnv* env, Body body) {
  return enterJni(env, [&](Thread& thread) { return body(thread).threw() ? JNI_ERR : JNI_OK; });
}

jint registerNatives(JNIEnv* env, jclass mirror, const JNINativeMethod* entries, jint count) {
  return statusOf(env, [&](Thread& thread) -> Throws<> {
    const Class* klass = classOf(mirror);
    for (const JNINativeMethod& entry : std::span(entries, std::max(count, 0))) {
      Method* method = lookUpMethod(klass, entry.name, entry.signature);
      if (method != nullptr && method->kind != MethodKind::Native && wrappedNativeOf(method) != nullptr)
        method = wrappedNativeOf(method);
      if (method == nullptr || method->kind != MethodKind::Native) {
        return throwFormatted(
            thread, "java/lang/NoSuchMethodError", "Method '{}' {}",
            classfile::readableMethod(klass->name, entry.name, entry.signature),
            method == nullptr ? "name or signature does not match" : "is not declared as native");
      }
      registerNative(thread, method, entry.fnPtr);
    }
    return {};
  });
}

jint unregisterNatives(JNIEnv* env, jclass mirror) {
  return enterVm(env, [&](Thread& thread) {
    for (Method& method : classOf(mirror)->methods) {
      if (method.kind == MethodKind::Native) registerNative(thread, &method, nullptr);
    }
    return JNI_OK;
  });
}

jint monitorEnter(JNIEnv* env, jobject object) {
  return statusOf(env, [&](Thread& thread) -> Throws<> {
    const Local lock(thread, handleOf(object).get());
    if (!lock) return throwNullPointer(thread);
    enterMonitor(thread, lock);
    thread.jniMonitors.push_back(lock.get().get());
    return {};
  });
}

jint monitorExit(JNIEnv* env, jobject object) {
  return statusOf(env, [&](Thread& thread) -> Throws<> {
    Object* lock = handleOf(object).get().get();
    if (lock == nullptr) return throwNullPointer(thread);
    if (!exitMonitor(thread, lock)) return throwIllegalMonitorState(thread);
    std::vector<Object*>& held = thread.jniMonitors;
    if (const auto entry = std::ranges::find(held, lock); entry != held.end()) held.erase(entry);
    return {};
  });
}

}  // namespace

void addClassFunctions(JNINativeInterface_& table) {
  table.GetVersion = getVersion;
  table.GetJavaVM = getJavaVm;
  table.FindClass = findClass;
  table.DefineClass = defineFromBytes;
  table.GetSuperclass = getSuperclass;
  table.GetObjectClass = getObjectClass;
  table.IsAssignableFrom = isAssignableFrom;
  table.IsInstanceOf = isInstanceOf;
  table.GetModule = getModule;
  table.AllocObject = allocObject;
  table.Throw = throwExisting;
  table.ThrowNew = throwWithMessage;
  table.ExceptionOccurred = exceptionOccurred;
  table.ExceptionCheck = exceptionCheck;
  table.ExceptionClear = exceptionClear;
  table.ExceptionDescribe = exceptionDescribe;
  table.FatalError = fatalError;
  table.RegisterNatives = registerNatives;
  table.UnregisterNatives = unregisterNatives;
  table.MonitorEnter = monitorEnter;
  table.MonitorExit = monitorExit;
}

}  // namespace jkiln
