#include "runtime/heap/bulk_access.h"

#include "runtime/heap/object_walk.h"

namespace jkiln {
namespace {

// The arrays are of different classes, so they do not overlap.
bool copyCheckingStores(const ElementCopy& copy) {
  const Class* component = copy.target->klass()->component;
  for (size_t index = 0; index < copy.count; ++index) {
    const Ref element = copy.source->element(copy.sourceIndex + index);
    if (element && !element->klass()->isSubtypeOf(component)) return false;
    copy.target->setElement(copy.targetIndex + index, element);
  }
  return true;
}

}  // namespace

bool copyElements(const ElementCopy& copy) {
  const Class* from = copy.source->klass();
  const Class* to = copy.target->klass();
  if (from->shape == Shape::PrimitiveArray) {
    copyPrimitives(copy, from->elementShift);
  } else if (from->isSubtypeOf(to)) {
    copyReferences(copy);
  } else {
    return copyCheckingStores(copy);
  }
  return true;
}

void copyContents(Object* source, Object* target) {
  const Class* klass = source->klass();
  const size_t start = klass->isArray() ? kArrayDataOffset : kHeaderBytes;
  const size_t end = klass->isArray() ? klass->arrayBytes(source->length()) : klass->instanceBytes;
  moveWholeElements(target->address<char>(start), source->address<char>(start), end - start);
  if (klass->shape != Shape::PrimitiveArray) writeBarrier(target->address<char>(start), end - start);
}

void keepAsNew(Ref object) {
  if (object->klass()->shape != Shape::PrimitiveArray)
    writeBarrier(object.get(), sizeOf(object.get(), object->klass()));
}

}  // namespace jkiln
