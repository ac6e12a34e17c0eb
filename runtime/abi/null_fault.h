#pragma once

#include <cstdint>

namespace jkiln {

// A load or store that stands in for a null check, and where to go on if it faults.
struct NullFault {
  uint32_t faultOffset;
  uint32_t handlerOffset;
};

}  // namespace jkiln
