#include "runtime/execution/native_entries.h"

#include "runtime/execution/adapters.h"
#include "runtime/loading/loading.h"

namespace jkiln {

std::optional<NativeShape> NativeShape::of(Method* method) {
  if (method->isSynchronized()) return std::nullopt;
  NativeShape shape;
  size_t slot = 0;
  for (const classfile::Type type : argumentTypesOf(method)) {
    if (isFloating(type)) {
      if (shape.floatCount == kFloatRegisters) return std::nullopt;
      shape.floatSlots[shape.floatCount++] = slot;
    } else {
      if (shape.integerCount == kMostIntegers) return std::nullopt;
      if (type == classfile::Type::Reference) shape.referenceMask |= 1U << shape.integerCount;
      shape.integerSlots[shape.integerCount++] = slot;
    }
    slot += classfile::slotCount(type);
  }
  return shape;
}

// Threads that race here store equal values.
void bindToBody(Method* method, NativeFunction body, EntryChooser entryFor) {
  method->native = body;
  if (const std::optional<NativeShape> shape = NativeShape::of(method)) {
    method->nativeData = arenaOf(method->holder).create<NativeShape>(*shape);
    method->entry = entryFor(*method, *shape);
  }
}

void bindToBody(Method* method, NativeFunction body) { bindToBody(method, body, nativeEntryFor<CallOfBody>); }

}  // namespace jkiln
