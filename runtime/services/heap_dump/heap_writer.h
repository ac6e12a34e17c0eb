#pragma once

#include "runtime/services/heap_dump/hprof_file.h"
#include "runtime/threads/stopping.h"

namespace jkiln {

// Every class, stack, root and object. An object's id is its address.
void writeHeap(const StoppedWorld& world, HprofFile& file);

}  // namespace jkiln
