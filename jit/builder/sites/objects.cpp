#include "jit/builder/sites/objects.h"

#include <array>

#include "jit/ir/folding.h"

namespace jkiln::jit {

RefType typeOfNew(const Node* klass) {
  if (!klass->is(Op::ClassConstant)) return {.isNonNull = true};
  return {.klass = klass->classId(), .isExact = true, .isNonNull = true};
}

Node* Objects::resolveClassOperand() {
  site_.leaveUnresolved();
  return emit_.add(Op::Convert, Type::Int, {site_.callRuntime(RuntimeCall::ResolveClass, Type::Long, {})});
}

// JVMS 5.5. The class's own static methods run only once their caller has passed this barrier.
void Objects::ensureInitialized(ClassId klass) {
  if (facts_.isInitialized(klass)) return;
  const auto isOwnStatic = [&](MethodId method) {
    return facts_.about(method).isStatic() && facts_.about(method).holder == klass;
  };
  if (isOwnStatic(site_.method())) return;
  for (const FrameState* frame = site_.callerState(); frame != nullptr; frame = frame->caller) {
    if (isOwnStatic(frame->method)) return;
  }
  Node* constant = graph_.classConstant(klass);
  // The class stands for the condition that its barrier has been passed.
  if (emit_.truthOf(constant)) return;

  const auto load = [&](size_t offset, JavaType type, Order order) {
    return emit_.load(
        {.storage = type, .order = order, .alias = Alias::Runtime, .offset = static_cast<int32_t>(offset)},
        constant);
  };
  if (site_.mayGuess(DeoptReason::Uninitialized)) {
    // This is hot while the class is being initialized. It deserves better code afterwards.
    Node* initializer = load(layout_.klass.initializer, JavaType::Long, Order::Opaque);
    site_.guard(emit_.compare(Condition::Equal, initializer, emit_.add(Op::CurrentThread, Type::Long)),
                DeoptReason::Uninitialized);
  } else {
    Node* state = load(layout_.klass.state, JavaType::Byte, Order::Acquire);
    Node* finished = graph_.intConstant(static_cast<int32_t>(ClassState::Initialized));
    Emitter::Join done;
    Emitter::Path ready = emit_.fork(emit_.compare(Condition::NotEqual, state, finished), kRare);
    site_.callRuntime(RuntimeCall::Initialize, Type::Void, std::array{site_.classArgument(constant)});
    emit_.leaveTo(done);
    emit_.resume(std::move(ready));
    emit_.leaveTo(done);
    emit_.enter(done);
  }
  emit_.learn(constant);
}

Access Objects::accessOf(FieldId field) {
  const FieldFacts& about = facts_.about(field);
  Order order = about.isVolatile ? Order::Volatile : Order::Plain;
  // The collector clears it, at any safepoint.
  if (about.name == "referent" && facts_.about(about.holder).name == "java/lang/ref/Reference")
    order = Order::Opaque;
  return {.storage = about.type,
          .order = order,
          .alias = aliasOfField(field),
          .offset = static_cast<int32_t>(about.offset)};
}

Node* Objects::loadField(FieldId field, Node* object, Access access) {
  return emit_.load(access, object, nullptr,
                    declaredType(facts_, facts_.about(field).holder, facts_.about(field).descriptor));
}

Node* Objects::newInstance(Node* klass) {
  Node* object = site_.addSafepoint(Op::NewInstance, Type::Ref, {klass}, site_.stateBefore());
  object->refType = typeOfNew(klass);
  return object;
}

Node* Objects::newArray(Node* klass, Node* length) {
  Node* array = site_.addSafepoint(Op::NewArray, Type::Ref, {klass, length}, site_.stateBefore());
  array->refType = typeOfNew(klass);
  return array;
}

Node* Objects::newArrayToFill(Node* klass, Node* length, Node* filled) {
  Node* array = newArray(klass, length);
  // One of a constant length is mostly small, and may be removed or grouped.
  if (!length->is(Op::Constant)) graph_.addInput(array, filled);
  return array;
}

}  // namespace jkiln::jit
