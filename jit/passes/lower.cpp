#include <bit>
#include <cstddef>

#include "jit/ir/lanes.h"
#include "jit/passes/inserter.h"
#include "jit/passes/passes.h"
#include "runtime/abi/object_layout.h"

// Each operation here is the compiled twin of a fast path in the runtime's headers.
namespace jkiln::jit {
namespace {

constexpr float kNearlyNever = 1.0F / (1U << 20U);
constexpr float kNearlyAlways = 1 - kNearlyNever;
constexpr float kUsually = 0.95F;

constexpr Access immutable(JavaType storage, size_t offset, uint8_t shift = 0) {
  return {
      .storage = storage, .shift = shift, .alias = Alias::Immutable, .offset = static_cast<int32_t>(offset)};
}

// Safepoints change the thread behind the code's back, so none of these accesses may be merged or moved.
constexpr Access ofRuntime(JavaType storage, size_t offset, Order order = Order::Opaque) {
  return {
      .storage = storage, .order = order, .alias = Alias::Runtime, .offset = static_cast<int32_t>(offset)};
}

constexpr Access ofThread(size_t offset) { return ofRuntime(JavaType::Long, offset); }

// The replacement of one node.
class Lowering {
 public:
  Lowering(Graph& graph, Facts& facts, Node* thread, Node* node)
      : graph_(graph), facts_(facts), thread_(thread), node_(node), emit_(graph, facts, node) {}

  // Returns its value, or null if it has none.
  Node* run() {
    switch (node_->op) {
      case Op::Refine: return input(0);
      case Op::ClassOf: return emit_.load(input(0), immutable(JavaType::Int, kClassOffset));
      case Op::ArrayLength: return emit_.load(input(0), immutable(JavaType::Int, kArrayLengthOffset));
      case Op::IsSubtype: return isSubtype(input(0), input(1));
      case Op::VirtualTarget: return loadMethod(input(0), layout_.klass.vtable);
      case Op::InterfaceTarget:
        return loadMethod(loadSecondary(input(0), input(1), layout_.secondarySuper.methods), 0);
      case Op::JavaDiv: return divide(input(0), input(1));
      case Op::JavaRem: return remainder(input(0), input(1));
      case Op::Compare3: return compare3(input(0), input(1));
      case Op::NewInstance:
      case Op::NewArray: return allocate();
      case Op::MonitorEnter: enterMonitor(input(0)); return nullptr;
      case Op::MonitorExit: exitMonitor(input(0)); return nullptr;
      case Op::Unbox: return unbox(input(0));
      case Op::CheckStack: checkStack(); return nullptr;
      case Op::Poll: poll(); return nullptr;
      default: fatal("{} has no lowering", infoOf(node_->op).name);
    }
  }

 private:
  Node* input(size_t index) const { return node_->input(index); }

  Node* loadMetadata(Node* base, size_t offset, JavaType storage = JavaType::Int) {
    return emit_.load(base, immutable(storage, offset));
  }

  Node* loadMethod(Node* table, size_t start) {
    return loadMetadata(table, start + (node_->immediate << kLowPointerShift));
  }

  // Class::secondaryRow.
  Node* loadSecondary(Node* klass, Node* target, size_t memberOffset) {
    Node* hash = emit_.binary(Op::Mul, target, loadMetadata(klass, layout_.klass.secondaryMultiplier));
    Node* row =
        emit_.binary(Op::UShr, hash, loadMetadata(klass, layout_.klass.secondaryShift, JavaType::Byte));
    Node* table = loadMetadata(klass, layout_.klass.secondaries);
    return emit_.load(table, immutable(JavaType::Int, memberOffset, layout_.secondarySuper.shift), row);
  }

