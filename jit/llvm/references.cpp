#include "jit/llvm/references.h"

#include <optional>

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "jit/llvm/call_sites.h"
#include "jit/llvm/cpu.h"
#include "runtime/abi/object_layout.h"

namespace jkiln::jit {
namespace {

using llvm::Value;
using InstructionSet = llvm::SmallPtrSet<llvm::Instruction*, 16>;

constexpr llvm::StringRef kSkipsBarrier = "skips.barrier";
constexpr std::array<llvm::StringRef, 7> kPlaceholderNames = {
    "ref.slot", "ref.constant", "ref.make", "ref.cmpxchg", "ref.xchg", "ref.publish", "ref.keep"};
constexpr llvm::Align kNarrowAlignment = llvm::Align::Constant<sizeof(Narrow)>();

void describe(llvm::Function& function, Placeholder placeholder) {
  using llvm::MemoryEffects;
  function.addFnAttr("gc-leaf-function");
  function.setDoesNotThrow();
  function.setWillReturn();
  switch (placeholder) {
    case Placeholder::HeapConstant: function.addRetAttr(llvm::Attribute::NonNull); [[fallthrough]];
    case Placeholder::Slot:
      function.setDoesNotAccessMemory();
      function.setSpeculatable();
      break;
    // The side effect pins it: moved below a safepoint, it would name an object that has gone.
    case Placeholder::MakeReference: function.addRetAttr(llvm::Attribute::NonNull); [[fallthrough]];
    case Placeholder::Publish:
    case Placeholder::KeepAlive:
      function.setMemoryEffects(MemoryEffects::readOnly() | MemoryEffects::inaccessibleMemOnly());
      break;
    case Placeholder::CompareExchange:
    case Placeholder::Exchange: break;
  }
}

std::optional<Placeholder> placeholderOf(const Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || callee->isIntrinsic()) return std::nullopt;
  const auto* name = std::ranges::find(kPlaceholderNames, callee->getName());
  if (name == kPlaceholderNames.end()) return std::nullopt;
  return static_cast<Placeholder>(name - kPlaceholderNames.begin());
}

bool isReference(const Value* value) { return value->getType() == referenceType(value->getContext()); }

void replace(llvm::Instruction& instruction, Value* value) {
  instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

// The optimizer shares and hoists the address of a field, which then takes a register or a slot beside its
// object. Made where it is used, it is free: the access absorbs the offset.
void sinkFieldAddresses(llvm::Function& function) {
  std::vector<llvm::GetElementPtrInst*> addresses;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    for (llvm::Instruction& instruction : *block) {
      auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      if (address != nullptr && isReference(address) && address->hasAllConstantIndices())
        addresses.push_back(address);
    }
  }
  for (llvm::GetElementPtrInst* address : llvm::reverse(addresses)) {
    for (llvm::Use& use : llvm::make_early_inc_range(address->uses())) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      if (llvm::isa<llvm::PHINode>(user) || user == address->getNextNode()) continue;
      llvm::Instruction* copy = address->clone();
      copy->insertBefore(user->getIterator());
      use.set(copy);
    }
    if (address->use_empty()) address->eraseFromParent();
  }
}

// Loads each heap constant anew after every call, which is cheaper than to spill it and have it relocated.
class ConstantLoader {
 public:
  explicit ConstantLoader(llvm::Function& function) : function_(function), builder_(function.getContext()) {}

  void run() {
    for (llvm::Instruction& instruction : llvm::instructions(function_)) {
      if (isRooted(&instruction)) originals_.insert(&instruction);
    }
    if (originals_.empty()) return;
    for (llvm::BasicBlock& block : function_) {
      rewrite(block);
    }
    for (llvm::Instruction* original : originals_) {
      replace(*original, llvm::PoisonValue::get(original->getType()));
    }
  }

 private:
  // A constant, or an address at a constant offset from one.
  static bool isRooted(const Value* value) {
    const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(value);
    if (address == nullptr) return placeholderOf(value) == Placeholder::HeapConstant;
    return address->hasAllConstantIndices() && isRooted(address->getPointerOperand());
  }

