#include "jit/ir/folding.h"

#include <algorithm>

#include "jit/ir/arithmetic.h"

namespace jkiln::jit {
namespace {

struct Range {
  int64_t least;
  int64_t most;
};

Range rangeOf(JavaType type) {
  switch (type) {
    case JavaType::Boolean: return {0, UINT8_MAX};
    case JavaType::Byte: return {INT8_MIN, INT8_MAX};
    case JavaType::Char: return {0, UINT16_MAX};
    case JavaType::Short: return {INT16_MIN, INT16_MAX};
    default: return {INT32_MIN, INT32_MAX};
  }
}

Range rangeOfPhi(const Node* phi, int depth);

// Of an Int, from its own operation, or from those that `depth` phis lead to.
Range rangeOf(const Node* value, int depth = 2) {
  const Node* last = value->inputs.empty() ? value : value->inputs.back().get();
  const int64_t constant = last->is(Op::Constant) ? last->immediate : -1;
  switch (value->op) {
    case Op::Constant: return {constant, constant};
    case Op::Load:
    case Op::Narrow: return rangeOf(value->access.storage);
    case Op::ArrayLength: return {0, INT32_MAX};
    case Op::ZeroExtend: return {0, 1};
    case Op::Phi: return rangeOfPhi(value, depth);
    case Op::And:
      if (constant >= 0) return {0, constant};
      break;
    case Op::UShr:
      if (constant > 0 && constant < 32) return {0, UINT32_MAX >> constant};
      break;
    default: break;
  }
  return rangeOf(JavaType::Int);
}

Range rangeOfPhi(const Node* phi, int depth) {
  // While the graph is being built, the phis of a loop lack their later inputs.
  const bool isComplete = phi->block != nullptr && phi->block->loopState == nullptr && !phi->inputs.empty();
  if (depth == 0 || !isComplete) return rangeOf(JavaType::Int);
  Range all{.least = INT32_MAX, .most = INT32_MIN};
  for (const Node* input : phi->inputs) {
    const Range one = rangeOf(input, depth - 1);
    all = {std::min(all.least, one.least), std::max(all.most, one.most)};
    if (all.least == INT32_MIN && all.most == INT32_MAX) break;
  }
  return all;
}

std::optional<bool> compareRanges(Condition condition, Range left, Range right) {
  if (condition >= Condition::Below && (left.least < 0 || right.least < 0)) return std::nullopt;
  if (condition == Condition::Equal || condition == Condition::NotEqual) {
    if (left.most < right.least || left.least > right.most) return condition == Condition::NotEqual;
    return std::nullopt;
  }
  const bool atOneExtreme = holds(condition, left.least, right.most);
  if (atOneExtreme == holds(condition, left.most, right.least)) return atOneExtreme;
  return std::nullopt;
}

class Folder {
 public:
  Folder(Graph& graph, Facts& facts, Node* node, Worth worth = Worth::Ordinary)
      : graph_(graph), facts_(facts), node_(node), worth_(worth) {}

  Node* fold() {
    if (node_->inputs.empty() || node_->is(Op::Lanes)) return node_;
    if ((node_->is(Op::JavaDiv) || node_->is(Op::JavaRem)) && isInteger(node_->type)) foldDivisor();
    const auto isPlainConstant = [](const Use& input) { return input->is(Op::Constant); };
    if (node_->has(trait::kPure) && std::ranges::all_of(node_->inputs, isPlainConstant)) {
      if (const auto value = evaluate(*node_)) return graph_.constant(node_->type, *value);
    }
    if (node_->has(trait::kCommutative) && left()->has(trait::kConstant)) {
      std::swap(node_->inputs[0], node_->inputs[1]);
    }
    switch (node_->op) {
      case Op::Phi: return foldPhi();
      case Op::Refine: return foldRefine();
      case Op::Compare: return foldCompare();
      case Op::Not: return foldNot();
      case Op::Select: return foldSelect();
      case Op::Convert:
      case Op::Bitcast:
      case Op::Narrow: return foldConversion();
      case Op::Load: return foldLoad();
      case Op::ClassOf: return foldClassOf();
      case Op::ArrayLength: return foldLength();
      case Op::IsSubtype: return foldIsSubtype();
      case Op::Unbox: return foldUnbox();
      default: break;
    }
    const bool isBinary =
        node_->has(trait::kPure) && node_->inputs.size() == 2 && left()->type == node_->type;
    return isBinary && (isInteger(node_->type) || node_->type == Type::Bool) ? foldIntegers() : node_;
  }

