#include "jit/llvm/translator.h"

#include <algorithm>
#include <map>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "jit/ir/lanes.h"
#include "jit/llvm/alias_classes.h"
#include "jit/llvm/arithmetic.h"
#include "jit/llvm/cpu.h"
#include "jit/llvm/lanes.h"
#include "jit/llvm/line_table.h"
#include "jit/llvm/memory_access.h"
#include "jit/llvm/references.h"

namespace jkiln::jit {
namespace {

using llvm::BasicBlock;
using llvm::Value;
using Values = llvm::SmallVector<Value*, 8>;

// The Thread* and the Method* come before a method's own arguments.
constexpr unsigned kHiddenArguments = 2;
constexpr uint32_t kWholeWeight = 1U << 20U;

uint32_t weightOf(const Edge& edge) {
  return std::max(static_cast<uint32_t>(std::clamp(edge.probability, 0.0F, 1.0F) * kWholeWeight), 1U);
}

bool neverReturns(RuntimeCall call) {
  return call == RuntimeCall::Deoptimize ||
         (call >= RuntimeCall::Throw && call <= RuntimeCall::ThrowIllegalMonitorState);
}

bool isNullCheck(const Node& guard) {
  const Node* test = guard.input(0);
  return test->is(Op::Compare) && test->condition == Condition::NotEqual &&
         (test->input(0)->isNull() || test->input(1)->isNull());
}

bool isDisplacement(const Node& node) { return node.is(Op::Constant) && node.immediate == node.asInt(); }

class Translator {
 public:
  Translator(const Graph& graph, llvm::Module& module, SideTables& tables)
      : graph_(graph),
        module_(module),
        context_(module.getContext()),
        tables_(tables),
        builder_(context_),
        values_(graph.nodeCount()),
        starts_(graph.blockCount()),
        ends_(graph.blockCount()) {}

  llvm::Function& run() {
    createFunction();
    keepLines(*function_);
    for (llvm::Argument& argument : llvm::drop_begin(function_->args(), kHiddenArguments)) {
      arguments_.push_back(&argument);
    }
    BasicBlock* entry = BasicBlock::Create(context_, "entry", function_);
    if (graph_.migrates) createThreadSlot(entry);
    translateBlocks(entry);
    return *function_;
  }

  // Puts a graph of one parameter and no result into a function that exists.
  void insertAfter(llvm::Instruction& position, Value* pointer) {
    function_ = position.getFunction();
    llvm::Instruction* next = position.getNextNode();
    builder_.SetInsertPoint(next);
    arguments_ = {builder_.CreatePtrToInt(pointer, builder_.getInt64Ty())};
    // Instructions are selected a block at a time, so a block is cut only if it must be.
    if (graph_.blocks.size() == 1) return translateNodes(*graph_.entry(), graph_.entry()->last);
    BasicBlock* head = position.getParent();
    continuation_ = head->splitBasicBlock(next);
    head->getTerminator()->eraseFromParent();
    translateBlocks(head);
  }

 private:
  void translateBlocks(BasicBlock* entry) {
    for (const Block* block : graph_.blocks) {
      starts_[block->id] =
          block == graph_.entry()
              ? entry
              : BasicBlock::Create(context_, "b" + llvm::Twine(block->id), function_, continuation_);
    }
    for (const Block* block : graph_.blocks) {
      builder_.SetInsertPoint(starts_[block->id]);
      if (isHandler(*block)) builder_.CreateLandingPad(llvm::Type::getTokenTy(context_), 0)->setCleanup(true);
      translateNodes(*block, nullptr);
      ends_[block->id] = builder_.GetInsertBlock();
    }
    for (const Block* block : graph_.blocks) {
      completePhis(*block);
    }
  }

  void translateNodes(const Block& block, const Node* end) {
    for (const Node* node = block.first; node != end; node = node->next) {
      if (node->origin != origin_ && node->origin != Origin::kUnknown) {
        origin_ = node->origin;
        builder_.SetCurrentDebugLocation(lineFor(*function_, origin_));
      }
      values_[node->id] = translate(*node);
    }
  }

