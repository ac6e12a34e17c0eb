#include "runtime/model/loaded_classes.h"

#include "classfile/descriptor.h"
#include "runtime/model/array_name.h"

namespace jkiln {
namespace {

void destroy(ClassSpace* space) {
  if (space->isLoadersOwn()) delete space->loader();
  delete space;
}

Class* findArrayClass(const Loader* loader, std::string_view name) {
  if (!classfile::isValidFieldDescriptor(name)) return nullptr;
  const ArrayName parts(name);
  Class* klass = parts.hasPrimitiveElement() ? primitiveClass(classfile::typeOf(parts.element))
                                             : findLoadedClass(loader, classfile::classNameOf(parts.element));
  for (size_t dimension = 0; klass != nullptr && dimension < parts.dimensions; ++dimension) {
    klass = klass->arrayClass.load(std::memory_order_acquire);
  }
  return klass;
}

}  // namespace

LoadedClasses::LoadedClasses(const PreloadedClasses* preloaded) {
  if (preloaded == nullptr) {
    bootLoader_ = bootLoaderHome_.create<Loader>(bootLoaderHome_);
    const MutexLock lock(bootLoader_->mutex);
    javaBase_ = bootLoader_->addModule("java.base");
    return;
  }
  bootLoader_ = preloaded->loader;
  javaBase_ = preloaded->javaBase;
  primitiveTypes = preloaded->primitiveTypes;
  byFingerprint.preloaded = preloaded->byFingerprint;
  lastModuleId_ = preloaded->lastModuleId;
  loadedCount = preloaded->loadedCount;
  lastSerial_ = preloaded->lastSerial;
  addSpace(&bootLoader_->space());
}

// The boot loader's own space is the first.
LoadedClasses::~LoadedClasses() {
  std::ranges::for_each(spaces().subspan(1), destroy);
  std::destroy_at(&bootLoader_->space());
}

PreloadedClasses LoadedClasses::describe() const {
  return {.loader = bootLoader_,
          .javaBase = javaBase_,
          .primitiveTypes = primitiveTypes,
          .lastModuleId = lastModuleId_,
          .loadedCount = loadedCount,
          .lastSerial = lastSerial_};
}

void LoadedClasses::addSpace(ClassSpace* space) {
  const MutexLock lock(mutex_);
  spaces_.push_back(space);
}

void LoadedClasses::deleteDeadSpaces() {
  const MutexLock lock(mutex_);
  std::erase_if(spaces_, [](ClassSpace* space) {
    if (space->isLive) return false;
    destroy(space);
    return true;
  });
}

Class* findLoadedClass(const Loader* loader, std::string_view name) {
  if (loader->kind() == LoaderKind::Reflection) loader = loader->parent();
  return name.starts_with('[') ? findArrayClass(loader, name) : loader->classes.find(name);
}

}  // namespace jkiln
