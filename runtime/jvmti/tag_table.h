#pragma once

#include <jvmti.h>

#include <unordered_map>
#include <vector>

#include "runtime/model/ref.h"
#include "runtime/model/root_visitor.h"

namespace jkiln::jvmti {

// The numbers that one agent has put on objects, which they do not keep alive.
class TagTable {
 public:
  struct Entry {
    Object* object;
    jlong tag;
  };

  // Zero is no tag.
  jlong get(Ref object);
  void set(Ref object, jlong tag);
  const std::vector<Entry>& entries() const { return entries_; }

  // The two halves of a collection. The second returns the tags of the objects that have died.
  void visitRoots(RootVisitor& visitor);
  std::vector<jlong> sweep();

 private:
  std::unordered_map<const Object*, size_t>& index();

  std::vector<Entry> entries_;
  // Objects move, so it is made again at its first use after each collection.
  std::unordered_map<const Object*, size_t> index_;
  bool isIndexStale_ = false;
};

}  // namespace jkiln::jvmti
