#pragma once

#include "runtime/model/class.h"

// Keeps true what compiled code may assume about subclasses and overriding.
namespace jkiln {

// Abandons what instances of the class would make false. It is about to be linked, and so has none yet.
// Several threads may be doing so.
void addToHierarchy(Thread& thread, Class* klass);
// For a class that is being unloaded. What was abandoned stays so.
void removeFromHierarchy(Class* klass);

}  // namespace jkiln
