#include "jit/builder/intrinsics/vector_call.h"

#include "classfile/descriptor.h"

namespace jkiln::jit {

namespace {

constexpr std::string_view kPayload = "jdk/internal/vm/vector/VectorSupport$VectorPayload";

JavaType laneNamed(std::string_view name) {
  using enum classfile::Type;
  for (const JavaType lane : {Byte, Short, Int, Long, Float, Double}) {
    if (classfile::typeName(lane) == name) return lane;
  }
  return Void;
}

}  // namespace

JavaType integerLike(JavaType lane) {
  if (lane == JavaType::Float) return JavaType::Int;
  return lane == JavaType::Double ? JavaType::Long : lane;
}

VectorCall::VectorCall(const IntrinsicCall& intrinsic) : call(intrinsic) {
  const MethodFacts& method = call.facts.about(call.target);
  takesMasks_ = call.facts.fieldNamed(method.holder, "VECTOR_OP_UCAST", "I") != FieldId::None;
  hasWideShuffles_ = call.facts.fieldNamed(method.holder, "VECTOR_OP_SADD", "I") != FieldId::None;
  size_t index = 0;
  for (const std::string_view parameter : classfile::Parameters(method.descriptor)) {
    Node* argument = call[index++];
    if (parameter != "Ljava/lang/Class;") {
      (argument->type == Type::Ref ? objects_ : numbers_).push_back(argument);
    } else if (const ClassId klass = classIn(argument);
               klass != ClassId::None && call.facts.about(klass).shape == Shape::Primitive) {
      lanes_.push_back(laneNamed(call.facts.about(klass).name));
    } else {
      classes_.push_back(klass);
      // Else the classes after it would be miscounted.
      if (klass == ClassId::None && !argument->isNull()) lanes_.push_back(JavaType::Void);
    }
  }
  if (std::ranges::count(lanes_, JavaType::Void) != 0) lanes_.clear();
}

ClassId VectorCall::classIn(const Node* mirror) const {
  return mirror->is(Op::ObjectConstant) ? call.facts.mirroredClass(mirror->objectId()) : ClassId::None;
}

bool VectorCall::isSubclassOf(ClassId klass, std::string_view name) const {
  while (klass != ClassId::None && call.facts.about(klass).name != name) {
    klass = call.facts.superclassOf(klass);
  }
  return klass != ClassId::None;
}

std::optional<int32_t> VectorCall::constant(size_t index) const {
  return numbers_[index]->is(Op::Constant) ? std::optional(numbers_[index]->asInt()) : std::nullopt;
}

std::optional<int32_t> VectorCall::operation() const {
  // Later releases have put the unsigned cast here.
  constexpr int32_t kFirstMoved = 18;
  constexpr int32_t kFirstOfMathLibrary = 101;
  return constant(0).transform([&](int32_t code) {
    return !takesMasks_ && code >= kFirstMoved && code < kFirstOfMathLibrary ? code + 1 : code;
  });
}

std::optional<VectorKind> VectorCall::kind(size_t classIndex, size_t countIndex, size_t laneIndex) const {
  const std::optional<int32_t> count = constant(countIndex);
  return count && laneIndex < lanes_.size() ? kind(classIndex, lanes_[laneIndex], *count) : std::nullopt;
}

std::optional<VectorKind> VectorCall::kind(size_t classIndex, JavaType lane, int32_t count) const {
  return kindOf(classes_[classIndex], lane, count);
}

std::optional<VectorKind> VectorCall::kindOfFloatSpecies(size_t objectIndex) const {
  constexpr std::string_view kSpecies = "jdk/incubator/vector/AbstractSpecies";
  Node* species = objects_[objectIndex];
  if (!species->is(Op::ObjectConstant)) return std::nullopt;
  const Node* mirror = call.loadNamed(species, kSpecies, "vectorType", "Ljava/lang/Class;");
  const Node* count = call.loadNamed(species, kSpecies, "laneCount", "I");
  if (mirror == nullptr || count == nullptr || !count->is(Op::Constant)) return std::nullopt;
  const ClassId klass = classIn(mirror);
  const bool holdsFloats = isSubclassOf(klass, "jdk/incubator/vector/FloatVector");
  return kindOf(klass, holdsFloats ? JavaType::Float : JavaType::Double, count->asInt());
}

std::optional<VectorKind> VectorCall::kindOf(ClassId klass, JavaType lane, int32_t count) const {
  if (!isSubclassOf(klass, kPayload) || !call.facts.about(klass).isLeaf || !call.facts.isInitialized(klass))
    return std::nullopt;
  if (!std::has_single_bit(static_cast<unsigned>(count)) || std::cmp_greater(count, kMostLanes))
    return std::nullopt;
  if (isSubclassOf(klass, "jdk/incubator/vector/VectorMask")) lane = JavaType::Boolean;
  if (isSubclassOf(klass, "jdk/incubator/vector/VectorShuffle"))
    lane = hasWideShuffles_ ? integerLike(lane) : JavaType::Byte;
  return VectorKind{klass, vectorOf(lane, count)};
}

Access VectorCall::payload() const {
  const ClassId holder = call.facts.classNamed(ClassId::None, kPayload);
  return call.objects().accessOf(call.facts.fieldNamed(holder, "payload", "Ljava/lang/Object;"));
}

Node* VectorCall::unbox(size_t objectIndex, VectorKind kind) const {
  Node* object = call.requireNonNull(objects_[objectIndex]);
  Node* guard = call.require(call.emit.hasClass(object, kind.klass));
  Node* node =
      call.graph.newNode(Op::Unbox, kind.type, {call.emit.refine(object, {kind.klass, true, true}, guard)});
  node->access = payload();
  return call.emit.add(node);
}

std::optional<Node*> VectorCall::mask(size_t objectIndex, size_t classIndex, VectorKind masked) const {
  if (objects_[objectIndex]->isNull()) return nullptr;
  const auto count = static_cast<int32_t>(laneCountOf(masked.type));
  return kind(classIndex, masked.lane(), count).transform([&](VectorKind mask) {
    return unbox(objectIndex, mask);
  });
}

Node* VectorCall::box(Node* vector, VectorKind kind) const {
  Node* node = call.site.addSafepoint(Op::Box, Type::Ref, {vector}, call.site.stateBefore());
  node->refType = {.klass = kind.klass, .isExact = true, .isNonNull = true};
  node->access = payload();
  return node;
}

Node* VectorCall::lanes(LaneOp op, Type type, std::initializer_list<Node*> inputs) const {
  return call.emit.add(newLanes(call.graph, op, type, inputs));
}

Node* VectorCall::compare(Condition condition, Node* first, Node* second) const {
  Node* node = newLanes(call.graph, LaneOp::Compare, withLanes(first->type, JavaType::Boolean),
                        std::array{first, second});
  node->condition = condition;
  return call.emit.add(node);
}

Node* VectorCall::where(Node* mask, Node* ifSet, Node* ifClear) const {
  return mask != nullptr ? lanes(LaneOp::Select, ifSet->type, {mask, ifSet, ifClear}) : ifSet;
}

Node* VectorCall::broadcast(Type type, Node* number) const {
  const Type held = typeOf(laneOf(type));
  return lanes(LaneOp::Broadcast, type,
               {held == Type::Int ? number : call.emit.add(Op::Convert, held, {number})});
}

Node* VectorCall::laneFromBits(Node* bits, JavaType lane) const {
  Node* integer =
      log2Bytes(lane) == log2Bytes(JavaType::Long) ? bits : call.emit.add(Op::Convert, Type::Int, {bits});
  return isFloating(typeOf(lane)) ? call.emit.add(Op::Bitcast, typeOf(lane), {integer}) : integer;
}

Node* VectorCall::bitsOfLane(Node* value) const {
  if (isFloating(value->type))
    value = call.emit.add(Op::Bitcast, value->type == Type::Float ? Type::Int : Type::Long, {value});
  return value->type == Type::Long ? value : call.emit.toLong(value);
}

}  // namespace jkiln::jit