  llvm::Type* typeOf(Type type) { return llvmTypeOf(context_, type); }

  // A stack map tells where the slot is, and tells LLVM that any call may write it.
  void createThreadSlot(BasicBlock* entry) {
    builder_.SetInsertPoint(entry);
    threadSlot_ = builder_.CreateAlloca(builder_.getPtrTy());
    builder_.CreateStore(function_->getArg(0), threadSlot_);
    builder_.CreateIntrinsic(llvm::Intrinsic::experimental_stackmap,
                             {builder_.getInt64(kThreadSlotRecord), builder_.getInt32(0), threadSlot_});
  }

  Value* thread() {
    if (threadSlot_ == nullptr) return function_->getArg(0);
    return builder_.CreateLoad(builder_.getPtrTy(), threadSlot_);
  }

  BasicBlock* startOf(const Block* block) const { return starts_[block->id]; }

  static bool isHandler(const Block& block) {
    if (block.predecessors.size() != 1) return false;
    const Block* thrower = block.predecessors.front();
    return thrower->last->onThrow == OnThrow::Handler && thrower->successor(1) == &block;
  }

  void createFunction() {
    llvm::SmallVector<llvm::Type*> parameters(kHiddenArguments, builder_.getPtrTy());
    for (const Type type : graph_.parameterTypes) {
      parameters.push_back(typeOf(type));
    }
    function_ = llvm::Function::Create(llvm::FunctionType::get(typeOf(graph_.returnType), parameters, false),
                                       llvm::GlobalValue::ExternalLinkage, "code", module_);
    function_->setVisibility(llvm::GlobalValue::HiddenVisibility);
    function_->setCallingConv(llvm::CallingConv::PreserveNone);
    function_->setGC("statepoint-example");
    function_->addFnAttr("frame-pointer", "all");
    // Stack maps are read as offsets from the frame pointer.
    function_->addFnAttr("no-realign-stack");
    for (llvm::Argument& argument : function_->args()) {
      argument.addAttr(llvm::Attribute::NoUndef);
    }
  }

  llvm::Function* declare(llvm::StringRef name, llvm::FunctionType* type) {
    auto* function = llvm::cast<llvm::Function>(module_.getOrInsertFunction(name, type).getCallee());
    function->setVisibility(llvm::GlobalValue::HiddenVisibility);
    return function;
  }

  // Null unless the node is a low address.
  llvm::GlobalVariable* symbolOf(const Node& node) {
    if (node.is(Op::ExternalConstant)) return lowAddressSymbol(module_, nameOf(node.externalAddress()));
    if (node.is(Op::ClassConstant)) {
      return lowAddressSymbol(
          module_, SideTables::kClassPrefix + llvm::Twine(tables_.classes.indexOf(node.classId())));
    }
    if (!node.is(Op::MethodConstant)) return nullptr;
    return lowAddressSymbol(
        module_, SideTables::kMethodPrefix + llvm::Twine(tables_.methods.indexOf(node.methodId())));
  }

  Value* translateConstant(const Node& node) {
    if (llvm::Constant* symbol = symbolOf(node)) return builder_.CreatePtrToInt(symbol, typeOf(node.type));
    if (node.is(Op::ObjectConstant)) {
      BasicBlock& entry = function_->getEntryBlock();
      llvm::IRBuilder<> atEntry(&entry, entry.begin());
      Value* index = atEntry.getInt32(tables_.constants.indexOf(node.objectId()));
      return callPlaceholder(atEntry, Placeholder::HeapConstant, {index});
    }
    if (isVector(node.type)) return llvm::Constant::getNullValue(typeOf(node.type));
    switch (node.type) {
      case Type::Ref: return llvm::ConstantPointerNull::get(referenceType(context_));
      case Type::Bool: return builder_.getInt1(node.immediate != 0);
      case Type::Int:
      case Type::Float: return builder_.CreateBitCast(builder_.getInt32(node.asInt()), typeOf(node.type));
      default: return builder_.CreateBitCast(builder_.getInt64(node.immediate), typeOf(node.type));
    }
  }

