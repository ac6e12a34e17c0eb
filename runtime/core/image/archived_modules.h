#pragma once

#include "runtime/core/image/heap_archiver.h"

namespace jkiln {

// The VM's side of the boot layer's modules. The library's side is archived with the heap.

std::span<const ArchivedModule> archiveModules(ImageDraft& draft, HeapArchiver& archiver);
// As the library's calls would have. `roots` is ArchivedHeap::roots.
void defineModules(Thread& thread, std::span<const ArchivedModule> modules, Handle roots);

}  // namespace jkiln
