#pragma once

#include <functional>
#include <map>
#include <vector>

#include "runtime/heap/typed_access.h"
#include "runtime/jvmti/environment.h"
#include "runtime/threads/stopping.h"

namespace jkiln::jvmti {

struct Reference {
  jvmtiHeapReferenceKind kind;
  Object* from;  // Null for a root.
  Object* to;
  jvmtiHeapReferenceInfo info = {};
};

enum class Turn : uint8_t { Follow, Skip, Abort };

// The objects and references of the heap, as JVMTI describes them. The world is stopped.
class HeapGraph {
 public:
  HeapGraph(const StoppedWorld& world, TagTable& tags) : world_(world), tags_(tags) {}

  // Calls `visit` for each reference that leads from `start`, or if that is null from the roots. `enter`
  // comes once for each object that is followed, and may end the walk by false.
  void follow(Object* start, const std::function<Turn(const Reference&)>& visit,
              const std::function<bool(Object*)>& enter);

  // The fields of an instance, or the static ones of the class that a mirror stands for, with their indices.
  void forEachField(Object* object, const std::function<void(const Field&, jint index)>& visit);

 private:
  std::vector<Reference> roots();
  void addRootsOf(Thread& thread, std::vector<Reference>& roots);
  std::vector<Reference> referencesFrom(Object* object);
  const std::vector<std::pair<const Field*, jint>>& indexedFieldsOf(const Class* klass);

  const StoppedWorld& world_;
  TagTable& tags_;
  std::map<const Class*, std::vector<std::pair<const Field*, jint>>> fields_;
};

}  // namespace jkiln::jvmti