  Value* valueOf(const Node* node) {
    if (node->is(Op::CurrentThread)) return builder_.CreatePtrToInt(thread(), builder_.getInt64Ty());
    Value*& value = values_[node->id];
    if (value == nullptr) {
      if (!node->has(trait::kConstant))
        fatal("{} {} is used before it is defined", infoOf(node->op).name, node->id);
      value = translateConstant(*node);
    }
    return value;
  }

  Value* pointerOf(const Node* node) {
    if (node->type == Type::Ref) return valueOf(node);
    if (node->is(Op::CurrentThread)) return thread();
    if (node->is(Op::ExternalConstant)) return symbolOf(*node);
    if (llvm::GlobalVariable* symbol = symbolOf(*node); symbol != nullptr && llvm_cpu::kLoadsFromLowSymbols) {
      // Else it would be addressed relative to the code, which is out of its reach.
      symbol->setCodeModel(llvm::CodeModel::Large);
      return symbol;
    }
    if (node->is(Op::Add) && node->type == Type::Long) {
      // The vectorizer sees consecutive addresses only as offsets from one pointer.
      const auto runs = [](const Node* input) {
        return input->block != nullptr ? input->block->frequency : 0;
      };
      const size_t base = runs(node->input(1)) < runs(node->input(0)) ? 1 : 0;
      if (!isDisplacement(*node->input(base)))
        return builder_.CreatePtrAdd(pointerOf(node->input(base)), valueOf(node->input(1 - base)));
    }
    return builder_.CreateIntToPtr(builder_.CreateZExt(valueOf(node), builder_.getInt64Ty()),
                                   builder_.getPtrTy());
  }

  Values withInputs(Values values, std::span<const Use> inputs) {
    for (const Use& input : inputs) {
      values.push_back(valueOf(input));
    }
    return values;
  }

  Value* translate(const Node& node) {
    switch (node.op) {
      case Op::Parameter: return arguments_[node.immediate];
      case Op::CurrentThread: return nullptr;  // It is fetched at each use.
      case Op::StackPointer: return llvm_cpu::readStackPointer(builder_);
      case Op::Phi: return builder_.CreatePHI(typeOf(node.type), node.inputs.size());

      case Op::Load:
      case Op::Store:
      case Op::CompareExchange:
      case Op::Exchange:
      case Op::FetchAdd:
        return translateAccess(builder_, node,
                               withInputs({pointerOf(node.input(0))}, node.inputs.subspan(1)));
      case Op::Lanes: return translateLanes(builder_, node, withInputs({}, node.inputs));
      case Op::LoadLanes:
      case Op::StoreLanes:
        return translateLaneAccess(builder_, node,
                                   withInputs({pointerOf(node.input(0))}, node.inputs.subspan(1)));
      case Op::Fence: translateFence(builder_, node.access.order); return nullptr;
      case Op::Publish: return callPlaceholder(builder_, Placeholder::Publish, {});
      case Op::KeepAlive: return callPlaceholder(builder_, Placeholder::KeepAlive, {valueOf(node.input(0))});
      case Op::Consume:
        if (node.input(0)->type == Type::Ref)
          return callPlaceholder(builder_, Placeholder::KeepAlive, {valueOf(node.input(0))});
        return builder_.CreateIntrinsic(llvm::Intrinsic::fake_use, {}, {valueOf(node.input(0))});
      case Op::MakeReference: return makeReference(valueOf(node.input(0)));
      case Op::SpinWait: llvm_cpu::emitSpinWait(builder_); return nullptr;

      case Op::Call: return callMethod(node);
      case Op::CallRuntime: return callRuntime(node.runtimeCall(), node, node.inputs);
      case Op::CallLeaf: return callLeaf(node);
      case Op::CallForeign: return callForeign(node);
      case Op::CaughtException: return takeException();
      case Op::Guard: guard(node); return nullptr;

      case Op::Jump: return builder_.CreateBr(startOf(node.block->successor(0)));
      case Op::Branch:
        return builder_.CreateCondBr(
            valueOf(node.input(0)), startOf(node.block->successor(0)), startOf(node.block->successor(1)),
            llvm::MDBuilder(context_).createBranchWeights(weightOf(node.block->successors[0]),
                                                          weightOf(node.block->successors[1])));
      case Op::Switch: return translateSwitch(node);
      case Op::Return:
        if (continuation_ != nullptr) return builder_.CreateBr(continuation_);
        return node.inputs.empty() ? builder_.CreateRetVoid() : builder_.CreateRet(valueOf(node.input(0)));
      case Op::Deoptimize: return builder_.CreateBr(exitFor(node));
      case Op::Unreachable: return builder_.CreateUnreachable();

      case Op::ZeroExtend:
        // As a constant it is made where it is needed, and not kept in a register or a slot until then.
        if (llvm::Constant* symbol = symbolOf(*node.input(0)))
          return builder_.CreatePtrToInt(symbol, builder_.getInt64Ty());
        [[fallthrough]];
      default: return translateArithmetic(builder_, node, withInputs({}, node.inputs));
    }
  }

