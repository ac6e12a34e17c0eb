#pragma once

#include <cstddef>

#include "runtime/base/throws.h"
#include "runtime/core/loading/assembly.h"

// What one class may ask of the VM. docs/limits.md lists these.
namespace jkiln {

class Thread;

// Throws if a class file of this size is too large, or if metadata is nearly full even after unloading. It
// may collect, so it comes before anything points into an array that holds the file.
Throws<> checkRoomForClass(Thread& thread, size_t fileBytes);

// Each class has a table of all its supertypes, so a hierarchy takes more than linear room.
Throws<> checkSupertypeCount(Thread& thread, const classfile::ClassFile& file, Supertypes supertypes);

}  // namespace jkiln
