#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <llvm/IR/IRBuilder.h>

// References, as LLVM sees them. The heap holds 32 bits, but an optimizer that saw them as integers would
// carry one across a safepoint, where the collector cannot update it. So until safepoints are explicit a
// reference is a wide, non-integral pointer, and whatever would betray its bits hides in a call of a
// Placeholder.
namespace jkiln::jit {

inline constexpr unsigned kHeapAddressSpace = 1;

llvm::PointerType* referenceType(llvm::LLVMContext& context);

enum class Placeholder : uint8_t {
  // (object, i64 offset) -> the address of a reference in it. Wide accesses to neighbours would seem to
  // overlap.
  Slot,
  HeapConstant,     // (i32 index) -> reference
  MakeReference,    // (i64 address of a new object) -> reference
  CompareExchange,  // (slot, expected, value) -> what was there
  Exchange,         // (slot, value) -> what was there
  Publish,          // () No store passes it. Unlike a fence, it leaves loads alone.
  KeepAlive,        // (object)
};
llvm::CallInst* callPlaceholder(llvm::IRBuilderBase& builder, Placeholder placeholder,
                                llvm::ArrayRef<llvm::Value*> arguments);

// An address below 2 GiB that is known only when the code is placed.
llvm::GlobalVariable* lowAddressSymbol(llvm::Module& module, const llvm::Twine& name);

// The store of a reference needs no write barrier.
void skipBarrier(llvm::StoreInst& store);

// A write of a reference that the barrier has yet to follow.
struct ReferenceWrite {
  llvm::Instruction* write;
  llvm::Value* slot;
  bool isOrdered;
};

// Runs `rewriteStatepoints` on an optimized function. Before, it exposes the addresses that the collector
// must update; after, it narrows accesses and removes the placeholders. No optimizer of LLVM's IR may follow
// it.
std::vector<ReferenceWrite> lowerReferences(llvm::Function& function, unsigned referenceShift,
                                            llvm::function_ref<void()> rewriteStatepoints);

}  // namespace jkiln::jit