  // LLVM wants an input for each edge, and a switch may have many to one block.
  void completePhis(const Block& block) {
    if (!block.first->is(Op::Phi)) return;
    for (size_t i = 0; i < block.predecessors.size(); ++i) {
      BasicBlock* from = ends_[block.predecessors[i]->id];
      for (auto edges = llvm::count(llvm::successors(from), startOf(&block)); edges > 0; --edges) {
        for (const Node* phi = block.first; phi->is(Op::Phi); phi = phi->next) {
          llvm::cast<llvm::PHINode>(values_[phi->id])->addIncoming(valueOf(phi->input(i)), from);
        }
      }
    }
  }

  Value* translateSwitch(const Node& node) {
    const std::vector<Edge>& edges = node.block->successors;
    std::vector<uint32_t> sharers(edges.size());
    sharers[0] = 1;
    for (const SwitchCase& row : node.cases) {
      ++sharers[row.successor];
    }
    auto shareOf = [&](size_t edge) { return std::max(weightOf(edges[edge]) / sharers[edge], 1U); };

    llvm::SwitchInst* result = builder_.CreateSwitch(valueOf(node.input(0)), startOf(edges[0].target));
    std::vector<uint32_t> weights = {shareOf(0)};
    for (const SwitchCase& row : node.cases) {
      result->addCase(builder_.getInt32(row.key), startOf(edges[row.successor].target));
      weights.push_back(shareOf(row.successor));
    }
    if (!node.cases.empty()) {
      result->setMetadata(llvm::LLVMContext::MD_prof, llvm::MDBuilder(context_).createBranchWeights(weights));
    }
    return result;
  }

  void guard(const Node& node) {
    BasicBlock* next = BasicBlock::Create(context_, "", function_, builder_.GetInsertBlock()->getNextNode());
    llvm::Instruction* branch =
        builder_.CreateCondBr(valueOf(node.input(0)), next, exitFor(node),
                              llvm::MDBuilder(context_).createBranchWeights(kWholeWeight, 1));
    // A fault is slow, but code that has many is retired.
    if (isNullCheck(node))
      branch->setMetadata(llvm::LLVMContext::MD_make_implicit, llvm::MDNode::get(context_, {}));
    builder_.SetInsertPoint(next);
  }

  // The values of a state dominate all its users, so those can share an exit.
  BasicBlock* exitFor(const Node& node) {
    BasicBlock*& exit = exits_[{node.state, node.reason}];
    if (exit == nullptr) {
      exit = BasicBlock::Create(context_, "deoptimize", function_);
      const llvm::IRBuilderBase::InsertPointGuard position(builder_);
      builder_.SetInsertPoint(exit);
      callRuntime(RuntimeCall::Deoptimize, node, {});
      builder_.CreateUnreachable();
    }
    return exit;
  }

