#pragma once

#include "classfile/verification/method_context.h"

namespace jkiln::classfile {

// Verification by type inference (JVMS 4.10.2), of a method that meets the static constraints. Subroutines
// are inlined first, so each call of one is judged by itself, and what is verified is the very code that will
// run.
void verifyByTypeInference(MethodContext& context);

}  // namespace jkiln::classfile
