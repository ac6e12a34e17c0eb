#pragma once

namespace jkiln::cpu {

// Whether other cores can run new code at once, with no barrier, if no code has been at its addresses before.
extern const bool kFetchesFreshCodeCoherently;

// Makes every thread of the process discard the instructions that it has prefetched, and see all that this
// one has written. So a caller needs no barrier between loading an entry and running the code, which reads
// its constants at addresses that do not depend on that load.
void synchronizeCores();

}  // namespace jkiln::cpu
