#pragma once

#include <cstdint>

#include "runtime/abi/direct_call.h"
#include "runtime/model/ref.h"

namespace jkiln {

// Of a NativeEntryPoint.
DirectCall directCallOf(Ref entryPoint);
// Stores errno at that address, unless it is zero.
void captureState(int64_t place);

}  // namespace jkiln
