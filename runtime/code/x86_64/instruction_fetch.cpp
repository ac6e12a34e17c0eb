#include "runtime/code/instruction_fetch.h"

namespace jkiln::cpu {

// Instruction caches are coherent and loads are ordered, and no core can hold stale instructions of addresses
// that it has never run.
const bool kFetchesFreshCodeCoherently = true;

}  // namespace jkiln::cpu
