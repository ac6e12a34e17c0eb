#pragma once

#include "runtime/model/class.h"

// Keeps true what compiled code may assume about subclasses and overriding.
namespace jkiln {

// Abandons what the new class makes false. No other thread can find the class yet.
void addToHierarchy(Thread& thread, Class* klass);
// For a class that is being unloaded. What was abandoned stays so.
void removeFromHierarchy(Class* klass);

}  // namespace jkiln
