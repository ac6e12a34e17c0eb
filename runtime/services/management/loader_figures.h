#pragma once

#include <vector>

#include "runtime/model/loader.h"
#include "runtime/threads/stopping.h"

namespace jkiln {

struct LoaderFigures {
  struct Share {
    size_t classCount = 0;
    size_t bytes = 0;  // Of metadata.
  };

  const Loader* loader;
  Share named;
  Share hidden;  // Those that may be unloaded alone, and later versions of classes.
};

// Oldest first.
std::vector<LoaderFigures> measureLoaders(const StoppedWorld& world);

}  // namespace jkiln
