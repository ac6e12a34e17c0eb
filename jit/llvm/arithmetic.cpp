#include "jit/llvm/arithmetic.h"

#include "jit/ir/lanes.h"
#include "jit/llvm/cpu.h"
#include "jit/llvm/references.h"
#include "runtime/base/check.h"

namespace jkiln::jit {
namespace {

using llvm::CmpInst;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

Value* shiftCount(llvm::IRBuilderBase& builder, Value* count, llvm::Type* shifted) {
  return builder.CreateZExt(builder.CreateAnd(count, shifted->getIntegerBitWidth() - 1), shifted);
}

// LLVM thinks it cheap enough to take ahead of the branch that avoids it, however seldom that leads to it.
Value* squareRoot(llvm::IRBuilderBase& builder, Value* value) {
  llvm::CallInst* call = builder.CreateIntrinsic(intrinsic::sqrt, {value->getType()}, {value});
  call->getCalledFunction()->removeFnAttr(llvm::Attribute::Speculatable);
  return call;
}

Value* multiplyHigh(llvm::IRBuilderBase& builder, Value* a, Value* b, bool isSigned) {
  llvm::Type* wide = builder.getInt128Ty();
  Value* wideA = builder.CreateIntCast(a, wide, isSigned);
  Value* product = builder.CreateMul(wideA, builder.CreateIntCast(b, wide, isSigned));
  return builder.CreateTrunc(builder.CreateLShr(product, 64), a->getType());
}

Value* convert(llvm::IRBuilderBase& builder, Value* value, llvm::Type* to) {
  if (value->getType()->isIntegerTy()) {
    return to->isIntegerTy() ? builder.CreateSExtOrTrunc(value, to) : builder.CreateSIToFP(value, to);
  }
  return to->isIntegerTy() ? llvm_cpu::saturate(builder, value, to) : builder.CreateFPCast(value, to);
}

}  // namespace

CmpInst::Predicate predicateOf(Condition condition, bool floats) {
  switch (condition) {
    case Condition::Equal: return floats ? CmpInst::FCMP_OEQ : CmpInst::ICMP_EQ;
    case Condition::NotEqual: return floats ? CmpInst::FCMP_UNE : CmpInst::ICMP_NE;
    case Condition::Less: return floats ? CmpInst::FCMP_OLT : CmpInst::ICMP_SLT;
    case Condition::LessOrEqual: return floats ? CmpInst::FCMP_OLE : CmpInst::ICMP_SLE;
    case Condition::Greater: return floats ? CmpInst::FCMP_OGT : CmpInst::ICMP_SGT;
    case Condition::GreaterOrEqual: return floats ? CmpInst::FCMP_OGE : CmpInst::ICMP_SGE;
    case Condition::Below: return floats ? CmpInst::FCMP_ULT : CmpInst::ICMP_ULT;
    case Condition::BelowOrEqual: return floats ? CmpInst::FCMP_ULE : CmpInst::ICMP_ULE;
    case Condition::Above: return floats ? CmpInst::FCMP_UGT : CmpInst::ICMP_UGT;
    case Condition::AboveOrEqual: return floats ? CmpInst::FCMP_UGE : CmpInst::ICMP_UGE;
  }
  std::unreachable();
}

llvm::Type* llvmTypeOf(llvm::LLVMContext& context, Type type) {
  switch (type) {
    case Type::Void: return llvm::Type::getVoidTy(context);
    case Type::Bool: return llvm::Type::getInt1Ty(context);
    case Type::Int: return llvm::Type::getInt32Ty(context);
    case Type::Long: return llvm::Type::getInt64Ty(context);
    case Type::Float: return llvm::Type::getFloatTy(context);
    case Type::Double: return llvm::Type::getDoubleTy(context);
    case Type::Ref: return referenceType(context);
    default: break;
  }
  const JavaType lane = laneOf(type);
  return llvm::FixedVectorType::get(
      lane == JavaType::Boolean ? llvm::Type::getInt1Ty(context) : storageTypeOf(context, lane),
      laneCountOf(type));
}

llvm::Type* storageTypeOf(llvm::LLVMContext& context, JavaType type) {
  const Type held = typeOf(type);
  return held == Type::Int ? llvm::Type::getIntNTy(context, 8U << log2Bytes(type))
                           : llvmTypeOf(context, held);
}

Value* extend(llvm::IRBuilderBase& builder, Value* stored, JavaType type) {
  if (typeOf(type) != Type::Int) return stored;
  return builder.CreateIntCast(stored, builder.getInt32Ty(),
                               type != JavaType::Char && type != JavaType::Boolean);
}

Value* translateArithmetic(llvm::IRBuilderBase& builder, const Node& node, llvm::ArrayRef<Value*> inputs) {
  llvm::Type* type = llvmTypeOf(builder.getContext(), node.type);
  Value* a = inputs[0];
  Value* b = inputs.size() > 1 ? inputs[1] : nullptr;
  const bool floats = a->getType()->isFloatingPointTy();
  auto unary = [&](intrinsic::ID id) { return builder.CreateUnaryIntrinsic(id, a); };
  auto binary = [&](intrinsic::ID id) { return builder.CreateBinaryIntrinsic(id, a, b); };
  // The flag would make poison of the one input that is special.
  auto total = [&](intrinsic::ID id) { return builder.CreateBinaryIntrinsic(id, a, builder.getFalse()); };
  auto overflows = [&](intrinsic::ID id) { return builder.CreateExtractValue(binary(id), 1); };

  switch (node.op) {
    case Op::Add:
      return floats ? builder.CreateFAdd(a, b) : builder.CreateAdd(a, b, "", false, node.cannotWrap);
    case Op::Sub:
      return floats ? builder.CreateFSub(a, b) : builder.CreateSub(a, b, "", false, node.cannotWrap);
    case Op::Mul: return floats ? builder.CreateFMul(a, b) : builder.CreateMul(a, b);
    case Op::Div: return floats ? builder.CreateFDiv(a, b) : builder.CreateSDiv(a, b);
    case Op::Rem: return builder.CreateSRem(a, b);
    case Op::Min: return binary(floats ? intrinsic::minimum : intrinsic::smin);
    case Op::Max: return binary(floats ? intrinsic::maximum : intrinsic::smax);
    case Op::And: return builder.CreateAnd(a, b);
    case Op::Or: return builder.CreateOr(a, b);
    case Op::Xor: return builder.CreateXor(a, b);
    case Op::UnsignedDiv: return builder.CreateUDiv(a, b);
    case Op::UnsignedRem: return builder.CreateURem(a, b);
    case Op::MulHigh:
    case Op::UnsignedMulHigh: return multiplyHigh(builder, a, b, node.is(Op::MulHigh));
    case Op::CompressBits:
    case Op::ExpandBits: return llvm_cpu::moveBits(builder, node.is(Op::CompressBits), a, b);
    case Op::CopySign: return binary(intrinsic::copysign);
    case Op::Shl: return builder.CreateShl(a, shiftCount(builder, b, type));
    case Op::Shr: return builder.CreateAShr(a, shiftCount(builder, b, type));
    case Op::UShr: return builder.CreateLShr(a, shiftCount(builder, b, type));
    case Op::Neg: return floats ? builder.CreateFNeg(a) : builder.CreateNeg(a);
    case Op::Abs: return floats ? unary(intrinsic::fabs) : total(intrinsic::abs);
    case Op::Sqrt: return squareRoot(builder, a);
    case Op::Floor: return unary(intrinsic::floor);
    case Op::Ceil: return unary(intrinsic::ceil);
    case Op::Rint: return unary(intrinsic::rint);
    case Op::ReverseBytes: return unary(intrinsic::bswap);
    case Op::BitCount: return builder.CreateTrunc(unary(intrinsic::ctpop), type);
    case Op::LeadingZeros: return builder.CreateTrunc(total(intrinsic::ctlz), type);
    case Op::TrailingZeros: return builder.CreateTrunc(total(intrinsic::cttz), type);
    case Op::Fma: return builder.CreateIntrinsic(type, intrinsic::fma, inputs);
    case Op::Convert: return convert(builder, a, type);
    case Op::ZeroExtend: return builder.CreateZExt(a, type);
    case Op::Bitcast: return builder.CreateBitCast(a, type);
    case Op::ToHalf:
      return builder.CreateSExt(
          builder.CreateBitCast(builder.CreateFPTrunc(a, builder.getHalfTy()), builder.getInt16Ty()), type);
    case Op::FromHalf:
      return builder.CreateFPExt(
          builder.CreateBitCast(builder.CreateTrunc(a, builder.getInt16Ty()), builder.getHalfTy()), type);
    case Op::Narrow: {
      const JavaType storage = node.access.storage;
      return extend(builder, builder.CreateTrunc(a, storageTypeOf(builder.getContext(), storage)), storage);
    }
    case Op::Compare: return builder.CreateCmp(predicateOf(node.condition, floats), a, b);
    case Op::Not: return builder.CreateNot(a);
    case Op::AddOverflows: return overflows(intrinsic::sadd_with_overflow);
    case Op::SubOverflows: return overflows(intrinsic::ssub_with_overflow);
    case Op::MulOverflows: return overflows(intrinsic::smul_with_overflow);
    case Op::Select: return builder.CreateSelect(a, b, inputs[2]);
    default: fatal("{} was not lowered", infoOf(node.op).name);
  }
}

}  // namespace jkiln::jit
