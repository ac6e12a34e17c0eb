#pragma once

#include "runtime/base/throws.h"
#include "runtime/core/image/image_draft.h"

namespace jkiln {

class Thread;

// Before there is any metadata: has all of it follow the place of the header. False if that is taken.
[[nodiscard]] bool claimImageAddresses();

// Loads the classes that programs commonly use, and resolves what they name of each other. It takes the place
// of startLoading, and runs no Java code either.
Throws<> preloadClasses(Thread& thread);

ImageDraft copyMetadata();
// Takes from the draft's copy of those what belongs to this process alone, but for their mirrors.
PreloadedClasses archiveClasses(ImageDraft& draft);

}  // namespace jkiln
