#include "runtime/loading/loader.h"

#include "runtime/heap/strings.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loading.h"
#include "runtime/support/options.h"
#include "runtime/threads/monitors.h"

namespace jkiln {
namespace {

constexpr std::string_view kClassLoader = "java/lang/ClassLoader";
constinit KnownField vmLoaderField(kClassLoader, "vmloader", "J");
constinit KnownField parentField(kClassLoader, "parent", "Ljava/lang/ClassLoader;");
constinit KnownField nameAndIdField(kClassLoader, "nameAndId", "Ljava/lang/String;");
constinit KnownField unnamedModuleField(kClassLoader, "unnamedModule", "Ljava/lang/Module;");
constinit KnownField lockMapField(kClassLoader, "parallelLockMap",
                                  "Ljava/util/concurrent/ConcurrentHashMap;");

Loader* theBootLoader = nullptr;
Module* javaBase = nullptr;
const LoadingOptions* theOptions = nullptr;
std::mutex creationMutex;
std::atomic<uint64_t> lastModuleId = 0;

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
  if (!classLoader) return theBootLoader;
  return classLoader->load<Loader*>(vmLoaderField.offset(), std::memory_order_acquire);
}

}  // namespace

Loader::Loader()
    : kind_(LoaderKind::Boot), space_(ClassSpace::createForLoader(this, false)), description_("'bootstrap'") {
  unnamedModule_ = addModule("");
}

Loader::Loader(Thread& thread, Ref object, Loader* parent)
    : kind_(kindOf(object->klass())),
      isParallelCapable_(object->loadRef(lockMapField.offset())),
      object_(object.get()),
      parent_(parent),
      space_(ClassSpace::createForLoader(this, !isBuiltIn())) {
  space_->setKeeper(&object_);
  // Some programs overwrite the `parent` field.
  if (!parent->isBuiltIn()) space_->newRoot(parent->object_);
  // Both fields are null in a loader whose constructor has not run.
  const Ref nameAndId = object->loadRef(nameAndIdField.offset());
  description_ = arena().copy(nameAndId ? toModifiedUtf8(nameAndId) : object->klass()->javaName());
  unnamedModule_ = addModule("");
  unnamedModule_->object = object->loadRef(unnamedModuleField.offset()).get();
  if (unnamedModule_->object != nullptr) {
    unnamedModule_->identityHash = identityHash(thread, unnamedModule_->object);
  }
}

Package* Loader::packageFor(std::string_view name) {
  if (Package* package = packages_.find(name)) return package;
  const std::scoped_lock lock(mutex);
  if (Package* package = packages_.find(name)) return package;
  return addPackage(name, isBoot() && !isJavaBaseDefined() ? javaBase : unnamedModule_);
}

Module* Loader::findModule(std::string_view name) const {
  Module* module = firstModule_.load(std::memory_order_acquire);
  while (module != nullptr && module->name != name) {
    module = module->nextInLoader;
  }
  return module;
}

Module* Loader::addModule(std::string_view name) {
  auto* module = arena().create<Module>();
  module->id = ++lastModuleId;
  module->name = arena().copy(name);
  module->loader = this;
  module->nextInLoader = firstModule_.load(std::memory_order_relaxed);
  firstModule_.store(module, std::memory_order_release);
  return module;
}

Package* Loader::addPackage(std::string_view name, Module* module) {
  auto* package = arena().create<Package>();
  package->name = arena().copy(name);
  package->module = module;
  packages_.add(arena(), package);
  return package;
}

void Loader::visitRoots(RootVisitor& visitor) {
  visitor.visit(object_);
  for (Module* module = firstModule_; module != nullptr; module = module->nextInLoader) {
    visitor.visit(module->object);
  }
}

Loader::Derivation::Derivation(Loader& loader, const Thread& thread, std::string_view name)
    : loader_(loader), thread_(thread), name_(name) {
  const std::scoped_lock lock(loader.mutex);
  next_ = std::exchange(loader.derivations_, this);
  for (const Derivation* other = next_; other != nullptr; other = other->next_) {
    if (&other->thread_ == &thread && other->name_ == name) isCircular_ = true;
  }
}

Loader::Derivation::~Derivation() {
  const std::scoped_lock lock(loader_.mutex);
  Derivation** link = &loader_.derivations_;
  while (*link != this) {
    link = &(*link)->next_;
  }
  *link = next_;
}

void createBootLoader(const LoadingOptions& options) {
  theOptions = &options;
  theBootLoader = new Loader;
  javaBase = theBootLoader->addModule("java.base");
}

Loader* bootLoader() { return theBootLoader; }
Module* javaBaseModule() { return javaBase; }
const LoadingOptions& loadingOptions() { return *theOptions; }
Handle loaderObject(const Loader* loader) { return loader->object(); }
bool isPrivileged(const Loader* loader) { return loader->kind() <= LoaderKind::Platform; }

bool isVerified(const Loader* loader) {
  if (loader->kind() == LoaderKind::Reflection) return false;
  return theOptions->verify == VerifyMode::All ||
         (theOptions->verify == VerifyMode::NonBoot && !loader->isBoot());
}

Loader* loaderOf(Thread& thread, Handle classLoader) {
  const Ref object = classLoader.get();
  if (Loader* loader = existingLoader(object)) return loader;

  // Parents come first. Nothing here collects.
  const std::scoped_lock lock(creationMutex);
  while (existingLoader(object) == nullptr) {
    Ref oldest = object;
    while (existingLoader(oldest->loadRef(parentField.offset())) == nullptr) {
      oldest = oldest->loadRef(parentField.offset());
    }
    auto* loader = new Loader(thread, oldest, existingLoader(oldest->loadRef(parentField.offset())));
    oldest->store<Loader*>(vmLoaderField.offset(), loader, std::memory_order_release);
  }
  return existingLoader(object);
}

}  // namespace jkiln
