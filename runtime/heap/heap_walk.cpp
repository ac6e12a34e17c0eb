#include "runtime/heap/heap_walk.h"

#include "runtime/heap/heap.h"
#include "runtime/heap/object_walk.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/model/class_space.h"

namespace jkiln {

void forEachObjectIn(const Space& space, const std::function<void(Object*)>& visit) {
  for (uintptr_t address = space.base(); address < space.top();) {
    Object* object = objectAt(address);
    const Header header = headerOf(object);
    if (header.classWord == 0) {  // The unused part of a thread's stretch.
      address += objectAlignment();
    } else if (header.isGap()) {
      address += header.payload;
    } else {
      visit(object);
      address += sizeOf(object, header.klass());
    }
  }
  for (const Range obstacle : space.obstacles()) {
    if (obstacle.start >= space.top()) visit(objectAt(obstacle.start));
  }
}

void forEachHeapObject(const StoppedWorld& world, const std::function<void(Ref)>& visit) {
  Spaces& spaces = the<Heap>().spaces();
  for (const Thread* thread : world.threads()) {
    zeroRestOfStretch(*thread, spaces.eden);
  }
  spaces.old.forEachObject(visit);
  for (const Space* space : spaces.young()) {
    forEachObjectIn(*space, visit);
  }
}

}  // namespace jkiln
