#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/ir/ir.h"

namespace jkiln::jit {

llvm::CmpInst::Predicate predicateOf(Condition condition, bool floats);
llvm::Type* llvmTypeOf(llvm::LLVMContext& context, Type type);
// How a value of this type lies in memory. A reference is wide: see references.h.
llvm::Type* storageTypeOf(llvm::LLVMContext& context, JavaType type);
// From the type of storage to that of the IR.
llvm::Value* extend(llvm::IRBuilderBase& builder, llvm::Value* stored, JavaType type);

// An operation that touches no memory and never branches.
llvm::Value* translateArithmetic(llvm::IRBuilderBase& builder, const Node& node,
                                 llvm::ArrayRef<llvm::Value*> inputs);

}  // namespace jkiln::jit
