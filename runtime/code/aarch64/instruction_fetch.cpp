#include "runtime/code/instruction_fetch.h"

namespace jkiln::cpu {

// A core may have prefetched the old bytes, and may load the constants before the entry.
const bool kFetchesFreshCodeCoherently = false;

}  // namespace jkiln::cpu
