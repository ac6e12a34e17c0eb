#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/ir/ir.h"

namespace jkiln::jit {

// An Op::Lanes.
llvm::Value* translateLanes(llvm::IRBuilderBase& builder, const Node& node,
                            llvm::ArrayRef<llvm::Value*> inputs);

// A LoadLanes or StoreLanes. Its first input is given as a pointer.
llvm::Value* translateLaneAccess(llvm::IRBuilderBase& builder, const Node& node,
                                 llvm::ArrayRef<llvm::Value*> inputs);

}  // namespace jkiln::jit