  void rewrite(llvm::BasicBlock& block) {
    loaded_.clear();
    for (llvm::Instruction& instruction : block) {
      if (llvm::isa<llvm::PHINode>(instruction) || originals_.contains(&instruction)) continue;
      builder_.SetInsertPoint(&instruction);
      for (llvm::Use& operand : instruction.operands()) {
        rewrite(operand);
      }
      if (instruction.isTerminator()) rewriteIncoming(block);
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
          call != nullptr && call->hasDeoptState()) {
        loaded_.clear();
      }
    }
  }

  void rewriteIncoming(llvm::BasicBlock& block) {
    for (llvm::BasicBlock* successor : llvm::successors(&block)) {
      for (llvm::PHINode& phi : successor->phis()) {
        for (llvm::Use& incoming : phi.incoming_values()) {
          if (phi.getIncomingBlock(incoming) == &block) rewrite(incoming);
        }
      }
    }
  }

  void rewrite(llvm::Use& use) {
    auto* original = llvm::dyn_cast<llvm::Instruction>(use.get());
    if (original != nullptr && originals_.contains(original)) use.set(load(original));
  }

  Value* load(llvm::Instruction* original) {
    if (Value* known = loaded_.lookup(original)) return known;
    Value* result = nullptr;
    if (llvm::isa<llvm::GetElementPtrInst>(original)) {
      llvm::Instruction* copy = original->clone();
      copy->setOperand(0, load(llvm::cast<llvm::Instruction>(original->getOperand(0))));
      result = builder_.Insert(copy);
    } else {
      llvm::Type* type = original->getType();
      result = builder_.CreateLoad(type, builder_.CreateGEP(type, table(), original->getOperand(0)));
    }
    return loaded_[original] = result;
  }

  llvm::Constant* table() {
    llvm::GlobalVariable* table = function_.getParent()->getOrInsertGlobal(
        SideTables::kConstantsName, llvm::ArrayType::get(builder_.getInt64Ty(), 0));
    table->setVisibility(llvm::GlobalValue::HiddenVisibility);
    return table;
  }

  llvm::Function& function_;
  llvm::IRBuilder<> builder_;
  InstructionSet originals_;
  llvm::DenseMap<llvm::Instruction*, Value*> loaded_;
};

// Safepoints are explicit by now, so a value that is used on both sides of one is two values. Whatever is
// computed from one of them here is therefore never stale.
class ReferenceExpander {
 public:
  ReferenceExpander(llvm::Function& function, unsigned referenceShift, const InstructionSet& bareStores)
      : function_(function),
        referenceShift_(referenceShift),
        bareStores_(bareStores),
        builder_(function.getContext()) {}