  // Class::isSubtypeOf.
  Node* isSubtype(Node* klass, Node* target) {
    if (!target->is(Op::ClassConstant)) {
      Node* checkOffset = loadMetadata(target, layout_.klass.checkOffset);
      Node* primary = emit_.load(klass, immutable(JavaType::Int, 0), checkOffset);
      emit_.endPathIf(emit_.compare(Condition::Equal, primary, target), 0.6F, graph_.boolConstant(true));
      const auto holdsReferences = [&](Node* type) {
        return emit_.compare(Condition::Equal, loadMetadata(type, layout_.klass.shape, JavaType::Byte),
                             static_cast<int64_t>(Shape::ReferenceArray));
      };
      Block* arrays = emit_.branchOff(emit_.binary(Op::And, holdsReferences(klass), holdsReferences(target)),
                                      1 - kUsually);
      emit_.endPath(emit_.compare(Condition::Equal,
                                  loadSecondary(klass, target, layout_.secondarySuper.super), target));
      emit_.continueIn(arrays);
      return isSubtypeSlowly(klass, klass, target);
    }
    const ClassFacts& wanted = facts_.about(target->classId());
    if (wanted.isLeaf) return emit_.compare(Condition::Equal, klass, target);
    if (wanted.isPrimary)
      return emit_.compare(Condition::Equal, loadMetadata(klass, wanted.checkOffset), target);
    if (wanted.name == "[Ljava/lang/Object;") {
      Node* shape = loadMetadata(klass, layout_.klass.shape, JavaType::Byte);
      return emit_.compare(Condition::Equal, shape, static_cast<int64_t>(Shape::ReferenceArray));
    }
    if (wanted.isArray()) return isSubtypeSlowly(klass, klass, target);

    Node* candidate = loadSecondary(klass, target, layout_.secondarySuper.super);
    Node* isListed = emit_.compare(Condition::Equal, candidate, target);
    if (wanted.isInterface() && klass->is(Op::ClassOf)) return isListed;
    return emit_.binary(Op::Or, isListed, emit_.compare(Condition::Equal, klass, target));
  }

  Node* isSubtypeSlowly(Node* likelyTarget, Node* klass, Node* target) {
    emit_.endPathIf(emit_.compare(Condition::Equal, likelyTarget, target), kUsually,
                    graph_.boolConstant(true));
    emit_.endPath(emit_.compare(Condition::NotEqual, emit_.callLeaf(Leaf::IsSubtype, {klass, target}), 0));
    return emit_.join();
  }

  // The least integer divided by -1 overflows, so that divisor is taken as 1.
  Node* divide(Node* dividend, Node* divisor) {
    Node* isMinusOne = emit_.compare(Condition::Equal, divisor, -1);
    Node* quotient = emit_.binary(Op::Div, dividend, oneIf(isMinusOne, divisor));
    return emit_.select(isMinusOne, emit_.unary(Op::Neg, dividend->type, dividend), quotient);
  }

  Node* remainder(Node* dividend, Node* divisor) {
    if (dividend->type == Type::Float) return emit_.callLeaf(Leaf::FloatRemainder, {dividend, divisor});
    if (dividend->type == Type::Double) return emit_.callLeaf(Leaf::DoubleRemainder, {dividend, divisor});
    return emit_.binary(Op::Rem, dividend, oneIf(emit_.compare(Condition::Equal, divisor, -1), divisor));
  }

  Node* oneIf(Node* condition, Node* otherwise) {
    return emit_.select(condition, graph_.constant(otherwise->type, 1), otherwise);
  }

  Node* compare3(Node* left, Node* right) {
    const bool floats = isFloating(left->type);
    const Condition greater = floats && node_->immediate > 0 ? Condition::Above : Condition::Greater;
    const Condition less = floats && node_->immediate < 0 ? Condition::Below : Condition::Less;
    Node* plus = emit_.unary(Op::ZeroExtend, Type::Int, emit_.compare(greater, left, right));
    Node* minus = emit_.unary(Op::ZeroExtend, Type::Int, emit_.compare(less, left, right));
    return emit_.binary(Op::Sub, plus, minus);
  }

  Node* unbox(Node* object) {
    const Type type = node_->type;
    const bool isMask = laneOf(type) == JavaType::Boolean;
    Node* array = emit_.load(object, node_->access);
    Node* stored = emit_.add(Op::LoadLanes, isMask ? withLanes(type, JavaType::Byte) : type,
                             {array, graph_.longConstant(kArrayDataOffset)});
    if (!isMask) return stored;
    Node* mask = emit_.add(Op::Lanes, type, {stored});
    mask->immediate = std::to_underlying(LaneOp::Convert);
    return mask;
  }

  Node* instanceBytes(Node* klass) {
    if (klass->is(Op::ClassConstant))
      return graph_.longConstant(facts_.about(klass->classId()).instanceBytes);
    return emit_.toLong(loadMetadata(klass, layout_.klass.instanceBytes));
  }

