#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/base/event_log.h"
#include "runtime/code/compiled_method.h"

namespace jkiln::jit {

struct CompileRequest {
  Method* method = nullptr;
  uint32_t osrBci = CompiledMethod::kNotOsr;
  Level level = Level::Llvm;
  // For the log.
  std::string_view reason;
  double waitedMillis = 0;

  bool isOsr() const { return osrBci != CompiledMethod::kNotOsr; }
};

// With the fields that name the code.
Event eventAbout(EventKind kind, const CompileRequest& request);

}  // namespace jkiln::jit
