#pragma once

#include <memory>

#include "jit/builder/build.h"

namespace jkiln::jit {

// For a graph whose root has been parsed, to that many nodes. The first turn needs no pass before it.
std::unique_ptr<Inliner> makeInliner(std::unique_ptr<Build> build, uint32_t rootSize);

}  // namespace jkiln::jit