  llvm::CallBase* callAtSafepoint(const Node& node, Value* callee, const Values& arguments) {
    const auto parameters = llvm::to_vector(llvm::map_range(arguments, std::mem_fn(&Value::getType)));
    auto* type = llvm::FunctionType::get(typeOf(node.type), parameters, false);
    const size_t id = tables_.sites.size();
    const bool isExit = node.is(Op::Guard) || node.is(Op::Deoptimize);
    std::vector<Value*> operands;
    for (const Node* operand :
         tables_.addSite(*node.state, isExit ? node.reason : DeoptReason::Invalidated, node.onThrow)
             .operands) {
      operands.push_back(valueOf(operand));
    }
    const llvm::OperandBundleDef bundle("deopt", std::move(operands));

    llvm::CallBase* call = nullptr;
    if (node.onThrow == OnThrow::Handler) {
      // It is never called: naming it makes LLVM list the landing pads.
      function_->setPersonalityFn(
          declare("personality", llvm::FunctionType::get(builder_.getVoidTy(), false)));
      call = builder_.CreateInvoke(type, callee, startOf(node.block->successor(0)),
                                   startOf(node.block->successor(1)), arguments, {bundle});
      call->setMetadata(llvm::LLVMContext::MD_prof,
                        llvm::MDBuilder(context_).createBranchWeights(weightOf(node.block->successors[0]),
                                                                      weightOf(node.block->successors[1])));
    } else {
      call = builder_.CreateCall(type, callee, arguments, {bundle});
    }
    call->setCallingConv(llvm::CallingConv::PreserveNone);
    call->addFnAttr(llvm::Attribute::get(context_, "statepoint-id", std::to_string(id)));
    return call;
  }

  // Its signature varies, and LLVM would try to cast the arguments to those of a function.
  llvm::GlobalVariable* entryNamed(llvm::StringRef name) {
    llvm::GlobalVariable* entry =
        module_.getOrInsertGlobal(name, llvm::ArrayType::get(builder_.getInt8Ty(), 0));
    entry->setVisibility(llvm::GlobalValue::HiddenVisibility);
    return entry;
  }

  Value* callMethod(const Node& node) {
    Value* method = pointerOf(node.input(0));
    const Values arguments = withInputs({thread(), method}, node.inputs.subspan(1));
    if (const size_t bytes = llvm_cpu::callThroughEntry(graph_.target.layout.method.entry).size()) {
      llvm::CallBase* call = callAtSafepoint(node, entryNamed(kRuntimeEntryName), arguments);
      call->addFnAttr(llvm::Attribute::get(context_, "statepoint-num-patch-bytes", std::to_string(bytes)));
      tables_.sites.back().isPadding = true;
      return call;
    }
    // Volatile, so that it stays on this side of the last safepoint: retired code may be freed there.
    llvm::LoadInst* entry = builder_.CreateLoad(
        builder_.getPtrTy(),
        builder_.CreateConstGEP1_64(builder_.getInt8Ty(), method, graph_.target.layout.method.entry), true);
    return callAtSafepoint(node, entry, arguments);
  }

  Value* callRuntime(RuntimeCall which, const Node& node, std::span<const Use> inputs) {
    const Effects effects = node.is(Op::CallRuntime) ? effectsOf(node) : effectsOf(which);
    const bool isSlowPath = !overlap(effects.writes, Memory::Program);
    // Else a loop would keep its variables in the frame, for the sake of a call that it seldom makes.
    const bool preserves = isSlowPath && llvm_cpu::kHasPreservingEntry;
    llvm::GlobalVariable* entry = entryNamed(preserves ? kPreservingEntryName : kRuntimeEntryName);
    llvm::CallBase* call = callAtSafepoint(
        node, entry, withInputs({thread(), builder_.getInt32(static_cast<uint32_t>(which))}, inputs));
    if (neverReturns(which)) call->setDoesNotReturn();
    if (preserves) call->setCallingConv(llvm::CallingConv::PreserveAll);
    describeEffects(*call, effects);
    if (allocates(which)) call->addRetAttr(llvm::Attribute::NonNull);
    return call;
  }

