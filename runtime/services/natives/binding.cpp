// Finding the bodies of native methods.
#include <dlfcn.h>

#include <array>
#include <ranges>

#include "classfile/modified_utf8.h"
#include "runtime/code/hooks.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/library_calls.h"
#include "runtime/core/execution/native_entries.h"
#include "runtime/core/loading/amendments.h"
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

// Null if no library of the method's loader has it, and no agent's.
Throws<void*> findInLibraries(Thread& thread, const Method* method, std::string_view methodName) {
  const std::string_view descriptor = method->descriptor();
  const std::string shortName = "Java_" + mangle(method->holder->name) + "_" + mangle(methodName);
  const std::array names = {shortName,
                            shortName + "__" + mangle(descriptor.substr(1, descriptor.find(')') - 1))};
  if (method->holder->loader == bootLoader()) {
    for (const std::string& name : names) {
      if (void* function = dlsym(javaLibrary(), name.c_str())) return function;
    }
  }
  for (const std::string& name : names) {
    if (void* function = TRY(askLibraryToFindNative(thread, method, name))) return function;
    Hooks* hooks = hooksFor(Hook::Natives);
    if (void* function = hooks != nullptr ? hooks->findFunction(name) : nullptr) return function;
  }
  return nullptr;
}

// An agent wraps a native method by giving it a prefix, and its old name to a method that calls it. Each
// agent may have done so in turn.
std::string_view nameBeforeWrapping(const Method* method) {
  std::string_view name = method->name();
  Hooks* hooks = hooksFor(Hook::Natives);
  if (hooks == nullptr) return name;
  const std::vector<std::string> prefixes = hooks->nativePrefixes();
  for (const std::string& prefix : std::views::reverse(prefixes)) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return method->holder->findMethod(name, method->descriptor()) != nullptr ? name : method->name();
}

NativeFunction bindAndTell(Thread& thread, Method* method, void* function) {
  Hooks* hooks = hooksFor(Hook::Natives);
  return bindToLibrary(method, hooks != nullptr ? hooks->nativeBound(thread, *method, function) : function);
}

}  // namespace

Method* wrappedNativeOf(const Method* wrapper) {
  for (Method& method : wrapper->holder->methods) {
    if (method.kind == MethodKind::Native && method.descriptor() == wrapper->descriptor() &&
        nameBeforeWrapping(&method) == wrapper->name())
      return &method;
  }
  return nullptr;
}

const NativeEntry* NativeTable::find(const Method& method) {
  const Loader& loader = *method.holder->loader;
  if (!loader.isBoot() && (!loader.isBuiltIn() || method.holder->name != kImageBuilder)) return nullptr;
  const auto [className, name] =
      originalNameOf({.className = method.holder->name, .name = nameBeforeWrapping(&method)});
  for (const NativeTable* table = first; table != nullptr; table = table->next_) {
    for (const NativeEntry& entry : table->entries_) {
      if (entry.name == name && entry.className == className &&
          (entry.descriptor.empty() || entry.descriptor == method.descriptor())) {
        return &entry;
      }
    }
  }
  return nullptr;
}

void registerNative(Thread& thread, Method* method, void* function) {
  if (NativeTable::find(*method) != nullptr) return;
  if (function == nullptr) {
    unbindFromLibrary(method);
  } else {
    bindAndTell(thread, method, function);
  }
}

Throws<NativeFunction> bindNative(Thread& thread, Method* method) {
  if (const NativeEntry* own = NativeTable::find(*method)) {
    if (own->entryFor != nullptr) {
      bindToFunction(method, own->function, own->entryFor);
    } else {
      bindToFunction(method, own->function);
    }
    return own->function;
  }
  void* function = TRY(findInLibraries(thread, method, method->name()));
  if (const std::string_view name = nameBeforeWrapping(method); function == nullptr && name != method->name())
    function = TRY(findInLibraries(thread, method, name));
  if (function == nullptr) {
    return throwFormatted(
        thread, "java/lang/UnsatisfiedLinkError", "'{}'{}",
        classfile::readableMethod(method->holder->name, method->name(), method->descriptor()),
        whyUnimplemented(method->holder->name));
  }
  return bindAndTell(thread, method, function);
}

}  // namespace jkiln
