#pragma once

#include "classfile/verification/method_context.h"
#include "classfile/verification/static_constraints.h"

namespace jkiln::classfile {

// Verification by type checking (JVMS 4.10.1): one pass over the code, against its StackMapTable.
void verifyByTypeChecking(MethodContext& context, const InstructionStarts& starts);

}  // namespace jkiln::classfile
