#pragma once

#include <string_view>

#include "runtime/model/class_space.h"
#include "runtime/model/modules.h"
#include "runtime/model/name_table.h"

namespace jkiln {

enum class LoaderKind : uint8_t {
  Boot,
  Platform,
  Application,
  Reflection,  // Holds one accessor that reflection generated, and sees exactly what its parent sees.
  Custom,
};

// What a java.lang.ClassLoader says of itself.
struct LoaderTraits {
  LoaderKind kind;
  bool isParallelCapable;
  Ref object;
  const Class* objectClass;
  Loader* parent;
  std::string_view description;
  Ref unnamedModule;
  uint32_t unnamedModuleHash;
};

// The VM's side of a class loader.
class Loader {
 public:
  // Notes, for a C++ scope, that a thread is loading the supertypes of a class that it is defining.
  class Derivation {
   public:
    Derivation(Loader& loader, const Thread& thread, std::string_view name);
    Derivation(const Derivation&) = delete;
    Derivation& operator=(const Derivation&) = delete;
    ~Derivation();

    // Whether the thread was doing so already, which makes the class its own supertype.
    bool isCircular() const { return isCircular_; }

   private:
    Loader& loader_;
    const Thread& thread_;
    std::string_view name_;
    Derivation* next_;
    bool isCircular_ = false;
  };

  // The boot loader, whose space lies in `home`, as it does itself.
  explicit Loader(MetadataArena& home);
  explicit Loader(const LoaderTraits& traits);

  LoaderKind kind() const { return kind_; }
  bool isBoot() const { return kind_ == LoaderKind::Boot; }
  bool isBuiltIn() const { return kind_ <= LoaderKind::Application; }
  // Otherwise the VM holds the loader's monitor while it loads or defines a class.
  bool isParallelCapable() const { return isParallelCapable_; }
  Handle object() const { return Handle(&object_); }
  // That of the object, which is known even once the object is dead. Null for the boot loader.
  const Class* objectClass() const { return objectClass_; }
  Loader* parent() const { return parent_; }
  std::string_view description() const { return description_; }
  ClassSpace& space() const { return *space_; }
  MetadataArena& arena() const { return space_->arena(); }

  // The classes of which it is an initiating loader (JVMS 5.3), but for arrays. See dictionary.h.
  NameTable<Class> classes;

  // The package of that name, which is put in the unnamed module if no module has claimed it.
  Package* packageFor(std::string_view name);
  const NameTable<Package>& packages() const { return packages_; }
  Module* unnamedModule() const { return unnamedModule_; }
  // Null if it has none of that name.
  Module* findModule(std::string_view name) const;

  // The unnamed one too.
  template <typename Visit>
  void forEachModule(Visit visit) const {
    for (const Module* module = firstModule_; module != nullptr; module = module->nextInLoader) {
      visit(*module);
    }
  }
  Module* addModule(std::string_view name) REQUIRES(mutex);
  Package* addPackage(std::string_view name, Module* module) REQUIRES(mutex);
  Mutex mutex{LockRank::Loader};

  void visitRoots(RootVisitor& visitor);

 private:
  LoaderKind kind_;
  bool isParallelCapable_ = true;
  Object* object_ = nullptr;
  const Class* objectClass_ = nullptr;
  Loader* parent_ = nullptr;
  ClassSpace* space_;
  std::string_view description_;
  NameTable<Package> packages_;
  std::atomic<Module*> firstModule_ = nullptr;
  Module* unnamedModule_ = nullptr;
  Derivation* derivations_ GUARDED_BY(mutex) = nullptr;
};

// Whether the classes of this loader are checked for format and verified.
bool isVerified(const Loader* loader);

}  // namespace jkiln
