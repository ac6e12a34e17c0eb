#pragma once

#include <span>

#include "jit/quick/cpu_emitter.h"

namespace jkiln::jit::quick {

// A binary search of the keys, down to ranges that are dense enough for a table. `labels` has one for each
// successor of the Switch.
void emitSwitch(CpuEmitter& target, CodeBuffer& buffer, Register key, std::span<const SwitchCase> cases,
                std::span<const Label> labels);

}  // namespace jkiln::jit::quick
