#include <bit>
#include <cstddef>

#include "jit/ir/lanes.h"
#include "jit/passes/inserter.h"
#include "jit/passes/lowering.h"
#include "jit/passes/passes.h"
#include "runtime/abi/object_layout.h"

// Each operation here is the compiled twin of a fast path in the runtime's headers.
namespace jkiln::jit {
namespace {

bool movesFewBytes(const Node& node) {
  constexpr int32_t kMostBytes = 32;
  if (!node.is(Op::CallLeaf) || node.leaf() != Leaf::MoveBytes) return false;
  const Node* count = node.inputs.back();
  return count->is(Op::Constant) && count->asInt() > 0 && count->asInt() <= kMostBytes;
}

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
      case Op::MonitorEnter: lowerMonitorEnter(graph_, emit_, thread_, *node_); return nullptr;
      case Op::MonitorExit: lowerMonitorExit(graph_, emit_, thread_, *node_); return nullptr;
      case Op::CallLeaf: moveFewBytes(); return nullptr;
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

  // In pieces of one width, of which the last may overlap the one before. The ranges may overlap too, so all
  // are read first.
  void moveFewBytes() {
    constexpr JavaType kPieces[] = {JavaType::Byte, JavaType::Short, JavaType::Int, JavaType::Long};
    const int32_t count = input(4)->asInt();
    const int32_t shift = std::min<int32_t>(std::bit_width(static_cast<uint32_t>(count)) - 1, 3);
    std::vector<Node*> loads;
    for (int32_t start = 0; start < count; start += 1 << shift) {
      const int32_t offset = int32_t{kArrayDataOffset} + std::min(start, count - (1 << shift));
      loads.push_back(
          emit_.load(input(0), {.storage = kPieces[shift], .alias = Alias::Raw, .offset = offset}, input(1)));
    }
    for (Node* load : loads) {
      emit_.store(input(2), load->access, load, input(3));
    }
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
      if ((node->has(trait::kJava) && !followsLeader) || movesFewBytes(*node)) nodes.push_back(node);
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
