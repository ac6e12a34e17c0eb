#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <memory_resource>
#include <span>
#include <tuple>
#include <vector>

#include "classfile/descriptor.h"
#include "jit/ir/effects.h"
#include "jit/ir/externals.h"
#include "jit/ir/facts.h"
#include "jit/ir/ids.h"
#include "jit/ir/inlining.h"
#include "jit/ir/leaf_calls.h"
#include "jit/ir/ops.h"
#include "jit/ir/remark.h"
#include "jit/ir/target.h"
#include "runtime/abi/runtime_call.h"
#include "runtime/abi/safepoint_table.h"
#include "runtime/base/check.h"

// The compiler's SSA form: blocks of ordered nodes. It holds no address of this process. Loops are natural
// unless the bytecode's own are not.
namespace jkiln::jit {

struct Block;
struct Node;

// Those from FirstVector on are in lanes.h.
enum class Type : uint8_t { Void, Bool, Int, Long, Float, Double, Ref, FirstVector };
using JavaType = classfile::Type;

// The type that holds a Java value: the narrow integers are Ints.
Type typeOf(JavaType type);
constexpr bool isInteger(Type type) { return type == Type::Int || type == Type::Long; }
constexpr bool isFloating(Type type) { return type == Type::Float || type == Type::Double; }
// Of a field or an element.
uint8_t log2Bytes(JavaType type);

// What is certain of a reference. The verifier does not check interfaces, so none is here unless it was
// tested.
struct RefType {
  ClassId klass = ClassId::None;  // If it is not null, it is an instance of this. None says nothing.
  bool isExact = false;           // And of no subclass.
  bool isNonNull = false;

  bool operator==(const RefType&) const = default;
};

// Of integers, the last four are unsigned. Of floats they also hold if either is NaN, as NotEqual does.
enum class Condition : uint8_t {
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Below,
  BelowOrEqual,
  Above,
  AboveOrEqual,
};
Condition negated(Condition condition, Type operands);
Condition swapped(Condition condition);

// Accesses of different classes never overlap, unless one is untyped. The numbers are dense.
enum class Alias : uint32_t {
  Any,
  Raw,        // Any element, or memory outside the heap, but no field.
  Immutable,  // Written before compiled code can see it, and never again.
  Runtime,    // The VM's own: the thread, status words, the state of classes.
  FirstElement,
  FirstField = FirstElement + static_cast<uint32_t>(JavaType::Reference) + 1,
};
// Arrays of booleans and of bytes share one, as they share their opcodes.
constexpr Alias aliasOfElements(JavaType type) {
  return Alias{static_cast<uint32_t>(Alias::FirstElement) +
               static_cast<uint32_t>(type == JavaType::Boolean ? JavaType::Byte : type)};
}
constexpr Alias aliasOfField(FieldId field) {
  return Alias{static_cast<uint32_t>(Alias::FirstField) + static_cast<uint32_t>(field)};
}
constexpr FieldId fieldOf(Alias alias) {
  return FieldId{static_cast<uint32_t>(alias) - static_cast<uint32_t>(Alias::FirstField)};
}
constexpr bool isUntyped(Alias alias) { return alias <= Alias::Raw; }
constexpr bool isElement(Alias alias) { return alias >= Alias::FirstElement && alias < Alias::FirstField; }
constexpr bool isField(Alias alias) { return alias >= Alias::FirstField; }

enum class Order : uint8_t {
  Plain,
  Opaque,  // It is made where and as often as it is written, but orders nothing else.
  Acquire,
  Release,
  Volatile,  // Sequentially consistent.
};

// The address is base + offset + (index << shift). The base is an object, a Long, or an Int that is the
// address of metadata. The index is an Int that is not negative, or a Long; a field's is the Int constant 0.
// A Reference is narrow in an object, and a full address elsewhere. An untyped address may be
// unaligned. Loads extend a narrow integer, and stores cut it; the value that the builder stores into a field
// or element fits.
struct Access {
  JavaType storage = JavaType::Void;
  Order order = Order::Plain;
  uint8_t shift = 0;
  Alias alias = Alias::Any;
  int32_t offset = 0;