  // Class::arrayBytes.
  Node* arrayBytes(Node* klass, Node* length) {
    Node* shift = klass->is(Op::ClassConstant)
                      ? graph_.intConstant(log2Bytes(facts_.about(klass->classId()).elementType))
                      : loadMetadata(klass, layout_.klass.elementShift, JavaType::Byte);
    Node* dataBytes = emit_.binary(Op::Shl, emit_.unary(Op::ZeroExtend, Type::Long, length), shift);
    const int64_t alignment = int64_t{1} << graph_.target.alignmentShift;
    return emit_.binary(Op::And, emit_.binary(Op::Add, dataBytes, kArrayDataOffset + alignment - 1),
                        -alignment);
  }

  Node* bytesOf(const Node* object) {
    return object->is(Op::NewArray) ? arrayBytes(object->input(0), object->input(1))
                                    : instanceBytes(object->input(0));
  }

  Node* writeHeader(const Node* object, Node* start) {
    emit_.store(start, ofRuntime(JavaType::Int, kClassOffset), object->input(0));
    if (object->is(Op::NewArray))
      emit_.store(start, ofRuntime(JavaType::Int, kArrayLengthOffset), object->input(1));
    Node* reference = emit_.add(Op::MakeReference, Type::Ref, {start});
    reference->refType = object->refType;
    return reference;
  }

  Node* allocateSlowly(const Node* object) {
    Node* klass = emit_.unary(Op::ZeroExtend, Type::Long, object->input(0));
    if (object->inputs.size() == 3) {
      const auto widened = [&](size_t index) {
        return emit_.unary(Op::ZeroExtend, Type::Long, object->input(index));
      };
      Node* counts =
          emit_.binary(Op::Or, widened(1), emit_.binary(Op::Shl, widened(2), graph_.intConstant(32)));
      return emit_.callRuntime(RuntimeCall::NewArrayToFill, Type::Ref, {klass, counts}, *node_);
    }
    return object->is(Op::NewArray)
               ? emit_.callRuntime(RuntimeCall::NewArray, Type::Ref, {klass, object->input(1)}, *node_)
               : emit_.callRuntime(RuntimeCall::NewInstance, Type::Ref, {klass}, *node_);
  }

  // tryAllocate, for the node and the rest of its group, which it also replaces.
  Node* allocate() {
    std::vector<Node*> group = {node_};
    while (group.back()->next->isAllocation() && group.back()->next->guard == node_) {
      group.push_back(group.back()->next);
    }
    std::vector<Node*> sizes(group.size());
    std::ranges::transform(group, sizes.begin(), [&](const Node* object) { return bytesOf(object); });
    std::vector<Node*> bounds = {emit_.load(thread_, ofThread(layout_.thread.allocationTop))};
    for (Node* bytes : sizes) {
      bounds.push_back(emit_.binary(Op::Add, bounds.back(), bytes));
    }
    Node* limit = emit_.load(thread_, ofThread(layout_.thread.allocationEnd));
    Block* slowPath = emit_.branchOff(emit_.compare(Condition::Above, bounds.back(), limit), kNearlyNever);

    std::vector<std::array<Node*, 2>> results(group.size());
    emit_.store(thread_, ofThread(layout_.thread.allocationTop), bounds.back());
    for (size_t index = 0; index < group.size(); ++index) {
      results[index][0] = writeHeader(group[index], bounds[index]);
    }
    emit_.endPath();

    emit_.continueIn(slowPath);
    for (size_t index = 0; index < group.size(); ++index) {
      results[index][1] = allocateSlowly(group[index]);
    }
    // Making a later one may have promoted it.
    for (size_t index = 0; index + 1 < group.size(); ++index) {
      emit_.callLeaf(Leaf::KeepAsNew, {results[index][1]});
    }
    emit_.endPath();

    const auto resultOf = [&](size_t index) {
      Node* phi = emit_.join(results[index]);
      phi->refType = group[index]->refType;
      return phi;
    };
    for (size_t index = 1; index < group.size(); ++index) {
      group[index]->replaceWith(resultOf(index));
    }
    return resultOf(0);
  }

  Node* lockWord() {
    const size_t offset = layout_.thread.lockWord;
    return graph_.migrates ? emit_.load(thread_, ofRuntime(JavaType::Int, offset))
                           : loadMetadata(thread_, offset);
  }

  Node* loadStatus(Node* object) { return emit_.load(object, ofRuntime(JavaType::Int, kStatusOffset)); }
  Access reentries() const { return ofRuntime(JavaType::Int, layout_.thread.reentries); }
  Access reentered() const { return ofRuntime(JavaType::Reference, layout_.thread.reentered); }

