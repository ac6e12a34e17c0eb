#pragma once

#include "runtime/heap/heap.h"

// What a collection needs of the heap's own tables of roots. The world is stopped.
namespace jkiln {

void visitStrongGlobalSlots(RootVisitor& visitor);
void visitWeakGlobalSlots(WeakVisitor& visitor);
// A young collection passes over the strings that lie below `youngStart`.
void visitInternedStrings(WeakVisitor& visitor, Collection kind, uintptr_t youngStart);

}  // namespace jkiln
