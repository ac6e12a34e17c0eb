#include "runtime/heap/heap_walk.h"

#include "runtime/heap/heap.h"
#include "runtime/heap/object_walk.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/model/class_space.h"

namespace jkiln {

void forEachHeapObject(const StoppedWorld& world, const std::function<void(Ref)>& visit) {
  for (const Thread* thread : world.threads()) {
    zeroRestOfStretch(*thread, the<Heap>().spaces().eden);
  }
  for (const Space* space : the<Heap>().spaces().occupied()) {
    for (uintptr_t address = space->base(); address < space->top();) {
      Object* object = objectAt(address);
      const Header header = headerOf(object);
      if (header.classWord == 0) {  // The unused part of a thread's stretch.
        address += kObjectAlignment;
      } else if (header.isGap()) {
        address += header.payload;
      } else {
        visit(object);
        address += sizeOf(object, header.klass());
      }
    }
  }
}

}  // namespace jkiln