  // It ends the path on success.
  void trySwapStatus(Node* object, Node* expected, Node* value, Order order) {
    Node* found = emit_.add(Op::CompareExchange, Type::Int, {object, graph_.intConstant(0), expected, value});
    found->access = ofRuntime(JavaType::Int, kStatusOffset, order);
    emit_.endPathIf(emit_.compare(Condition::Equal, found, expected), kNearlyAlways);
  }

  // tryThinEnter. An exchange that fails costs as much as one that does not, so these two look first.
  void enterMonitor(Node* object) {
    Node* unlocked = graph_.intConstant(0);
    Node* own = lockWord();
    Node* status = loadStatus(object);
    Block* taken = emit_.branchOff(emit_.compare(Condition::NotEqual, status, unlocked), 1 - kUsually);
    trySwapStatus(object, unlocked, own, Order::Acquire);
    emit_.mergeInto(taken);

    Node* count = emit_.load(thread_, reentries());
    Node* mayCount = emit_.binary(Op::Or, emit_.compare(Condition::Equal, count, 0),
                                  emit_.compare(Condition::Equal, emit_.load(thread_, reentered()), object));
    Block* again =
        emit_.branchOff(emit_.binary(Op::And, emit_.compare(Condition::Equal, status, own), mayCount), 0.5F);
    emit_.endPathIf(emit_.compare(Condition::NotEqual, emit_.callLeaf(Leaf::TryEnterMonitor, {object}), 0),
                    kUsually);
    emit_.callRuntime(RuntimeCall::EnterMonitor, Type::Void, {object}, *node_);
    emit_.endPath();

    emit_.continueIn(again);
    emit_.store(thread_, reentered(), object);
    emit_.store(thread_, reentries(), emit_.binary(Op::Add, count, 1));
    emit_.endPath();
  }

  // tryThinExit.
  void exitMonitor(Node* object) {
    Node* count = emit_.load(thread_, reentries());
    Node* isCounted = emit_.binary(Op::And, emit_.compare(Condition::NotEqual, count, 0),
                                   emit_.compare(Condition::Equal, emit_.load(thread_, reentered()), object));
    Block* counted = emit_.branchOff(isCounted, 1 - kUsually);
    Node* own = lockWord();
    Block* notThin =
        emit_.branchOff(emit_.compare(Condition::NotEqual, loadStatus(object), own), 1 - kUsually);
    trySwapStatus(object, own, graph_.intConstant(0), Order::Release);
    emit_.mergeInto(notThin);
    emit_.callLeaf(Leaf::ExitMonitor, {object});
    emit_.endPath();

    emit_.continueIn(counted);
    emit_.store(thread_, reentries(), emit_.binary(Op::Sub, count, 1));
    emit_.endPath();
  }

  void checkStack() {
    Node* stackPointer = emit_.add(Op::StackPointer, Type::Long);
    Node* limit = emit_.load(thread_, ofThread(layout_.thread.stackLimit));
    callUnless(emit_.compare(Condition::Above, stackPointer, limit), RuntimeCall::CheckStack);
  }

  void poll() {
    // A thread that is wanted has a negative limit.
    callUnless(
        emit_.compare(Condition::GreaterOrEqual, emit_.load(thread_, ofThread(layout_.thread.stackLimit)), 0),
        RuntimeCall::Poll);
  }

  void callUnless(Node* condition, RuntimeCall call) {
    emit_.endPathIf(condition, kNearlyAlways);
    emit_.callRuntime(call, Type::Void, {}, *node_);
    emit_.endPath();
  }

  Graph& graph_;
  const Layout& layout_ = graph_.target.layout;
  Facts& facts_;
  Node* thread_;
  Node* node_;
  Inserter emit_;
};

}  // namespace

bool lower(Graph& graph, Facts& facts) {
  std::vector<Node*> nodes;
  for (const Block* block : graph.blocks) {
    for (Node* node : *block) {
      const bool followsLeader = node->isAllocation() && node->guard != nullptr;
      if (node->has(trait::kJava) && !followsLeader) nodes.push_back(node);
    }
  }
  Node* thread =
      graph.entry()->insertBefore(graph.entry()->first, graph.newNode(Op::CurrentThread, Type::Long));
  // Backwards, so that a node still sees its inputs as Java's, and no node changes blocks twice.
  for (size_t index = nodes.size(); index-- > 0;) {
    Node* node = nodes[index];
    if (Node* value = Lowering(graph, facts, thread, node).run()) {
      node->replaceWith(value);
    } else {
      node->remove();
    }
  }
  graph.sortBlocks();
  return true;
}

}  // namespace jkiln::jit
