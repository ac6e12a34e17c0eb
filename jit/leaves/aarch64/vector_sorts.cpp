#include "jit/leaves/sorting.h"

namespace jkiln::jit::leaf {

VectorSorts vectorSortsOfHost() { return {}; }

}  // namespace jkiln::jit::leaf
