#pragma once

#include <atomic>
#include <optional>

#include "runtime/base/mutex.h"
#include "runtime/model/arena_list.h"
#include "runtime/model/class.h"
#include "runtime/model/root_visitor.h"

namespace jkiln {

// Classes that are unloaded together, with their memory and their roots: those of one loader, or one hidden
// class that is not strong, and its arrays. A later version of a class has one too.
class ClassSpace {
 public:
  // While a boot image is made. What a collection reads, and what nothing writes, then lie apart from the
  // rest, so that a process touches few of the image's pages and copies fewer.
  struct Shelves {
    MetadataArena files;
    std::optional<MetadataArena> classes;
  };

  ClassSpace(Loader* loader, bool isCollectable, bool isLoadersOwn);
  // Unloading deletes a space, and with it the loader whose own it is.
  static ClassSpace* createForLoader(Loader* loader, bool isCollectable);
  static ClassSpace* createWithKeeper(Loader* loader);
  Loader* loader() const { return loader_; }
  MetadataArena& arena() { return arena_; }
  bool isCollectable() const { return isCollectable_; }
  bool isLoadersOwn() const { return isLoadersOwn_; }

  // A class with room for its vtable, whose mirror is a root from now on.
  Class* newClass(uint32_t vtableLength);
  // The two halves of that, between which the class may be dropped.
  Class* draftClass(MetadataArena& arena, uint32_t vtableLength);
  void enlist(Class* klass);
  // Newest first, by Class::nextInSpace. Those that lost a race to be defined are among them.
  Class* firstClass() const { return firstClass_.load(std::memory_order_acquire); }

  // A slot in the arena that keeps `value` alive for as long as the space lives.
  Object** newRoot(Ref value);
  // Call it after storing into a root that the space has had for a while: a mirror, or a module's object.
  void noteChangedRoot() { youngRoots_.noteChange(); }
  // The world is stopped. It may leave out objects below `youngStart`.
  void visitRoots(RootVisitor& visitor, uintptr_t youngStart = 0);

  TypeProfile* newTypeProfile();
  // The world is stopped.
  const ArenaList<TypeProfile>& typeProfiles() const NO_LOCK_ANALYSIS { return typeProfiles_; }

  // From now on a collectable space lives only while the object in this root of it does.
  void setKeeper(Object* const* root) { keeper_ = root; }
  // Null while the space is being filled.
  Object* const* keeper() const { return keeper_; }

  bool isLive = true;  // False only during a collection that may unload it.
  Shelves* shelves = nullptr;

 private:
  void visitAllRoots(RootVisitor& visitor) NO_LOCK_ANALYSIS;

  MetadataArena arena_;
  Loader* loader_;
  bool isCollectable_;
  bool isLoadersOwn_;
  YoungRootFilter youngRoots_;
  Object* const* keeper_ = nullptr;
  std::atomic<Class*> firstClass_ = nullptr;
  Mutex mutex_{LockRank::ClassSpace};
  ArenaList<Object*> roots_ GUARDED_BY(mutex_);
  ArenaList<TypeProfile> typeProfiles_ GUARDED_BY(mutex_);
};

// Where metadata that should live as long as the class belongs.
inline MetadataArena& arenaOf(const Class* klass) { return klass->space->arena(); }

}  // namespace jkiln
