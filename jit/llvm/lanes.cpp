#include "jit/llvm/lanes.h"

#include "jit/ir/lanes.h"
#include "jit/llvm/arithmetic.h"
#include "jit/llvm/cpu.h"

namespace jkiln::jit {

namespace {

using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

unsigned countOf(const llvm::Type* vector) {
  return llvm::cast<llvm::FixedVectorType>(vector)->getNumElements();
}

class LaneTranslator {
 public:
  LaneTranslator(llvm::IRBuilderBase& builder, const Node& node, llvm::ArrayRef<Value*> inputs)
      : builder_(builder),
        node_(node),
        inputs_(inputs),
        type_(llvmTypeOf(builder.getContext(), node.type)),
        a_(inputs.empty() ? nullptr : inputs[0]),
        b_(inputs.size() > 1 ? inputs[1] : nullptr),
        floats_(a_ != nullptr && a_->getType()->isFPOrFPVectorTy()) {}

  Value* run() {
    const LaneOp op = laneOpOf(node_);
    if (op <= LaneOp::Select) return laneByLane(op);
    if (op >= LaneOp::ReduceAdd) return widened(reduce(op));
    switch (op) {
      case LaneOp::Convert: return convert(resized(a_, countOf(type_)));
      case LaneOp::ZeroExtend: return builder_.CreateZExtOrTrunc(resized(a_, countOf(type_)), type_);
      case LaneOp::Reinterpret:
        return builder_.CreateBitCast(resized(bytesOf(a_), byteCountOf(type_)), type_);
      case LaneOp::Broadcast: return builder_.CreateVectorSplat(countOf(type_), narrowed(a_));
      case LaneOp::Iota: return builder_.CreateStepVector(type_);
      case LaneOp::Extract: return widened(builder_.CreateExtractElement(a_, wrapped(b_)));
      case LaneOp::Insert: return builder_.CreateInsertElement(a_, narrowed(inputs_[2]), wrapped(b_));
      case LaneOp::Permute: return permute();
      case LaneOp::Compress: return compress();
      case LaneOp::MaskToBits:
        return builder_.CreateZExt(builder_.CreateBitCast(a_, builder_.getIntNTy(countOf(a_->getType()))),
                                   type_);
      default:
        return builder_.CreateBitCast(builder_.CreateTrunc(a_, builder_.getIntNTy(countOf(type_))), type_);
    }
  }