  bool operator==(const Access&) const = default;
};

enum class OnThrow : uint8_t {
  Unwind,      // Safepoint::kNoHandler
  Deoptimize,  // Safepoint::kDeoptimizeOnThrow
  Handler,     // See Op::Call.
};

// A pointer to a node, or null, that follows Node::replaceWith. So there are no lists of uses to keep up.
class Use {
 public:
  Use(Node* node = nullptr) : node_(node) {}

  Node* get() const;
  operator Node*() const { return get(); }
  Node* operator->() const { return get(); }

 private:
  mutable Node* node_;
};

struct Lock {
  Use object;
  bool isElided = false;
};

// An object whose allocation was removed, as it is at one state.
struct VirtualState {
  struct Field {
    uint32_t offset;
    JavaType type;
    Use value;
  };

  Use object;  // The node that stands for it in frames, locks and fields. It need not lie in a block.
  ClassId klass = ClassId::None;
  int32_t length = 0;
  std::span<Field> fields;  // Those that are left out are zero.
};

// One interpreter frame. Nodes and inner frames share states, so copy one to change it for a single user.
struct FrameState {
  FrameState* caller = nullptr;  // In the middle of its invoke, with the arguments popped.
  MethodId method = MethodId::None;
  uint32_t bci = 0;
  Resume resume = Resume::Reexecute;  // It counts in the innermost frame only, as do `objects`.
  // Null for a dead slot, and for the second of a long or double. No value is a Bool.
  std::span<Use> locals;
  std::span<Use> stack;
  std::span<Lock> locks;            // Oldest first.
  std::span<VirtualState> objects;  // For the whole chain.

  Context context() const { return {method, bci, caller}; }

  // Calls `visit(Use&)` for each value of this frame and its callers, and each field of a virtual object.
  template <typename Visit>
  void forEachValue(Visit visit);
};

// The bytecode instruction that a node was made for, within the calls that were inlined.
struct Origin {
  static constexpr uint32_t kUnknown = 0;

  uint32_t caller = kUnknown;  // Like Node::origin. The root has none.
  MethodId method = MethodId::None;
  uint32_t bci = 0;
};

struct SwitchCase {
  int32_t key;
  uint32_t successor;
};

struct Node {
  Op op = Op::Constant;
  Type type = Type::Void;
  Condition condition = Condition::Equal;
  DeoptReason reason = DeoptReason::Unreached;
  OnThrow onThrow = OnThrow::Unwind;
  bool cannotWrap = false;       // An Add or Sub whose signed result is known to fit.
  bool skipsBarrier = false;     // A Store of a reference that the collector need not learn of.
  uint8_t stableDimensions = 0;  // Of a constant array: so deep, an element that is not zero stays as it is.
  uint32_t id = 0;               // Below Graph::nodeCount().
  RefType refType;
  Access access;
  uint32_t origin = Origin::kUnknown;  // Into Graph::origins. A node without one takes its neighbour's.
  int64_t immediate = 0;
  std::span<Use> inputs;
  std::span<const SwitchCase> cases;  // By rising key.
  FrameState* state = nullptr;
  // The Guard that makes a dependent node safe: the node may go wherever that and its inputs dominate. With
  // none, or one that is no longer in a block, a branch may be the reason, so it cannot rise above its
  // block's start. But ClassOf, ArrayLength and the Load of a field need only their object, whose type
  // vouches for them.
  Use guard;

  Block* block = nullptr;  // Null for a constant, and once it is removed.
  Node* previous = nullptr;
  Node* next = nullptr;
  Node* replacement = nullptr;

  Node* input(size_t index) const { return inputs[index]; }
  bool is(Op other) const { return op == other; }
  bool has(uint16_t traits) const { return (infoOf(op).traits & traits) != 0; }
  bool isTerminator() const { return has(trait::kTerminator) || onThrow == OnThrow::Handler; }
  bool isNull() const { return op == Op::Constant && type == Type::Ref; }
  bool isConstant(int64_t value) const { return op == Op::Constant && immediate == value; }

