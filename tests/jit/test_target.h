#pragma once

#include "jit/facts/host_target.h"

namespace jkiln::jit {

// That of this machine, with the default options.
inline const Target& testTarget() {
  static const Target target = describeHost({}, /*javaLibrary=*/nullptr);
  return target;
}

}  // namespace jkiln::jit