  std::vector<ReferenceWrite> run() {
    // In this order a definition comes before its uses.
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_)) {
      for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
        builder_.SetInsertPoint(&instruction);
        expand(instruction);
      }
    }
    return std::move(writes_);
  }

 private:
  void expand(llvm::Instruction& instruction) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return expandLoad(*load);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) return expandStore(*store);
    if (auto* compare = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) return narrowCompare(*compare);
    if (const auto placeholder = placeholderOf(&instruction)) expandPlaceholder(instruction, *placeholder);
  }

  // The code generator folds a plain access far more readily than an atomic one. With the options that we
  // give it, it takes apart only a long that it sees being made of halves, or cut into them.
  static bool mayBeSplit(const llvm::LoadInst& load) {
    const auto shifts = [](const llvm::User* user) { return llvm::cast<llvm::Instruction>(user)->isShift(); };
    return load.getType()->isIntegerTy(64) && !load.hasOneUse() && llvm::any_of(load.users(), shifts);
  }
  static bool mayBeSplit(const llvm::StoreInst& store) {
    const auto* value = llvm::dyn_cast<llvm::Instruction>(store.getValueOperand());
    return value != nullptr && value->getType()->isIntegerTy(64) &&
           value->getOpcode() == llvm::Instruction::Or;
  }

  // Returns whether the access must be kept from being split.
  template <typename Access>
  static bool chooseOrdering(Access& access) {
    if (access.isVolatile() || llvm::isStrongerThanUnordered(access.getOrdering())) return false;
    const bool isAtRisk = mayBeSplit(access) && access.getAlign() >= sizeof(int64_t);
    access.setOrdering(isAtRisk ? llvm::AtomicOrdering::Unordered : llvm::AtomicOrdering::NotAtomic);
    return isAtRisk;
  }

  void expandLoad(llvm::LoadInst& load) {
    chooseOrdering(load);
    if (!isReference(&load) || !isReference(load.getPointerOperand())) return;
    llvm::LoadInst* bits = builder_.CreateAlignedLoad(builder_.getInt32Ty(), load.getPointerOperand(),
                                                      kNarrowAlignment, load.isVolatile());
    bits->setOrdering(load.getOrdering());
    bits->setAAMetadata(load.getAAMetadata());
    replace(load, widen(bits));
  }

  void expandStore(llvm::StoreInst& store) {
    // CodeGenPrepare would split even an atomic one, if it saw the halves.
    if (chooseOrdering(store)) store.setOperand(0, builder_.CreateFreeze(store.getValueOperand()));
    Value* value = store.getValueOperand();
    Value* slot = store.getPointerOperand();
    if (!isReference(value) || !isReference(slot)) return;
    store.setOperand(0, narrow(value));
    store.setAlignment(kNarrowAlignment);
    if (!bareStores_.contains(&store)) noteWrite(&store, slot, value);
  }

  void narrowCompare(llvm::ICmpInst& compare) {
    Value* left = compare.getOperand(0);
    Value* right = compare.getOperand(1);
    if (!compare.isEquality() || !narrowed_.contains(left) || !narrowed_.contains(right)) return;
    replace(compare, builder_.CreateICmp(compare.getPredicate(), narrow(left), narrow(right)));
  }

  void expandPlaceholder(llvm::Instruction& call, Placeholder placeholder) {
    constexpr auto kSequential = llvm::AtomicOrdering::SequentiallyConsistent;
    switch (placeholder) {
      case Placeholder::MakeReference:
        // Neither another thread nor this code's own loads may get ahead of the header's stores.
        llvm_cpu::emitStoreFence(builder_);
        return replace(call, builder_.CreateIntToPtr(call.getOperand(0), call.getType()));
      case Placeholder::CompareExchange: {
        Value* expected = narrow(call.getOperand(1));
        llvm::Instruction* pair =
            builder_.CreateAtomicCmpXchg(call.getOperand(0), expected, narrow(call.getOperand(2)),
                                         kNarrowAlignment, kSequential, kSequential);
        noteWrite(pair, call.getOperand(0), call.getOperand(2));
        return replace(call, widen(builder_.CreateExtractValue(pair, 0)));
      }
      case Placeholder::Exchange: {
        llvm::Instruction* old =
            builder_.CreateAtomicRMW(llvm::AtomicRMWInst::Xchg, call.getOperand(0),
                                     narrow(call.getOperand(1)), kNarrowAlignment, kSequential);
        noteWrite(old, call.getOperand(0), call.getOperand(1));
        return replace(call, widen(old));
      }
      case Placeholder::Publish: builder_.CreateFence(llvm::AtomicOrdering::Release); break;
      case Placeholder::KeepAlive:
        builder_.CreateIntrinsic(llvm::Intrinsic::fake_use, {}, {call.getOperand(0)});
        break;
      case Placeholder::Slot:
      case Placeholder::HeapConstant: std::unreachable();
    }
    call.eraseFromParent();
  }

  Value* widen(Value* bits) {
    Value* address = builder_.CreateShl(builder_.CreateZExt(bits, builder_.getInt64Ty()), referenceShift_);
    Value* reference = builder_.CreateIntToPtr(address, referenceType(builder_.getContext()));
    narrowed_[reference] = bits;
    return reference;
  }

  Value* narrow(Value* reference) {
    if (Value* bits = narrowed_.lookup(reference)) return bits;
    Value* address = builder_.CreatePtrToInt(reference, builder_.getInt64Ty());
    return builder_.CreateTrunc(builder_.CreateLShr(address, referenceShift_), builder_.getInt32Ty());
  }

  void noteWrite(llvm::Instruction* write, Value* slot, Value* value) {
    // A constant slot is one of null, on a path that cannot run.
    if (llvm::isa<llvm::ConstantPointerNull>(value) || llvm::isa<llvm::Constant>(slot)) return;
    writes_.push_back({write, slot, write->isAtomic()});
  }

  llvm::Function& function_;
  const unsigned referenceShift_;
  const InstructionSet& bareStores_;
  llvm::IRBuilder<> builder_;
  llvm::DenseMap<Value*, Value*> narrowed_;  // For a reference that was loaded, its 32 bits.
  std::vector<ReferenceWrite> writes_;
};

}  // namespace

