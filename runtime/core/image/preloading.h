#pragma once

#include "runtime/base/throws.h"
#include "runtime/core/image/image_draft.h"

namespace jkiln {

class Thread;

// Loads the classes that programs commonly use, and resolves what they name of each other. It takes the place
// of startLoading, and runs no Java code either.
Throws<> preloadClasses(Thread& thread);

// Takes from the draft's copy of those what belongs to this process alone, but for their mirrors.
PreloadedClasses archiveClasses(ImageDraft& draft);

}  // namespace jkiln