  Value* callLeaf(const Node& node) {
    const LeafInfo& leaf = infoOf(node.leaf());
    const Values arguments = withInputs(leaf.takesThread() ? Values{thread()} : Values{}, node.inputs);
    const auto parameters = llvm::to_vector(llvm::map_range(arguments, std::mem_fn(&Value::getType)));
    llvm::Function* callee =
        declare(leaf.name, llvm::FunctionType::get(typeOf(node.type), parameters, false));
    callee->addFnAttr("gc-leaf-function");
    callee->setDoesNotThrow();
    callee->setWillReturn();
    llvm::CallInst* call = builder_.CreateCall(callee, arguments);
    describeEffects(*call, leaf.effects);
    return call;
  }

  Value* callForeign(const Node& node) {
    const Values inputs = withInputs({}, node.inputs);
    Values arguments;
    for (size_t index = 1; index < inputs.size(); ++index) {
      Value* argument = inputs[index];
      if (node.input(index)->type == Type::Ref) argument = builder_.CreatePtrAdd(argument, inputs[++index]);
      arguments.push_back(argument);
    }
    const auto parameters = llvm::to_vector(llvm::map_range(arguments, std::mem_fn(&Value::getType)));
    llvm::CallInst* call =
        builder_.CreateCall(llvm::FunctionType::get(typeOf(node.type), parameters, false),
                            builder_.CreateIntToPtr(inputs[0], builder_.getPtrTy()), arguments);
    call->addFnAttr(llvm::Attribute::get(builder_.getContext(), "gc-leaf-function"));
    call->setDoesNotThrow();
    return call;
  }

  // Zeroing the thread's next buffer would wait for memory. This fetches it a line at a time, in the shadow
  // of other work.
  Value* makeReference(Value* address) {
    constexpr uint32_t kForReading = 0;
    constexpr uint32_t kSecondLevel = 2;
    constexpr uint32_t kData = 1;
    Value* ahead = builder_.CreateAdd(address, builder_.getInt64(kAllocationBufferBytes));
    builder_.CreateIntrinsic(
        llvm::Intrinsic::prefetch, {builder_.getPtrTy()},
        {builder_.CreateIntToPtr(ahead, builder_.getPtrTy()), builder_.getInt32(kForReading),
         builder_.getInt32(kSecondLevel), builder_.getInt32(kData)});
    return callPlaceholder(builder_, Placeholder::MakeReference, {address});
  }

  Value* takeException() {
    llvm::PointerType* type = referenceType(context_);
    Value* pending =
        builder_.CreateConstGEP1_64(builder_.getInt8Ty(), thread(), graph_.target.layout.thread.exception);
    Value* exception = builder_.CreateLoad(type, pending, true);
    builder_.CreateStore(llvm::ConstantPointerNull::get(type), pending, true);
    return exception;
  }

  uint32_t origin_ = Origin::kUnknown;  // Of the instructions that are being made.
  const Graph& graph_;
  llvm::Module& module_;
  llvm::LLVMContext& context_;
  SideTables& tables_;
  llvm::IRBuilder<> builder_;
  llvm::Function* function_ = nullptr;
  Values arguments_;
  Value* threadSlot_ = nullptr;         // Only if the graph migrates.
  BasicBlock* continuation_ = nullptr;  // Where an inserted graph goes on.
  std::vector<Value*> values_;          // By the id of the node.
  // By the id of the block, which its guards cut into many.
  std::vector<BasicBlock*> starts_;
  std::vector<BasicBlock*> ends_;
  std::map<std::pair<const FrameState*, DeoptReason>, BasicBlock*> exits_;
};

}  // namespace

llvm::Function& translate(const Graph& graph, llvm::Module& module, SideTables& tables) {
  return Translator(graph, module, tables).run();
}

void insertBarriers(const Graph& graph, std::span<const ReferenceWrite> writes, SideTables& tables) {
  for (const auto& [write, slot, isOrdered] : writes) {
    const Graph& barrier = isOrdered ? *graph.barrierAfterOrderedWrite : *graph.barrierAfterPlainWrite;
    Translator(barrier, *write->getModule(), tables).insertAfter(*write, slot);
  }
}

}  // namespace jkiln::jit
