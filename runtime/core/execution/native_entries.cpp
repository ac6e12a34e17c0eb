#include "runtime/core/execution/native_entries.h"

#include "runtime/model/argument_types.h"
#include "runtime/model/class_space.h"

namespace jkiln {

std::optional<NativeSignature> NativeSignature::of(Method* method) {
  if (method->isSynchronized()) return std::nullopt;
  NativeSignature signature;
  size_t slot = 0;
  for (const classfile::Type type : argumentTypesOf(method)) {
    if (isFloating(type)) {
      if (signature.floatCount == kFloatRegisters) return std::nullopt;
      signature.floatSlots[signature.floatCount++] = slot;
    } else {
      if (signature.integerCount == kMostIntegers) return std::nullopt;
      if (type == classfile::Type::Reference) signature.referenceMask |= 1U << signature.integerCount;
      signature.integerSlots[signature.integerCount++] = slot;
    }
    slot += classfile::slotCount(type);
  }
  return signature;
}

// Threads that race here store equal values.
void bindToFunction(Method* method, NativeFunction body, EntryChooser entryFor) {
  bodyOf(*method);
  method->native = body;
  if (const std::optional<NativeSignature> signature = NativeSignature::of(method)) {
    method->nativeData = arenaOf(method->holder).create<NativeSignature>(*signature);
    method->entry = entryFor(*method, *signature);
  }
}

void bindToFunction(Method* method, NativeFunction body) {
  bindToFunction(method, body, nativeEntryFor<CallOfFunction>);
}

}  // namespace jkiln