 private:
  Value* laneByLane(LaneOp op) {
    const auto unary = [&](intrinsic::ID id) { return builder_.CreateUnaryIntrinsic(id, a_); };
    const auto binary = [&](intrinsic::ID id) { return builder_.CreateBinaryIntrinsic(id, a_, b_); };
    // The flag would make poison of the one input that is special.
    const auto total = [&](intrinsic::ID id) {
      return builder_.CreateBinaryIntrinsic(id, a_, builder_.getFalse());
    };
    const auto count = [&] { return builder_.CreateAnd(b_, type_->getScalarSizeInBits() - 1); };
    switch (op) {
      case LaneOp::Add: return floats_ ? builder_.CreateFAdd(a_, b_) : builder_.CreateAdd(a_, b_);
      case LaneOp::Sub: return floats_ ? builder_.CreateFSub(a_, b_) : builder_.CreateSub(a_, b_);
      case LaneOp::Mul: return floats_ ? builder_.CreateFMul(a_, b_) : builder_.CreateMul(a_, b_);
      case LaneOp::Div: return floats_ ? builder_.CreateFDiv(a_, b_) : divide();
      case LaneOp::Min: return binary(floats_ ? intrinsic::minimum : intrinsic::smin);
      case LaneOp::Max: return binary(floats_ ? intrinsic::maximum : intrinsic::smax);
      case LaneOp::And: return builder_.CreateAnd(a_, b_);
      case LaneOp::Or: return builder_.CreateOr(a_, b_);
      case LaneOp::Xor: return builder_.CreateXor(a_, b_);
      case LaneOp::Shl: return builder_.CreateShl(a_, count());
      case LaneOp::Shr: return builder_.CreateAShr(a_, count());
      case LaneOp::UShr: return builder_.CreateLShr(a_, count());
      case LaneOp::RotateLeft: return builder_.CreateIntrinsic(type_, intrinsic::fshl, {a_, a_, b_});
      case LaneOp::RotateRight: return builder_.CreateIntrinsic(type_, intrinsic::fshr, {a_, a_, b_});
      case LaneOp::UnsignedMin: return binary(intrinsic::umin);
      case LaneOp::UnsignedMax: return binary(intrinsic::umax);
      case LaneOp::SaturatingAdd: return binary(intrinsic::sadd_sat);
      case LaneOp::SaturatingSub: return binary(intrinsic::ssub_sat);
      case LaneOp::UnsignedSaturatingAdd: return binary(intrinsic::uadd_sat);
      case LaneOp::UnsignedSaturatingSub: return binary(intrinsic::usub_sat);
      case LaneOp::Neg: return floats_ ? builder_.CreateFNeg(a_) : builder_.CreateNeg(a_);
      case LaneOp::Abs: return floats_ ? unary(intrinsic::fabs) : total(intrinsic::abs);
      case LaneOp::Sqrt: return unary(intrinsic::sqrt);
      case LaneOp::BitCount: return unary(intrinsic::ctpop);
      case LaneOp::LeadingZeros: return total(intrinsic::ctlz);
      case LaneOp::TrailingZeros: return total(intrinsic::cttz);
      case LaneOp::ReverseBits: return unary(intrinsic::bitreverse);
      case LaneOp::ReverseBytes: return type_->getScalarSizeInBits() == 8 ? a_ : unary(intrinsic::bswap);
      case LaneOp::Fma: return builder_.CreateIntrinsic(type_, intrinsic::fma, inputs_);
      case LaneOp::Compare: return builder_.CreateCmp(predicateOf(node_.condition, floats_), a_, b_);
      default: return builder_.CreateSelect(a_, b_, inputs_[2]);
    }
  }

  Value* reduce(LaneOp op) {
    llvm::Type* lane = a_->getType()->getScalarType();
    switch (op) {
      case LaneOp::ReduceAdd:
        return floats_ ? builder_.CreateFAddReduce(llvm::ConstantFP::get(lane, 0), a_)
                       : builder_.CreateAddReduce(a_);
      case LaneOp::ReduceMul:
        return floats_ ? builder_.CreateFMulReduce(llvm::ConstantFP::get(lane, 1), a_)
                       : builder_.CreateMulReduce(a_);
      case LaneOp::ReduceMin:
        return floats_ ? builder_.CreateFPMinimumReduce(a_)
                       : builder_.CreateIntMinReduce(a_, /*IsSigned=*/true);
      case LaneOp::ReduceMax:
        return floats_ ? builder_.CreateFPMaximumReduce(a_)
                       : builder_.CreateIntMaxReduce(a_, /*IsSigned=*/true);
      case LaneOp::ReduceAnd: return builder_.CreateAndReduce(a_);
      case LaneOp::ReduceOr: return builder_.CreateOrReduce(a_);
      default: return builder_.CreateXorReduce(a_);
    }
  }

  // By 0 or -1 the processor may trap.
  Value* divide() {
    Value* one = llvm::ConstantInt::get(type_, 1);
    Value* isSpecial = builder_.CreateICmpULE(builder_.CreateAdd(b_, one), one);
    return builder_.CreateSelect(isSpecial, builder_.CreateNeg(a_),
                                 builder_.CreateSDiv(a_, builder_.CreateSelect(isSpecial, one, b_)));
  }

  Value* convert(Value* value) {
    llvm::Type* from = value->getType();
    if (type_->isIntOrIntVectorTy(1)) return builder_.CreateIsNotNull(value);
    if (type_->isFPOrFPVectorTy())
      return floats_ ? builder_.CreateFPCast(value, type_) : builder_.CreateSIToFP(value, type_);
    if (!floats_) return builder_.CreateIntCast(value, type_, !from->isIntOrIntVectorTy(1));
    // A cast to a narrower type goes by way of int.
    llvm::Type* wide = type_->getWithNewBitWidth(std::max(type_->getScalarSizeInBits(), 32U));
    return builder_.CreateTrunc(llvm_cpu::saturate(builder_, value, wide), type_);
  }

