#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "runtime/model/class.h"

// Run-time modules and packages (JVMS 5.3.6). Both live in their loader's arena.
namespace jkiln {

struct Module;

// A set of modules that only grows, so that readers need no lock.
class ModuleSet {
 public:
  bool contains(const Module* module) const;
  void add(MetadataArena& arena, const Module* module);

 private:
  // Holds the module's id, not its address, so it stays harmless when that module is unloaded.
  struct Link {
    const Link* next;
    uint64_t moduleId;
  };

  std::atomic<const Link*> first_ = nullptr;
};

struct Module {
  uint64_t id = 0;
  std::string_view name;     // Empty for a loader's unnamed module.
  std::string_view version;  // Empty if it has none.
  std::string_view location;
  Loader* loader = nullptr;
  Object* object = nullptr;   // A root: the java.lang.Module. For java.base, null until it is defined.
  uint32_t identityHash = 0;  // Of an unnamed module's object, for messages.
  bool isOpen = false;
  std::atomic<bool> readsAllUnnamed = false;
  std::atomic<bool> readsAgents = false;  // The unnamed modules of the boot and the system loader.
  ModuleSet reads;
  Module* nextInLoader = nullptr;

  bool isNamed() const { return !name.empty(); }
  bool canRead(const Module* other) const;
};

struct Package {
  std::string_view name;  // "java/lang"; empty for the unnamed package.
  Module* module = nullptr;
  std::atomic<bool> isExportedToAll = false;
  std::atomic<bool> isExportedToUnnamed = false;
  ModuleSet exportedTo;
  // In the boot loader: where its first class came from. Null until one is loaded.
  std::atomic<const char*> source = nullptr;

  bool isExportedTo(const Module* reader) const;
};

// An array has the package of its element type, and a primitive type that of Object.
inline Module* moduleOf(const Class* klass) { return klass->package->module; }
inline Handle moduleObjectOf(const Class* klass) { return Handle(&moduleOf(klass)->object); }

// "java/lang" for "java/lang/String".
std::string_view packageNameOf(std::string_view className);

// The boot and platform loaders, whose classes may use the VM's annotations.
bool isPrivileged(const Loader* loader);

// Text for error messages, as HotSpot words it. These may be called in any thread state.

// "'bootstrap'", "'app'" or "p.MyLoader @1b6d3586".
std::string describeLoader(const Loader* loader);
// "module java.base" or "unnamed module @0x1b6d3586".
std::string describeModule(const Module* module);
// "java.base@17.0.2", or the name alone if it has no version.
std::string versionedNameOf(const Module& module);
// "java.lang.String is in module java.base of loader 'bootstrap'".
std::string describeOrigin(const Class* klass);
// The same, followed by ", parent loader 'platform'" unless the loader is built in.
std::string describeOriginAndParent(const Class* klass);
// "class", "abstract class" or "interface".
std::string_view describeKind(const Class* klass);
// What stands between the parentheses of a ClassCastException's message: "A and B are in unnamed module of
// loader 'app'", or the origin of each, joined by "; ".
std::string describeOrigins(const Class* first, const Class* second);

}  // namespace jkiln
