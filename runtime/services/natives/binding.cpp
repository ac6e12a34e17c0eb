// Finding the bodies of native methods.
#include <dlfcn.h>

#include <array>

#include "classfile/modified_utf8.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/library_calls.h"
#include "runtime/core/execution/native_entries.h"
#include "runtime/library/release.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/jni/environment.h"
#include "runtime/services/jni/jni_methods.h"
#include "runtime/services/jni/libraries.h"
#include "runtime/services/jni/unimplemented.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

// "Resolving Native Method Names" in the JNI specification.
std::string mangle(std::string_view name) {
  std::string mangled;
  for (const char16_t unit : classfile::toUtf16(name)) {
    const bool isPlain =
        (unit >= '0' && unit <= '9') || (unit >= 'a' && unit <= 'z') || (unit >= 'A' && unit <= 'Z');
    switch (unit) {
      case '/': mangled += "_"; break;
      case '_': mangled += "_1"; break;
      case ';': mangled += "_2"; break;
      case '[': mangled += "_3"; break;
      default: mangled += isPlain ? std::string(1, unit) : fmt::format("_0{:04x}", uint16_t{unit});
    }
  }
  return mangled;
}

// Null if no library of the method's loader has it.
Throws<void*> findInLibraries(Thread& thread, const Method* method) {
  const std::string_view descriptor = method->descriptor();
  const std::string shortName = "Java_" + mangle(method->holder->name) + "_" + mangle(method->name());
  const std::array names = {shortName,
                            shortName + "__" + mangle(descriptor.substr(1, descriptor.find(')') - 1))};
  if (method->holder->loader == bootLoader()) {
    for (const std::string& name : names) {
      if (void* function = dlsym(javaLibrary(), name.c_str())) return function;
    }
  }
  for (const std::string& name : names) {
    if (void* function = TRY(askLibraryToFindNative(thread, method, name))) return function;
  }
  return nullptr;
}

}  // namespace

NativeFunction NativeTable::find(const Method& method) {
  if (method.holder->loader != bootLoader()) return nullptr;
  const auto [className, name] = originalNameOf({.className = method.holder->name, .name = method.name()});
  for (const NativeTable* table = first; table != nullptr; table = table->next_) {
    for (const NativeEntry& entry : table->entries_) {
      if (entry.name == name && entry.className == className &&
          (entry.descriptor.empty() || entry.descriptor == method.descriptor())) {
        return entry.function;
      }
    }
  }
  return nullptr;
}

void registerNative(Method* method, void* function) {
  if (NativeTable::find(*method) != nullptr) return;
  if (function == nullptr) {
    unbindFromLibrary(method);
  } else {
    bindToLibrary(method, function);
  }
}

Throws<NativeFunction> bindNative(Thread& thread, Method* method) {
  if (const NativeFunction own = NativeTable::find(*method)) {
    bindToFunction(method, own);
    return own;
  }
  void* function = TRY(findInLibraries(thread, method));
  if (function == nullptr) {
    return throwFormatted(
        thread, "java/lang/UnsatisfiedLinkError", "'{}'{}",
        classfile::readableMethod(method->holder->name, method->name(), method->descriptor()),
        whyUnimplemented(method->holder->name));
  }
  return bindToLibrary(method, function);
}

}  // namespace jkiln