 private:
  bool isMirrorLoad(const Node* node) const {
    return node->is(Op::Load) && node->input(0)->type == Type::Int && node->type == Type::Ref &&
           node->access.offset == graph_.target.layout.klass.mirror;
  }

  Node* left() const { return node_->input(0); }
  Node* right() const { return node_->input(1); }
  Node* boolean(bool value) { return graph_.boolConstant(value); }
  Node* number(uint64_t value) { return graph_.constant(node_->type, static_cast<int64_t>(value)); }

  Node* rewrite(Op op, std::initializer_list<Node*> inputs) {
    node_->op = op;
    node_->cannotWrap = false;
    if (inputs.size() != node_->inputs.size()) node_->inputs = graph_.newArray<Use>(inputs.size());
    std::ranges::copy(inputs, node_->inputs.begin());
    return fold();
  }

  Node* rewriteAsCompare(Condition condition, Node* first, Node* second) {
    node_->condition = condition;
    return rewrite(Op::Compare, {first, second});
  }

  // Division by a constant is a multiplication, and several times as fast.
  void foldDivisor() {
    const bool isWidened = right()->is(Op::Convert) && right()->input(0)->type == Type::Int;
    Node* divisor = isWidened ? right()->input(0) : right();
    if (!divisor->is(Op::Load) && !divisor->is(Op::ArrayLength)) return;
    const Node* value = Folder(graph_, facts_, divisor, Worth::MoreThanBeingStored).fold();
    if (value->is(Op::Constant) && value->immediate != 0) node_->inputs[1] = number(value->immediate);
  }

  Node* foldPhi() {
    Node* only = nullptr;
    for (Node* input : node_->inputs) {
      if (input->unrefined() == node_ || input == only) continue;
      if (only != nullptr) return node_;
      only = input;
    }
    return only != nullptr ? only : node_;
  }

  Node* foldRefine() {
    if (left()->has(trait::kConstant)) return left();
    // One with no type stands for a cast to a class that is unknown here.
    if (node_->refType == RefType()) return node_;
    if (implies(facts_, left()->refType, node_->refType)) return left();
    node_->refType = bothOf(facts_, left()->refType, node_->refType);
    return node_;
  }

  Node* foldIntegers() {
    if (left() == right()) {
      if (node_->is(Op::Sub) || node_->is(Op::Xor)) return number(0);
      if (node_->is(Op::And) || node_->is(Op::Or) || node_->is(Op::Min) || node_->is(Op::Max)) return left();
    }
    if (!right()->is(Op::Constant)) return node_;
    const int64_t constant = right()->immediate;
    const auto bits = static_cast<uint64_t>(constant);
    const int64_t allOnes = node_->type == Type::Bool ? 1 : -1;
    switch (node_->op) {
      case Op::Sub: return rewrite(Op::Add, {left(), number(-bits)});
      case Op::Add:
        if (left()->is(Op::Add) && left()->input(1)->is(Op::Constant)) {
          return rewrite(Op::Add, {left()->input(0), number(bits + left()->input(1)->immediate)});
        }
        return constant == 0 ? left() : node_;
      case Op::Mul:
        if (constant == 0) return right();
        return constant == 1 ? left() : node_;
      case Op::And:
        if (constant == 0) return right();
        return constant == allOnes || keepsAllBits(constant) ? left() : node_;
      case Op::Or:
        if (constant == allOnes) return right();
        return constant == 0 ? left() : node_;
      case Op::Xor: return constant == 0 ? left() : node_;
      case Op::Shl:
      case Op::Shr:
      case Op::UShr: return bits % (node_->type == Type::Int ? 32 : 64) == 0 ? left() : node_;
      case Op::JavaDiv: return constant == 1 ? left() : node_;
      case Op::JavaRem: return constant == 1 || constant == -1 ? number(0) : node_;
      default: return node_;
    }
  }

