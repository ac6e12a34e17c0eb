#include "runtime/loading/loading.h"

#include <algorithm>
#include <optional>

#include "runtime/execution/calls.h"
#include "runtime/execution/exceptions.h"
#include "runtime/heap/strings.h"
#include "runtime/loading/array_classes.h"
#include "runtime/loading/boot_classes.h"
#include "runtime/loading/dictionary.h"
#include "runtime/loading/mirrors.h"
#include "runtime/support/options.h"
#include "runtime/threads/monitors.h"

namespace jkiln {
namespace {

using classfile::Type;

constinit KnownMethod loadClassMethod("java/lang/ClassLoader", "loadClass",
                                      "(Ljava/lang/String;)Ljava/lang/Class;");

// An array's name, taken apart.
struct ArrayName {
  size_t dimensions;
  std::string_view element;  // A descriptor.

  explicit ArrayName(std::string_view name)
      : dimensions(std::min(name.find_first_not_of('['), name.size())), element(name.substr(dimensions)) {}

  bool hasPrimitiveElement() const { return !element.starts_with('L'); }
};

bool isValidArrayName(std::string_view name) { return classfile::isValidFieldDescriptor(name); }

// JVMS 5.3.2.
Throws<Class*> askLoader(Thread& thread, Loader* loader, std::string_view name) {
  std::optional<MonitorScope> lock;
  if (!loader->isParallelCapable()) {
    lock.emplace(thread, loader->object());
    if (Class* klass = loader->classes.find(name)) return klass;
  }
  const Local javaName(thread, TRY(newString(thread, classfile::dottedName(name))));
  const Local mirror(thread, TRY(call(thread, loadClassMethod, loader->object(), javaName)).asRef());
  Class* klass = mirror ? classOfMirror(mirror.get()) : nullptr;
  if (klass == nullptr || klass->name != name || klass->file == nullptr || klass->isHidden) return nullptr;

  Class* recorded = TRY(recordClass(thread, loader, klass));
  if (recorded == klass) return klass;
  return throwFormatted(thread, "java/lang/LinkageError",
                        "loader {} attempted duplicate {} definition for {}. ({})", loader->description(),
                        describeKind(klass), klass->javaName(), describeOriginAndParent(klass));
}

// JVMS 5.3.3.
Throws<Class*> loadArrayClass(Thread& thread, Loader* loader, std::string_view name) {
  if (!isValidArrayName(name)) return nullptr;
  const ArrayName parts(name);
  Class* klass = parts.hasPrimitiveElement()
                     ? primitiveClass(classfile::typeOf(parts.element))
                     : TRY(tryLoadClass(thread, loader, classfile::classNameOf(parts.element)));
  for (size_t dimension = 0; klass != nullptr && dimension < parts.dimensions; ++dimension) {
    klass = TRY(arrayClassOf(thread, klass));
  }
  return klass;
}

Class* findArrayClass(const Loader* loader, std::string_view name) {
  if (!isValidArrayName(name)) return nullptr;
  const ArrayName parts(name);
  Class* klass = parts.hasPrimitiveElement() ? primitiveClass(classfile::typeOf(parts.element))
                                             : findLoadedClass(loader, classfile::classNameOf(parts.element));
  for (size_t dimension = 0; klass != nullptr && dimension < parts.dimensions; ++dimension) {
    klass = klass->arrayClass.load(std::memory_order_acquire);
  }
  return klass;
}

}  // namespace

Throws<> startLoading(Thread& thread, const Options& options) {
  createBootLoader(options.loading);
  openBootClassPath(options);
  TRY(startMirrors(thread, TRY(KnownClass("java/lang/Class").load(thread))));
  TRY(startArrayClasses(thread));
  TRY(KnownClass("java/lang/String").load(thread));
  return {};
}

Class* findLoadedClass(const Loader* loader, std::string_view name) {
  if (loader->kind() == LoaderKind::Reflection) loader = loader->parent();
  return name.starts_with('[') ? findArrayClass(loader, name) : loader->classes.find(name);
}

Throws<Class*> tryLoadClass(Thread& thread, Loader* loader, std::string_view name) {
  if (name.starts_with('[')) return loadArrayClass(thread, loader, name);
  if (loader->kind() == LoaderKind::Reflection) loader = loader->parent();
  if (Class* klass = loader->classes.find(name)) return klass;
  return loader->isBoot() ? loadBootClass(thread, name) : askLoader(thread, loader, name);
}

Throws<Class*> loadClass(Thread& thread, Loader* loader, std::string_view name) {
  const Throws<Class*> klass = tryLoadClass(thread, loader, name);
  if (klass.threw() ? !isPending(thread, "java/lang/ClassNotFoundException") : klass.value() != nullptr) {
    return klass;
  }
  const Local cause(thread, klass.threw() ? takeException(thread) : Ref());
  return throwNew(thread, "java/lang/NoClassDefFoundError", name, cause);
}

Throws<Class*> loadType(Thread& thread, Loader* loader, std::string_view descriptor) {
  const Type type = classfile::typeOf(descriptor);
  if (type != Type::Reference) return primitiveClass(type);
  return loadClass(thread, loader, classfile::classNameOf(descriptor));
}

}  // namespace jkiln
