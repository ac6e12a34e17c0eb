#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/ir/ir.h"

namespace jkiln::jit {

// A Load, Store, CompareExchange, Exchange or FetchAdd, whose first input is given as a pointer.
llvm::Value* translateAccess(llvm::IRBuilderBase& builder, const Node& node,
                             llvm::ArrayRef<llvm::Value*> inputs);
void translateFence(llvm::IRBuilderBase& builder, Order order);

}  // namespace jkiln::jit