  bool keepsAllBits(int64_t mask) const {
    if (node_->type != Type::Int || mask < 0 || (mask & (mask + 1)) != 0) return false;
    const Range range = rangeOf(left());
    return range.least >= 0 && range.most <= mask;
  }

  Node* foldConversion() {
    Node* value = left();
    if (node_->is(Op::Narrow)) {
      const Range range = rangeOf(value);
      const Range limits = rangeOf(node_->access.storage);
      return range.least >= limits.least && range.most <= limits.most ? value : node_;
    }
    // A double has more than twice a float's bits, so rounding twice changes no square root.
    if (node_->is(Op::Convert) && node_->type == Type::Float && value->is(Op::Sqrt) &&
        value->input(0)->is(Op::Convert) && value->input(0)->input(0)->type == Type::Float)
      return rewrite(Op::Sqrt, {value->input(0)->input(0)});
    const bool isRoundTrip = value->op == node_->op && value->input(0)->type == node_->type;
    const bool losesNothing =
        node_->is(Op::Bitcast) || (node_->type == Type::Int && value->type == Type::Long);
    return isRoundTrip && losesNothing ? value->input(0) : node_;
  }

  Node* foldNot() {
    const Node* value = left();
    if (value->is(Op::Not)) return value->input(0);
    if (!value->is(Op::Compare)) return node_;
    return rewriteAsCompare(negated(value->condition, value->input(0)->type), value->input(0),
                            value->input(1));
  }

  Node* foldSelect() {
    if (left()->is(Op::Constant)) return node_->input(left()->immediate != 0 ? 1 : 2);
    return node_->input(1) == node_->input(2) ? node_->input(1) : node_;
  }

  Node* foldCompare() {
    if (left()->has(trait::kConstant) && !right()->has(trait::kConstant)) {
      return rewriteAsCompare(swapped(node_->condition), right(), left());
    }
    const Type type = left()->type;
    const Condition condition = node_->condition;
    if (isFloating(type)) return node_;
    if (left()->unrefined() == right()->unrefined()) return boolean(holds(condition, 0, 0));
    if (condition == Condition::Equal || condition == Condition::NotEqual) {
      if (surelyDiffer(left(), right())) return boolean(condition == Condition::NotEqual);
    }
    if (type == Type::Ref) return foldMirrorCompare();
    if (type != Type::Int) return node_;
    if (const auto result = compareRanges(condition, rangeOf(left()), rangeOf(right())))
      return boolean(*result);
    if (!right()->is(Op::Constant)) return node_;
    if (left()->is(Op::ZeroExtend)) {
      const bool ifSet = holds(condition, 1, right()->immediate);
      if (ifSet == holds(condition, 0, right()->immediate)) return boolean(ifSet);
      return ifSet ? left()->input(0) : rewrite(Op::Not, {left()->input(0)});
    }
    if (left()->is(Op::Compare3) && right()->isConstant(0) && condition < Condition::Below)
      return foldCompare3();
    return node_;
  }

  Node* foldCompare3() {
    const Node* threeWay = left();
    Condition condition = node_->condition;
    const bool isOrdering = condition != Condition::Equal && condition != Condition::NotEqual;
    if (isFloating(threeWay->input(0)->type) && isOrdering && holds(condition, threeWay->immediate, 0)) {
      condition = negated(negated(condition, Type::Int), Type::Double);
    }
    return rewriteAsCompare(condition, threeWay->input(0), threeWay->input(1));
  }

