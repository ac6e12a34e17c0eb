// The Loader that stands for each java.lang.ClassLoader.

#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/library/known.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {

constexpr std::string_view kClassLoader = "java/lang/ClassLoader";
constinit const KnownField vmLoaderField(kClassLoader, "vmloader", "J");
constinit const KnownField parentField(kClassLoader, "parent", "Ljava/lang/ClassLoader;");
constinit const KnownField nameAndIdField(kClassLoader, "nameAndId", "Ljava/lang/String;");
constinit const KnownField unnamedModuleField(kClassLoader, "unnamedModule", "Ljava/lang/Module;");
constinit const KnownField lockMapField(kClassLoader, "parallelLockMap",
                                        "Ljava/util/concurrent/ConcurrentHashMap;");

LoaderKind kindOf(const Class* loaderClass) {
  if (!loaderClass->loader->isBoot()) return LoaderKind::Custom;
  if (loaderClass->name == "jdk/internal/loader/ClassLoaders$PlatformClassLoader")
    return LoaderKind::Platform;
  if (loaderClass->name == "jdk/internal/loader/ClassLoaders$AppClassLoader") return LoaderKind::Application;
  if (loaderClass->name == "jdk/internal/reflect/DelegatingClassLoader") return LoaderKind::Reflection;
  return LoaderKind::Custom;
}

// Null if none has been made yet.
Loader* existingLoader(Ref classLoader) {
  if (!classLoader) return bootLoader();
  return classLoader->load<Loader*>(vmLoaderField.offset(), std::memory_order_acquire);
}

// Its parent has one already.
Loader* createLoader(Thread& thread, Ref object) {
  // Both fields are null in a loader whose constructor has not run.
  const Ref nameAndId = object->loadRef(nameAndIdField.offset());
  const Ref module = object->loadRef(unnamedModuleField.offset());
  return new Loader(
      {.kind = kindOf(object->klass()),
       .isParallelCapable = bool(object->loadRef(lockMapField.offset())),
       .object = object,
       .objectClass = object->klass(),
       .parent = existingLoader(object->loadRef(parentField.offset())),
       .description = nameAndId ? toModifiedUtf8(nameAndId) : object->klass()->javaName(),
       .unnamedModule = module,
       .unnamedModuleHash = module ? static_cast<uint32_t>(identityHash(thread, module.get())) : 0});
}

}  // namespace

Loader* loaderOf(Thread& thread, Handle classLoader) {
  const Ref object = classLoader.get();
  if (Loader* loader = existingLoader(object)) return loader;

  // Parents come first. Nothing here collects.
  const MutexLock lock(the<Loading>().loaderCreationMutex);
  while (existingLoader(object) == nullptr) {
    Ref oldest = object;
    while (existingLoader(oldest->loadRef(parentField.offset())) == nullptr) {
      oldest = oldest->loadRef(parentField.offset());
    }
    auto* loader = createLoader(thread, oldest);
    oldest->store<Loader*>(vmLoaderField.offset(), loader, std::memory_order_release);
  }
  return existingLoader(object);
}

}  // namespace jkiln