  // A constant below 2 GiB that is known only when the code is placed.
  bool isLowAddress() const {
    return is(Op::ClassConstant) || is(Op::MethodConstant) || is(Op::ExternalConstant);
  }
  // A NewArray that moves is zeroed whole: the count may not exist there, nor the stores that it counted on.
  void forgetFilledCount() {
    if (is(Op::NewArray)) inputs = inputs.first(2);
  }
  bool isAllocation() const { return is(Op::NewInstance) || is(Op::NewArray); }
  bool isBoxing() const { return is(Op::Invoke) && isField(access.alias); }
  // Whether it writes a reference into an object, and the write barrier must follow.
  bool needsBarrier() const;

  int32_t asInt() const { return static_cast<int32_t>(immediate); }
  float asFloat() const { return std::bit_cast<float>(asInt()); }
  double asDouble() const { return std::bit_cast<double>(immediate); }
  ClassId classId() const { return static_cast<ClassId>(immediate); }
  MethodId methodId() const { return static_cast<MethodId>(immediate); }
  ObjectId objectId() const { return static_cast<ObjectId>(immediate); }
  RuntimeCall runtimeCall() const { return static_cast<RuntimeCall>(immediate); }
  ExternalAddress externalAddress() const { return static_cast<ExternalAddress>(immediate); }
  Leaf leaf() const { return static_cast<Leaf>(immediate); }

  // The value under any Refines.
  Node* unrefined();
  // Takes it out of its block, if it is in one. It keeps `next`, so a walk can go on from it.
  void remove();
  // Removes it, and makes every Use of it, in states too, a Use of `other`. Constant time.
  void replaceWith(Node* other);
};

struct Edge {
  Block* target;
  float probability;
};

// No two edges join the same pair of blocks.
struct Block {
  // `for (Node* node : *block)`. The current node may be removed or moved. What is put after it is skipped.
  class Iterator {
   public:
    explicit Iterator(Node* node) : node_(node), next_(node != nullptr ? node->next : nullptr) {}
    Node* operator*() const { return node_; }
    void operator++() { *this = Iterator(next_); }
    bool operator==(const Iterator& other) const { return node_ == other.node_; }

   private:
    Node* node_;
    Node* next_;
  };

  uint32_t id = 0;       // Below Graph::blockCount().
  double frequency = 1;  // Runs for each entry into the graph.
  double tripCount = 1;  // Of a loop's header: its runs for each entry into the loop.
  Node* first = nullptr;
  Node* last = nullptr;  // The terminator.
  std::vector<Block*> predecessors;
  std::vector<Edge> successors;
  // For a loop header: reexecutes from here, in terms of its phis. A loop's guesses are recorded at its bci.
  FrameState* loopState = nullptr;

  Iterator begin() const { return Iterator(first); }
  static Iterator end() { return Iterator(nullptr); }
  Block* successor(size_t index) const { return successors[index].target; }
  size_t indexOfPredecessor(const Block* predecessor) const;
  Node* firstAfterPhis() const;

  // These take a node that is in no block, and return it. A null `position` is the end.
  Node* append(Node* node) { return insertBefore(nullptr, node); }
  Node* insertBefore(Node* position, Node* node);

  // The caller adds an input to each of the target's phis.
  void addSuccessor(Block* target, float probability = 1);
  // Drops the phis' inputs too, but leaves the predecessor's own edge.
  void removePredecessor(size_t index);
};

// It owns its blocks, nodes and states.
class Graph {
 public:
  Graph(const Target& where, MethodId root, uint32_t entryBci)
      : target(where), method(root), osrBci(entryBci) {}