  // Two mirrors are the same if their classes are.
  Node* foldMirrorCompare() {
    if (!isMirrorLoad(left()->unrefined())) return node_;
    Node* other = right()->unrefined();
    Node* klass = isMirrorLoad(other) ? other->input(0) : nullptr;
    if (other->is(Op::ObjectConstant) && facts_.mirroredClass(other->objectId()) != ClassId::None) {
      klass = graph_.classConstant(facts_.mirroredClass(other->objectId()));
    }
    return klass != nullptr ? rewrite(Op::Compare, {left()->unrefined()->input(0), klass}) : node_;
  }

  // They are different nodes.
  bool surelyDiffer(Node* first, Node* second) {
    if (first->has(trait::kConstant) && first->op == second->op) return true;
    if (first->is(Op::ClassOf) && second->is(Op::ClassConstant)) {
      return excludes({.klass = second->classId(), .isExact = true}, first->input(0)->refType.klass);
    }
    if (first->type != Type::Ref) return false;
    if (first->isNull() || second->isNull()) return first->refType.isNonNull || second->refType.isNonNull;
    const Node* one = first->unrefined();
    const Node* other = second->unrefined();
    if (one->isAllocation() && (other->isAllocation() || other->has(trait::kConstant))) return true;
    return (first->refType.isNonNull || second->refType.isNonNull) &&
           (excludes(first->refType, second->refType.klass) ||
            excludes(second->refType, first->refType.klass));
  }

  // Whether no object of the type is an instance of `target`.
  bool excludes(RefType type, ClassId target) {
    if (type.klass == ClassId::None || target == ClassId::None || facts_.isSubtype(type.klass, target)) {
      return false;
    }
    if (type.isExact) return true;
    const ClassFacts& known = facts_.about(type.klass);
    const ClassFacts& wanted = facts_.about(target);
    if (known.isInterface() || wanted.isInterface() || (known.isArray() && wanted.isArray())) return false;
    return !facts_.isSubtype(target, type.klass);
  }

  Node* foldClassOf() {
    if (left()->refType.isExact) return graph_.classConstant(left()->refType.klass);
    const Node* object = left()->unrefined();
    return object->isAllocation() ? object->input(0) : node_;
  }

  // A path that can never run may take one kind of vector for another.
  Node* foldUnbox() {
    const Node* box = left()->unrefined();
    return box->is(Op::Box) && box->input(0)->type == node_->type ? box->input(0) : node_;
  }

  Node* foldLength() {
    const Node* array = left()->unrefined();
    if (array->is(Op::NewArray)) return array->input(1);
    if (array->is(Op::ObjectConstant) && facts_.about(array->refType.klass).isArray()) {
      if (const auto length = facts_.lengthOf(array->objectId(), worth_)) return graph_.intConstant(*length);
    }
    return node_;
  }

  Node* foldIsSubtype() {
    if (left() == right()) return boolean(true);
    if (!right()->is(Op::ClassConstant)) return node_;
    const ClassId target = right()->classId();
    if (left()->is(Op::ClassConstant)) return boolean(facts_.isSubtype(left()->classId(), target));
    if (left()->is(Op::ClassOf)) {
      const RefType type = left()->input(0)->refType;
      if (facts_.about(target).name == "java/lang/Object") return boolean(true);
      if (implies(facts_, type, {.klass = target})) return boolean(true);
      if (excludes(type, target)) return boolean(false);
    }
    return facts_.about(target).isLeaf ? rewriteAsCompare(Condition::Equal, left(), right()) : node_;
  }

