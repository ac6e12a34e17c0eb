// The services that the JDK's libraries ask of the VM for their own use.
#include "runtime/services/jni/libraries.h"

#include <dlfcn.h>

#include <cstdarg>
#include <cstdio>
#include <mutex>

#include "runtime/base/float_mode.h"
#include "runtime/base/machine.h"
#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/services/jni/environment.h"
#include "runtime/services/jni/jni_state.h"

namespace jkiln {

std::string openJavaLibrary(const std::string& javaHome) {
  void* libjava = the<Jni>().libjava = dlopen((javaHome + "/lib/libjava.so").c_str(), RTLD_LAZY);
  return libjava != nullptr ? "" : dlerror();
}

void* javaLibrary() { return the<Jni>().libjava; }

JKILN_EXPORT void* JVM_LoadLibrary(const char* path, jboolean throwsOnFailure) {
  const JavaFloatMode floatMode;
  void* library = dlopen(path, RTLD_LAZY);
  if (library == nullptr && throwsOnFailure != JNI_FALSE) {
    const std::string cause = dlerror();
    enterJni(environmentOf(*Thread::current()), [&](Thread& thread) -> Throws<> {
      return throwFormatted(thread, "java/lang/UnsatisfiedLinkError", "{}: {}", path, cause);
    });
  }
  return library;
}

// For libjimage, which inflates a compressed module image with it.
JKILN_EXPORT void* JVM_LoadZipLibrary() {
  return dlopen((vmOptions().javaHome + "/lib/libzip.so").c_str(), RTLD_LAZY);
}

JKILN_EXPORT jboolean JVM_IsStaticallyLinked() { return JNI_FALSE; }
JKILN_EXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }
JKILN_EXPORT void* JVM_FindLibraryEntry(void* library, const char* name) { return dlsym(library, name); }
JKILN_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return isSupportedJniVersion(version); }
JKILN_EXPORT char* JVM_NativePath(char* path) { return path; }
JKILN_EXPORT jlong JVM_NanoTime(JNIEnv* /*env*/, jclass /*unused*/) { return os::monotonicNanos(); }
JKILN_EXPORT jint JVM_ActiveProcessorCount() { return currentProcessorCount(vmOptions().threads); }

JKILN_EXPORT void* JVM_RawMonitorCreate() { return new std::recursive_mutex(); }
JKILN_EXPORT void JVM_RawMonitorDestroy(std::recursive_mutex* monitor) { delete monitor; }
JKILN_EXPORT void JVM_RawMonitorExit(std::recursive_mutex* monitor) { monitor->unlock(); }
JKILN_EXPORT jint JVM_RawMonitorEnter(std::recursive_mutex* monitor) {
  monitor->lock();
  return JNI_OK;
}

JKILN_EXPORT int jio_vfprintf(FILE* file, const char* format, va_list arguments) {
  return std::vfprintf(file, format, arguments);
}

// Unlike vsnprintf, it returns -1 for text that does not fit.
JKILN_EXPORT int jio_vsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  if (static_cast<ptrdiff_t>(size) <= 0) return -1;
  const int length = std::vsnprintf(buffer, size, format, arguments);
  return static_cast<size_t>(length) < size ? length : -1;
}

JKILN_EXPORT int jio_fprintf(FILE* file, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vfprintf(file, format, arguments);
  va_end(arguments);
  return length;
}

JKILN_EXPORT int jio_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

}  // namespace jkiln
