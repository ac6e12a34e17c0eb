#pragma once

#include "jit/cache/installer.h"
#include "jit/ir/back_end.h"
#include "jit/ir/target.h"
#include "runtime/base/options.h"

namespace jkiln::jit {

class CodeStore;

// What a compiler thread works with.
struct CompilerContext {
  const CompilerOptions& options;
  const Target& target;
  BackEnd& backEnd;
  Installer& installer;
  CodeStore* store;  // Null if it is off.
};

// Takes one request from bytecode to installed code, and logs the outcome. The thread is in the Native state.
std::expected<void, Failure> compile(Thread& thread, const CompileRequest& request,
                                     const CompilerContext& context);

}  // namespace jkiln::jit
