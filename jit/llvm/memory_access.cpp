#include "jit/llvm/memory_access.h"

#include <llvm/IR/MDBuilder.h>

#include "jit/llvm/alias_classes.h"
#include "jit/llvm/arithmetic.h"
#include "jit/llvm/references.h"

namespace jkiln::jit {
namespace {

using llvm::AtomicOrdering;
using llvm::Value;

AtomicOrdering orderingOf(Order order) {
  switch (order) {
    case Order::Plain:
    case Order::Opaque: return AtomicOrdering::Monotonic;
    case Order::Acquire: return AtomicOrdering::Acquire;
    case Order::Release: return AtomicOrdering::Release;
    case Order::Volatile: return AtomicOrdering::SequentiallyConsistent;
  }
  std::unreachable();
}

class AccessTranslator {
 public:
  AccessTranslator(llvm::IRBuilderBase& builder, const Node& node, llvm::ArrayRef<Value*> inputs)
      : builder_(builder),
        node_(node),
        access_(node.access),
        inputs_(inputs),
        type_(storageTypeOf(builder.getContext(), access_.storage)),
        isInObject_(node.input(0)->type == Type::Ref) {}

  Value* run() {
    Value* place = address();
    switch (node_.op) {
      case Op::Load: return load(place);
      case Op::Store: return store(place);
      case Op::CompareExchange: return compareExchange(place);
      case Op::Exchange:
        if (isNarrowReference()) return callPlaceholder(builder_, Placeholder::Exchange, {place, inputs_[2]});
        return modify(llvm::AtomicRMWInst::Xchg, place);
      default: return modify(llvm::AtomicRMWInst::Add, place);
    }
  }

 private:
  bool isNarrowReference() const { return isInObject_ && access_.storage == JavaType::Reference; }

  llvm::Align alignment() const {
    if (access_.storage == JavaType::Reference) return llvm::Align(sizeof(void*));
    const bool isPlain = access_.order == Order::Plain && (node_.is(Op::Load) || node_.is(Op::Store));
    return llvm::Align(isPlain && isUntyped(access_.alias) ? 1 : 1U << log2Bytes(access_.storage));
  }

  Value* address() {
    Value* index = builder_.CreateZExt(inputs_[1], builder_.getInt64Ty(), "", /*IsNonNeg=*/true);
    Value* offset = builder_.getInt64(access_.offset);
    if (isNarrowReference()) {
      Value* bytes = builder_.CreateAdd(builder_.CreateShl(index, access_.shift), offset);
      return callPlaceholder(builder_, Placeholder::Slot, {inputs_[0], bytes});
    }
    const bool isInBounds = isInObject_ && !isUntyped(access_.alias);
    const auto flags = isInBounds ? llvm::GEPNoWrapFlags::inBounds() : llvm::GEPNoWrapFlags::none();
    Value* start = access_.offset == 0 ? inputs_[0] : builder_.CreatePtrAdd(inputs_[0], offset, "", flags);
    if (node_.input(1)->isConstant(0)) return start;
    return builder_.CreateGEP(builder_.getIntNTy(8U << access_.shift), start, index, "", flags);
  }

  // An Opaque access is LLVM's volatile one, because even a monotonic one would stop all others from moving.
  // Elements are not atomic, or no loop would be vectorized; no CPU of ours tears one.
  template <typename Instruction>
  void describe(Instruction& instruction) {
    instruction.setMetadata(llvm::LLVMContext::MD_tbaa, tagOf(builder_.getContext(), access_.alias));
    if (access_.order == Order::Opaque) {
      instruction.setVolatile(true);
    } else if (access_.order != Order::Plain) {
      instruction.setOrdering(orderingOf(access_.order));
    } else if (isField(access_.alias) || isNarrowReference()) {
      instruction.setOrdering(AtomicOrdering::Unordered);
    }
  }

  Value* load(Value* place) {
    llvm::LoadInst* load = builder_.CreateAlignedLoad(type_, place, alignment());
    describe(*load);
    // The interpreter's values, for on-stack replacement, are gone after the first safepoint.
    if (!isInObject_ && node_.input(0)->is(Op::Parameter)) load->setVolatile(true);
    if (isInObject_ && access_.alias == Alias::Immutable && access_.offset == kArrayLengthOffset &&
        access_.storage == JavaType::Int) {
      load->setMetadata(llvm::LLVMContext::MD_range,
                        llvm::MDBuilder(builder_.getContext())
                            .createRange(llvm::APInt(32, 0), llvm::APInt::getSignedMinValue(32)));
    }
    return extend(builder_, load, access_.storage);
  }

  Value* stored(size_t input) {
    return type_->isIntegerTy() ? builder_.CreateTrunc(inputs_[input], type_) : inputs_[input];
  }

  Value* store(Value* place) {
    llvm::StoreInst* store = builder_.CreateAlignedStore(stored(2), place, alignment());
    describe(*store);
    if (isNarrowReference() && !node_.needsBarrier()) skipBarrier(*store);
    return store;
  }

  Value* compareExchange(Value* place) {
    if (isNarrowReference()) {
      return callPlaceholder(builder_, Placeholder::CompareExchange, {place, inputs_[2], inputs_[3]});
    }
    const AtomicOrdering ordering = orderingOf(access_.order);
    Value* pair =
        builder_.CreateAtomicCmpXchg(place, inputs_[2], inputs_[3], alignment(), ordering,
                                     llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(ordering));
    return builder_.CreateExtractValue(pair, 0);
  }

  Value* modify(llvm::AtomicRMWInst::BinOp operation, Value* place) {
    Value* old =
        builder_.CreateAtomicRMW(operation, place, stored(2), alignment(), orderingOf(access_.order));
    return extend(builder_, old, access_.storage);
  }

  llvm::IRBuilderBase& builder_;
  const Node& node_;
  const Access& access_;
  llvm::ArrayRef<Value*> inputs_;
  llvm::Type* type_;
  bool isInObject_;
};

}  // namespace

Value* translateAccess(llvm::IRBuilderBase& builder, const Node& node, llvm::ArrayRef<Value*> inputs) {
  return AccessTranslator(builder, node, inputs).run();
}

void translateFence(llvm::IRBuilderBase& builder, Order order) { builder.CreateFence(orderingOf(order)); }

}  // namespace jkiln::jit
