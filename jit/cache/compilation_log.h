#pragma once

#include <span>

#include "jit/cache/compile_request.h"
#include "jit/facts/inquiry.h"
#include "jit/ir/inlining.h"
#include "jit/ir/ir.h"

namespace jkiln::jit {

// The events that tell what is in one piece of code. `things` has the methods that the records name.

void logInlining(const CompileRequest& request, uint32_t id, std::span<const InlineRecord> calls,
                 const Inquiry& things);
void logRemarks(const CompileRequest& request, uint32_t id, std::span<const Remark> remarks,
                std::span<const Origin> origins, const Inquiry& things);

}  // namespace jkiln::jit
