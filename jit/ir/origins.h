#pragma once

#include <functional>
#include <span>

#include "jit/ir/ir.h"
#include "runtime/abi/source_map.h"

namespace jkiln::jit {

// From this offset on, machine code is that of nodes with this origin.
struct OriginMark {
  uint32_t offset;
  uint32_t origin;
};

// The marks are by offset. `indexOf` gives a method's place in MachineCode::methods.
SourceMap mapToSource(const Graph& graph, std::span<const OriginMark> marks,
                      const std::function<uint32_t(MethodId)>& indexOf);

}  // namespace jkiln::jit