  // LLVM fails on a single lane, and at times on floats.
  Value* compress() {
    if (countOf(type_) == 1) return builder_.CreateSelect(b_, a_, llvm::Constant::getNullValue(type_));
    llvm::Type* integers = llvm::VectorType::getInteger(llvm::cast<llvm::VectorType>(type_));
    Value* packed = builder_.CreateIntrinsic(
        integers, intrinsic::experimental_vector_compress,
        {builder_.CreateBitCast(a_, integers), b_, llvm::Constant::getNullValue(integers)});
    return builder_.CreateBitCast(packed, type_);
  }

  // The code generator knows this form, and has instructions for it.
  Value* permute() {
    Value* indices = wrapped(b_);
    Value* result = llvm::PoisonValue::get(type_);
    for (uint64_t lane = 0; lane < countOf(type_); ++lane) {
      Value* chosen = builder_.CreateExtractElement(a_, builder_.CreateExtractElement(indices, lane));
      result = builder_.CreateInsertElement(result, chosen, lane);
    }
    return result;
  }

  Value* resized(Value* vector, unsigned count) {
    const unsigned present = countOf(vector->getType());
    if (present == count) return vector;
    llvm::SmallVector<int> places(count);
    for (unsigned lane = 0; lane < count; ++lane) {
      places[lane] = static_cast<int>(std::min(lane, present));
    }
    return builder_.CreateShuffleVector(vector, llvm::Constant::getNullValue(vector->getType()), places);
  }

  static unsigned byteCountOf(const llvm::Type* vector) {
    return countOf(vector) * vector->getScalarSizeInBits() / 8;
  }
  Value* bytesOf(Value* vector) {
    return builder_.CreateBitCast(
        vector, llvm::FixedVectorType::get(builder_.getInt8Ty(), byteCountOf(vector->getType())));
  }
  Value* wrapped(Value* index) { return builder_.CreateAnd(index, countOf(a_->getType()) - 1); }

  // Between a lane and the type that holds it in Java.
  Value* narrowed(Value* scalar) {
    return scalar->getType()->isIntegerTy() ? builder_.CreateTrunc(scalar, type_->getScalarType()) : scalar;
  }
  Value* widened(Value* lane) {
    return floats_ ? lane : builder_.CreateIntCast(lane, type_, !lane->getType()->isIntegerTy(1));
  }

  llvm::IRBuilderBase& builder_;
  const Node& node_;
  const llvm::ArrayRef<Value*> inputs_;
  llvm::Type* const type_;
  Value* const a_;
  Value* const b_;
  const bool floats_;
};

}  // namespace

Value* translateLanes(llvm::IRBuilderBase& builder, const Node& node, llvm::ArrayRef<Value*> inputs) {
  return LaneTranslator(builder, node, inputs).run();
}

Value* translateLaneAccess(llvm::IRBuilderBase& builder, const Node& node, llvm::ArrayRef<Value*> inputs) {
  const llvm::Align anywhere(1);
  Value* address = builder.CreatePtrAdd(inputs[0], inputs[1]);
  const bool isScattered = address->getType()->isVectorTy();
  if (node.is(Op::StoreLanes)) {
    Value* mask = inputs.size() > 3 ? inputs[3] : nullptr;
    if (isScattered) return builder.CreateMaskedScatter(inputs[2], address, anywhere, mask);
    if (mask != nullptr) return builder.CreateMaskedStore(inputs[2], address, anywhere, mask);
    return builder.CreateAlignedStore(inputs[2], address, anywhere);
  }
  llvm::Type* type = llvmTypeOf(builder.getContext(), node.type);
  Value* mask = inputs.size() > 2 ? inputs[2] : nullptr;
  Value* zeros = llvm::Constant::getNullValue(type);
  if (isScattered) return builder.CreateMaskedGather(type, address, anywhere, mask, zeros);
  if (mask != nullptr) return builder.CreateMaskedLoad(type, address, anywhere, mask, zeros);
  return builder.CreateAlignedLoad(type, address, anywhere);
}

}  // namespace jkiln::jit