  Node* foldLoad() {
    const Node* base = left()->unrefined();
    const Access& access = node_->access;
    if (base->isBoxing() && base->access.alias == access.alias &&
        facts_.assumeNotRewritten(fieldOf(access.alias)))
      return base->input(0);
    if (access.alias == Alias::Immutable) return foldImmutable(base);
    if (!base->is(Op::ObjectConstant) || !right()->is(Op::Constant)) return node_;
    if (isField(access.alias)) return foldField(base, fieldOf(access.alias));
    if (!isElement(access.alias) || base->stableDimensions == 0) return node_;

    const JavaType stored = facts_.about(base->refType.klass).elementType;
    if (aliasOfElements(stored) != access.alias || access.offset != kArrayDataOffset) return node_;
    const int64_t bytes = int64_t{facts_.lengthOf(base->objectId(), worth_).value_or(0)} << log2Bytes(stored);
    const int64_t start = right()->immediate << access.shift;
    if (start < 0 || start + (1 << log2Bytes(access.storage)) > bytes) return node_;
    return stableValue(
        facts_.read(base->objectId(), kArrayDataOffset + start, access.storage, Constancy::Stable, worth_),
        base->stableDimensions - 1);
  }

  Node* foldImmutable(const Node* base) {
    if (base->is(Op::ClassConstant) && isMirrorLoad(node_)) {
      const ObjectId mirror = facts_.mirrorOf(base->classId());
      return graph_.objectConstant(mirror, facts_.classOf(mirror));
    }
    const bool readsMirror = node_->access.offset == kMirroredClassOffset && node_->type == Type::Int;
    if (readsMirror && isMirrorLoad(base)) return base->input(0);
    if (readsMirror && base->is(Op::ObjectConstant)) {
      const ClassId klass = facts_.mirroredClass(base->objectId());
      if (klass != ClassId::None) return graph_.classConstant(klass);
    }
    return node_;
  }

  Node* foldField(const Node* base, FieldId id) {
    const FieldFacts& field = facts_.about(id);
    const ObjectId object = base->objectId();
    // A path that can never run may read a field that the object does not have.
    if (!field.isStatic && !facts_.isSubtype(base->refType.klass, field.holder)) return node_;
    if (field.name == "target" && facts_.about(field.holder).name == "java/lang/invoke/CallSite") {
      const ObjectId target = facts_.assumeCallSiteTarget(object);
      return target != ObjectId::None ? graph_.objectConstant(target, facts_.classOf(target)) : node_;
    }
    if (field.isStatic && !facts_.isInitialized(field.holder)) return node_;
    if (field.isStable) {
      const auto dimensions = static_cast<int>(field.descriptor.find_first_not_of('['));
      Node* value =
          stableValue(facts_.read(object, field.offset, field.type, Constancy::Stable, worth_), dimensions);
      if (value != node_) return value;
    }
    if (!field.isTrustedFinal || !facts_.assumeNotRewritten(id)) return node_;
    const std::optional<Constant> value =
        facts_.read(object, field.offset, field.type, Constancy::Final, worth_);
    return value ? nodeOf(graph_, facts_, *value) : node_;
  }

  Node* stableValue(std::optional<Constant> value, int dimensions) {
    if (!value || value->bits == 0) return node_;
    Node* constant = nodeOf(graph_, facts_, *value);
    constant->stableDimensions = std::max(constant->stableDimensions, static_cast<uint8_t>(dimensions));
    return constant;
  }

  Graph& graph_;
  Facts& facts_;
  Node* node_;
  const Worth worth_;
};

}  // namespace

Node* fold(Graph& graph, Facts& facts, Node* node) { return Folder(graph, facts, node).fold(); }

Node* nodeOf(Graph& graph, Facts& facts, Constant constant) {
  if (constant.type != JavaType::Reference || constant.bits == 0) {
    return graph.constant(typeOf(constant.type), constant.bits);
  }
  return graph.objectConstant(constant.object(), facts.classOf(constant.object()));
}

}  // namespace jkiln::jit
