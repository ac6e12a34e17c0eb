#pragma once

#include <atomic>
#include <mutex>
#include <span>

#include "runtime/loading/class.h"

namespace jkiln {

// Classes that are unloaded together, with their memory and their roots: those of one loader, or one hidden
// class that is not strong, and its arrays.
class ClassSpace {
 public:
  // Unloading deletes it, and with it the loader whose own space it is.
  static ClassSpace* create(Loader* loader, bool isCollectable);
  // The world is stopped, or no other thread defines classes yet.
  static ClassSpace* first();
  // Takes the spaces that are not `isLive` off the list, and returns them chained. The world is stopped.
  static ClassSpace* removeDead();

  ClassSpace* next() const { return next_; }
  Loader* loader() const { return loader_; }
  Arena& arena() { return arena_; }
  bool isCollectable() const { return isCollectable_; }

  // A class with room for its vtable, whose mirror is a root from now on.
  Class* newClass(uint32_t vtableLength);
  // Newest first, by Class::nextInSpace. Those whose definition failed are among them.
  Class* firstClass() const { return firstClass_.load(std::memory_order_acquire); }

  // A slot in the arena that keeps `value` alive for as long as the space lives.
  Object** newRoot(Ref value);
  void visitRoots(RootVisitor& visitor);

  // From now on a collectable space lives only while the object in this root of it does.
  void setKeeper(Object* const* root) { keeper_ = root; }
  // Null while the space is being filled.
  Object* const* keeper() const { return keeper_; }

  bool isLive = true;  // False only during a collection that may unload it.

 private:
  struct RootChunk {
    RootChunk* previous;
    std::span<Object*> slots;
    size_t used;
  };

  ClassSpace(Loader* loader, bool isCollectable) : loader_(loader), isCollectable_(isCollectable) {}

  Arena arena_;
  Loader* loader_;
  bool isCollectable_;
  Object* const* keeper_ = nullptr;
  ClassSpace* next_ = nullptr;
  std::atomic<Class*> firstClass_ = nullptr;
  std::mutex mutex_;
  RootChunk* roots_ = nullptr;
};

}  // namespace jkiln