llvm::PointerType* referenceType(llvm::LLVMContext& context) {
  return llvm::PointerType::get(context, kHeapAddressSpace);
}

llvm::CallInst* callPlaceholder(llvm::IRBuilderBase& builder, Placeholder placeholder,
                                llvm::ArrayRef<Value*> arguments) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  const llvm::StringRef name = kPlaceholderNames[static_cast<size_t>(placeholder)];
  llvm::Function* function = module.getFunction(name);
  if (function == nullptr) {
    const bool isVoid = placeholder == Placeholder::Publish || placeholder == Placeholder::KeepAlive;
    llvm::Type* result = isVoid ? builder.getVoidTy() : referenceType(builder.getContext());
    const auto parameters = llvm::to_vector(llvm::map_range(arguments, std::mem_fn(&Value::getType)));
    function = llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                      llvm::GlobalValue::ExternalLinkage, name, module);
    describe(*function, placeholder);
  }
  return builder.CreateCall(function, arguments);
}

llvm::GlobalVariable* lowAddressSymbol(llvm::Module& module, const llvm::Twine& name) {
  llvm::LLVMContext& context = module.getContext();
  const std::string text = name.str();
  // With no size, so that LLVM concludes nothing from an offset.
  llvm::GlobalVariable* symbol =
      module.getOrInsertGlobal(text, llvm::ArrayType::get(llvm::Type::getInt8Ty(context), 0));
  if (!symbol->hasHiddenVisibility()) {
    symbol->setVisibility(llvm::GlobalValue::HiddenVisibility);
    symbol->setMetadata(llvm::LLVMContext::MD_absolute_symbol,
                        llvm::MDBuilder(context).createRange(llvm::APInt(64, 1), llvm::APInt(64, INT32_MAX)));
  }
  return symbol;
}

void skipBarrier(llvm::StoreInst& store) {
  store.setMetadata(kSkipsBarrier, llvm::MDNode::get(store.getContext(), {}));
}

std::vector<ReferenceWrite> lowerReferences(llvm::Function& function, unsigned referenceShift,
                                            llvm::function_ref<void()> rewriteStatepoints) {
  // The rewriting keeps the stores, but not their metadata.
  InstructionSet bareStores;
  const unsigned skipsBarrier = function.getContext().getMDKindID(kSkipsBarrier);
  llvm::IRBuilder<> builder(function.getContext());
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (instruction.hasMetadata(skipsBarrier)) bareStores.insert(&instruction);
    if (placeholderOf(&instruction) != Placeholder::Slot) continue;
    builder.SetInsertPoint(&instruction);
    replace(instruction, builder.CreatePtrAdd(instruction.getOperand(0), instruction.getOperand(1)));
  }
  sinkFieldAddresses(function);
  ConstantLoader(function).run();
  rewriteStatepoints();
  return ReferenceExpander(function, referenceShift, bareStores).run();
}

}  // namespace jkiln::jit
