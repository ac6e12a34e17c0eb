#include "runtime/core/loading/loading.h"

#include <algorithm>
#include <optional>

#include "runtime/base/settings.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/loading/array_classes.h"
#include "runtime/core/loading/dictionary.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/core/loading/mirrors.h"
#include "runtime/core/objects/strings.h"
#include "runtime/heap/object.h"
#include "runtime/model/array_name.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {

using classfile::Type;

constinit const KnownMethod loadClassMethod("java/lang/ClassLoader", "loadClass",
                                            "(Ljava/lang/String;)Ljava/lang/Class;");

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

  Class* recorded = TRY(the<Dictionary>().record(thread, loader, klass));
  if (recorded == klass) return klass;
  return throwFormatted(thread, "java/lang/LinkageError",
                        "loader {} attempted duplicate {} definition for {}. ({})", loader->description(),
                        describeKind(klass), klass->javaName(), describeOriginAndParent(klass));
}

// JVMS 5.3.3.
Throws<Class*> loadArrayClass(Thread& thread, Loader* loader, std::string_view name) {
  if (!classfile::isValidFieldDescriptor(name)) return nullptr;
  const ArrayName parts(name);
  Class* klass = parts.hasPrimitiveElement()
                     ? primitiveClass(classfile::typeOf(parts.element))
                     : TRY(tryLoadClass(thread, loader, classfile::classNameOf(parts.element)));
  for (size_t dimension = 0; klass != nullptr && dimension < parts.dimensions; ++dimension) {
    klass = TRY(arrayClassOf(thread, klass));
  }
  return klass;
}

}  // namespace

Throws<> startLoading(Thread& thread) {
  Loading& loading = the<Loading>();
  loading.bootClassPath.open(vmOptions());
  if (const Class* intType = primitiveClass(Type::Int)) {
    const Class* intArray = intType->arrayClass;
    loading.objectClass = intArray->super;
    loading.classClass = intType->mirror->klass();
    loading.arrayInterfaces = intArray->interfaces;
    return {};
  }
  TRY(startMirrors(thread, TRY(loadKnown(thread, KnownClass("java/lang/Class")))));
  TRY(startArrayClasses(thread));
  TRY(loadKnown(thread, KnownClass("java/lang/String")));
  return {};
}

Throws<Class*> tryLoadClass(Thread& thread, Loader* loader, std::string_view name) {
  if (name.starts_with('[')) return loadArrayClass(thread, loader, name);
  if (loader->kind() == LoaderKind::Reflection) loader = loader->parent();
  if (Class* klass = loader->classes.find(name)) return klass;
  return loader->isBoot() ? the<Loading>().bootClassPath.load(thread, name) : askLoader(thread, loader, name);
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
