#pragma once

#include <atomic>
#include <mutex>

#include "runtime/loading/arena_list.h"
#include "runtime/loading/class.h"

namespace jkiln {

// Classes that are unloaded together, with their memory and their roots: those of one loader, or one hidden
// class that is not strong, and its arrays.
class ClassSpace {
 public:
  // Unloading deletes a space, and with it the loader whose own it is.
  static ClassSpace* createForLoader(Loader* loader, bool isCollectable);
  static ClassSpace* createForHiddenClass(Loader* loader);
  // The world is stopped, or no other thread defines classes yet.
  static ClassSpace* first();
  // Takes the spaces that are not `isLive` off the list. The world is stopped.
  static void unlistDead();

  ClassSpace* next() const { return next_; }
  Loader* loader() const { return loader_; }
  Arena& arena() { return arena_; }
  bool isCollectable() const { return isCollectable_; }
  bool isLoadersOwn() const { return isLoadersOwn_; }

  // A class with room for its vtable, whose mirror is a root from now on.
  Class* newClass(uint32_t vtableLength);
  // The two halves of that, between which the class may be dropped.
  Class* draftClass(Arena& arena, uint32_t vtableLength);
  void enlist(Class* klass);
  // Newest first, by Class::nextInSpace. Those that lost a race to be defined are among them.
  Class* firstClass() const { return firstClass_.load(std::memory_order_acquire); }

  // A slot in the arena that keeps `value` alive for as long as the space lives.
  Object** newRoot(Ref value);
  // Call it after storing into a root that the space has had for a while: a mirror, or a module's object.
  void noteChangedRoot() { mayHaveYoungRoots_.store(true, std::memory_order_relaxed); }
  void visitRoots(RootVisitor& visitor);
  // Does nothing if all roots were old the last time, and none has changed.
  void visitRootsIfYoung(RootVisitor& visitor, uintptr_t youngStart);

  TypeProfile* newTypeProfile();
  const ArenaList<TypeProfile>& typeProfiles() const { return typeProfiles_; }

  // From now on a collectable space lives only while the object in this root of it does.
  void setKeeper(Object* const* root) { keeper_ = root; }
  // Null while the space is being filled.
  Object* const* keeper() const { return keeper_; }

  bool isLive = true;  // False only during a collection that may unload it.

 private:
  ClassSpace(Loader* loader, bool isCollectable, bool isLoadersOwn);

  Arena arena_;
  Loader* loader_;
  bool isCollectable_;
  bool isLoadersOwn_;
  std::atomic<bool> mayHaveYoungRoots_ = true;
  Object* const* keeper_ = nullptr;
  ClassSpace* next_ = nullptr;
  std::atomic<Class*> firstClass_ = nullptr;
  std::mutex mutex_;
  ArenaList<Object*> roots_;
  ArenaList<TypeProfile> typeProfiles_;
};

// As visitClassRoots, but it may leave out objects below `youngStart`.
void visitYoungClassRoots(RootVisitor& visitor, uintptr_t youngStart);

}  // namespace jkiln
