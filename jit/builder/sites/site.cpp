#include "jit/builder/sites/site.h"

#include <array>

namespace jkiln::jit {

namespace {

// A check that has failed where there is a handler is part of the program's logic.
constexpr double kCaughtFailure = 1.0 / 16;

// Empty unless the call always throws the same class.
std::string_view classThrownBy(RuntimeCall call) {
  switch (call) {
    case RuntimeCall::ThrowNullPointer: return "java/lang/NullPointerException";
    case RuntimeCall::ThrowIndexOutOfBounds: return "java/lang/ArrayIndexOutOfBoundsException";
    case RuntimeCall::ThrowDivisionByZero: return "java/lang/ArithmeticException";
    case RuntimeCall::ThrowClassCast: return "java/lang/ClassCastException";
    case RuntimeCall::ThrowArrayStore: return "java/lang/ArrayStoreException";
    case RuntimeCall::NewArray: return "java/lang/NegativeArraySizeException";
    default: return {};
  }
}

}  // namespace

Site::Site(Build& build, Emitter& emit, MethodId method, FrameState* callerState, uint32_t record)
    : build_(build),
      facts_(build.facts),
      graph_(build.graph),
      emit_(emit),
      method_(method),
      about_(facts_.about(method)),
      plan_(build.planOf(method)),
      callerState_(callerState),
      record_(record),
      guesses_(build.mayGuess && plan_.hasProfile()),
      counts_(build.level == Level::Profiling && plan_.hasProfile()) {}

SeenTypes Site::seenTypes() const {
  return plan_.hasProfile() ? facts_.seenTypes(method_, instruction_.bci) : SeenTypes();
}

void Site::deoptimize(DeoptReason reason, FrameState* state) {
  Node* node = graph_.newNode(Op::Deoptimize, Type::Void);
  node->reason = reason;
  node->state = state;
  emit_.terminate(node);
}

bool Site::leaveUnresolved() {
  if (!build_.mayGuess || hasFailed(DeoptReason::Unresolved)) return false;
  deoptimize(DeoptReason::Unresolved, stateBefore());
  return true;
}

Node* Site::guard(Node* condition, DeoptReason reason) {
  const std::optional<bool> truth = emit_.truthOf(condition);
  if (!truth) return emit_.guard(condition, reason, stateBefore());
  if (!*truth) deoptimize(reason, stateBefore());
  return emit_.guardOf(condition);
}

Node* Site::check(Node* condition, DeoptReason reason, Failure failure) {
  if (emit_.truthOf(condition) == true || !hasFailed(reason)) return guard(condition, reason);
  Emitter::Path failed = emit_.fork(condition, 1 - (hasWorkOnThrow() ? kCaughtFailure : kRare));
  Emitter::Path passed = emit_.suspend();
  emit_.resume(std::move(failed));
  if (failure.call == RuntimeCall::ThrowClassCast) failure.arguments[1] = classArgument(failure.arguments[1]);
  if (failure.call == RuntimeCall::NewArray) failure.arguments[0] = classArgument(failure.arguments[0]);
  const std::string_view thrown = classThrownBy(failure.call);
  std::vector<Node*> lazily = failure.arguments;
  lazily.insert(lazily.begin(), graph_.intConstant(std::to_underlying(failure.call)));
  if (thrown.empty() || !tryThrowLazily(thrown, RuntimeCall::CatchThrow, lazily)) throwFrom(failure);
  emit_.resume(std::move(passed));
  return nullptr;
}

Node* Site::nullChecked(Node* object) {
  if (emit_.known(object)->refType.isNonNull) return emit_.known(object);
  Node* guard = check(emit_.isNonNull(object), DeoptReason::NullCheck, {RuntimeCall::ThrowNullPointer, {}});
  return emit_.refine(object, {.isNonNull = true}, guard);
}

// For what throws only errors of the VM, which are not worth a handler's code.
Node* Site::addSafepoint(Op op, Type type, std::initializer_list<Node*> inputs, FrameState* state) {
  Node* node = graph_.newNode(op, type, inputs);
  node->state = state;
  node->onThrow = hasWorkOnThrow() ? OnThrow::Deoptimize : OnThrow::Unwind;
  return emit_.add(node);
}

Node* Site::addCall(Node* call, FrameState* state, bool expectsThrow) {
  call->state = state;
  if (!hasWorkOnThrow()) return emit_.add(call);
  // The interpreter records each instruction at which it meets an exception.
  if (!expectsThrow && build_.mayGuess && !hasFailed(DeoptReason::Exception)) {
    call->onThrow = OnThrow::Deoptimize;
    return emit_.add(call);
  }

  constexpr double kThrows = 1.0 / 64;
  call->onThrow = OnThrow::Handler;
  const double throws = expectsThrow ? 1 - kRare : kThrows;
  std::vector<Emitter::Path> paths = emit_.terminate(call, std::array{1 - throws, throws});
  emit_.resume(std::move(paths[1]));
  Node* exception = emit_.add(Op::CaughtException, Type::Ref);
  exception->refType = {.klass = facts_.classNamed(ClassId::None, "java/lang/Throwable"), .isNonNull = true};
  dispatch(exception, state);
  emit_.resume(std::move(paths[0]));
  return call;
}

namespace {

Node* newRuntimeCall(Graph& graph, RuntimeCall call, Type type, Arguments arguments) {
  Node* node = graph.newNode(Op::CallRuntime, type, arguments);
  node->immediate = static_cast<int64_t>(call);
  return node;
}

}  // namespace

// A deoptimization runs the instruction again, so the call must do no harm if it is repeated.
Node* Site::callRuntime(RuntimeCall call, Type type, Arguments arguments) {
  Node* node = newRuntimeCall(graph_, call, type, arguments);
  // With or without a profile: a handler for each resolution would be most of the code.
  if (hasFailed(DeoptReason::Exception)) return addCall(node, stateBefore(), false);
  node->state = stateBefore();
  node->onThrow = hasWorkOnThrow() ? OnThrow::Deoptimize : OnThrow::Unwind;
  return emit_.add(node);
}

bool Site::tryThrowLazily(std::string_view className, RuntimeCall call, Arguments arguments) {
  if (emit_.isDead() || !hasWorkOnThrow() || graph_.target.options.reportsThrows) return false;
  const ClassId klass = facts_.classNamed(ClassId::None, className);
  if (klass == ClassId::None) return false;
  std::vector<Node*> inputs = {classArgument(graph_.classConstant(klass))};
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  Node* exception = newRuntimeCall(graph_, call, Type::Ref, inputs);
  exception->refType = {.klass = klass, .isExact = true, .isNonNull = true};
  exception->state = stateBefore();
  exception->onThrow = OnThrow::Deoptimize;
  dispatch(emit_.add(exception), stateBefore());
  return true;
}

void Site::throwFrom(const Failure& failure) {
  addCall(newRuntimeCall(graph_, failure.call, Type::Void, failure.arguments), stateBefore(), true);
  emit_.terminate(graph_.newNode(Op::Unreachable, Type::Void));
}

void Site::throwUncaught(Node* exception, FrameState* state, OnThrow onThrow) {
  Node* call = newRuntimeCall(graph_, RuntimeCall::Throw, Type::Void, {&exception, 1});
  call->state = state;
  call->onThrow = onThrow;
  emit_.add(call);
  emit_.terminate(graph_.newNode(Op::Unreachable, Type::Void));
}

}  // namespace jkiln::jit
