#include "jit/llvm/target.h"

#include <array>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Support/TargetSelect.h>

namespace jkiln::jit::target {

void registerWithLlvm() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
}

std::span<const char* const> options() {
  static constexpr std::array kOptions = {
      // Pushing stack arguments would move the stack pointer, which the unwinder takes to be fixed.
      "-no-x86-call-frame-opt",
      // Values that only a state needs are spilled around the call, and not for their whole life.
      "-use-registers-for-deopt-values",
  };
  return kOptions;
}

void adjustFeatures(llvm::SubtargetFeatures& /*features*/) {}

std::optional<int32_t> frameOffset(uint16_t dwarfRegister, int32_t offset, uint64_t stackBytes) {
  constexpr uint16_t kRbp = 6;
  constexpr uint16_t kRsp = 7;
  if (dwarfRegister == kRbp) return offset;
  // The size of the stack includes the saved frame pointer, and not the return address.
  if (dwarfRegister == kRsp) return offset - static_cast<int32_t>(stackBytes - sizeof(void*));
  return std::nullopt;
}

llvm::Value* readStackPointer(llvm::IRBuilderBase& builder) {
  llvm::LLVMContext& context = builder.getContext();
  llvm::MDNode* name = llvm::MDNode::get(context, llvm::MDString::get(context, "rsp"));
  return builder.CreateIntrinsic(llvm::Intrinsic::read_register, {builder.getInt64Ty()},
                                 {llvm::MetadataAsValue::get(context, name)});
}

void emitSpinWait(llvm::IRBuilderBase& builder) {
  builder.CreateIntrinsic(llvm::Intrinsic::x86_sse2_pause, {});
}

void emitStoreFence(llvm::IRBuilderBase& builder) { builder.CreateFence(llvm::AtomicOrdering::Release); }

}  // namespace jkiln::jit::target