  const Target& target;
  MethodId method;
  uint32_t osrBci;
  // After the thread and the Method*. For OSR one Long, the Slot*.
  std::vector<Type> parameterTypes;
  Type returnType = Type::Void;
  // A continuation may yield under its frame, and so a call may return in another thread. Nothing that
  // depends on the thread is then kept across a call, but for the Thread* in one slot.
  bool migrates = false;
  // The entry is the first, and has no predecessor.
  std::vector<Block*> blocks;
  std::vector<InlineRecord> inlining;
  std::vector<Origin> origins{1};
  uint32_t currentOrigin = Origin::kUnknown;      // That of new nodes, while bytecode is being parsed.
  std::vector<std::string_view> effectivePasses;  // The optimizations that have changed it.
  bool takesRemarks = false;
  std::vector<Remark> remarks;
  // Null once the graph holds no Invoke.
  std::unique_ptr<Inliner> inliner;
  // For LLVM, which puts one after each write that needsBarrier(), once its safepoints are explicit. Each
  // takes the slot's address as a Long, and has no safepoint.
  std::unique_ptr<Graph> barrierAfterPlainWrite;
  std::unique_ptr<Graph> barrierAfterOrderedWrite;

  Block* entry() const { return blocks.front(); }
  uint32_t nodeCount() const { return nodeCount_; }
  uint32_t blockCount() const { return static_cast<uint32_t>(allBlocks_.size()); }

  // It is added to the end of `blocks`.
  Block* newBlock(double frequency);
  // It is in no block yet.
  Node* newNode(Op op, Type type, std::span<Node* const> inputs);
  Node* newNode(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return newNode(op, type, std::span(inputs));
  }
  // With inputs of its own, and the same state.
  Node* copyNode(const Node& node);
  void addInput(Node* node, Node* input);
  // One frame, with spans of its own and the same caller.
  FrameState* copyState(const FrameState& state);

  Node* constant(Type type, int64_t immediate);
  Node* boolConstant(bool value) { return constant(Type::Bool, value ? 1 : 0); }
  Node* intConstant(int32_t value) { return constant(Type::Int, value); }
  Node* longConstant(int64_t value) { return constant(Type::Long, value); }
  Node* floatConstant(float value) { return constant(Type::Float, std::bit_cast<int32_t>(value)); }
  Node* doubleConstant(double value) { return constant(Type::Double, std::bit_cast<int64_t>(value)); }
  Node* null() { return constant(Type::Ref, 0); }
  Node* classConstant(ClassId klass);
  Node* methodConstant(MethodId callee);
  Node* externalConstant(ExternalAddress address);
  Node* objectConstant(ObjectId object, ClassId klass);

  // Moves `node` and all that follows it, with the successors, to a new block. The old one is left open.
  Block* splitBefore(Node* node);
  // Puts a new block, which only jumps, on an edge.
  Block* splitEdge(Block* from, size_t successor);
  // Puts `blocks` in reverse post order, and drops those that cannot be reached.
  void sortBlocks();

  template <typename T>
  T* create() {
    return new (memory_.allocate(sizeof(T), alignof(T))) T();
  }
  template <typename T>
  std::span<T> newArray(size_t count) {
    if (count == 0) return {};
    const std::span array(static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T))), count);
    std::uninitialized_value_construct(array.begin(), array.end());
    return array;
  }

 private:
  Node* intern(Op op, Type type, int64_t immediate);

  static constexpr size_t kFirstChunkBytes = size_t{16} << 10;

  std::pmr::monotonic_buffer_resource memory_{kFirstChunkBytes};
  std::vector<std::unique_ptr<Block>> allBlocks_;
  std::map<std::tuple<int64_t, Op, Type>, Node*> constants_;
  uint32_t nodeCount_ = 0;
};

inline Node* Use::get() const {
  while (node_ != nullptr && node_->replacement != nullptr) {
    node_ = node_->replacement;
  }
  return node_;
}

template <typename Visit>
void FrameState::forEachValue(Visit visit) {
  for (const FrameState* frame = this; frame != nullptr; frame = frame->caller) {
    for (const std::span<Use> values : {frame->locals, frame->stack}) {
      for (Use& value : values) {
        if (value != nullptr) visit(value);
      }
    }
    for (Lock& lock : frame->locks) {
      visit(lock.object);
    }
  }
  for (const VirtualState& object : objects) {
    for (VirtualState::Field& field : object.fields) {
      visit(field.value);
    }
  }
}

}  // namespace jkiln::jit
