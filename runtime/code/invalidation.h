#pragma once

#include "runtime/model/member.h"

namespace jkiln {

class Thread;

// Call it before the change that makes the assumption false can be seen. When it returns, no thread will run
// another instruction of code that relied on it. It may wait for a safepoint, so hold no mutex.
void abandon(Thread& thread, Assumption& assumption);

// Before a field's offset is given to Java code, or JNI writes it.
inline void exposeField(Thread& thread, const Field& field) {
  if (field.isFinal() && !field.isStatic()) abandon(thread, field.unexposed);
}

}  // namespace jkiln
