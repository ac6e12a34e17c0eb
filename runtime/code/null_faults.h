#pragma once

namespace jkiln {

// For the handler of SIGSEGV. True if the fault was a null check, and `context` now leads to its handler.
bool handleNullFault(void* context);

}  // namespace jkiln
