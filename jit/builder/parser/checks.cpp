#include "jit/builder/parser/parser.h"
#include "jit/ir/folding.h"

// Guesses, the checks that instructions imply, and tests of types.
namespace jkiln::jit {
namespace {

// A cast's class is guessed only from a profile so long: the guess saves little, and a wrong one a
// compilation.
constexpr uint64_t kMatureCastCount = 500;

double shareOfNonNull(const SeenTypes& seen) {
  return 1 - (static_cast<double>(seen.nullCount) + 1) / (static_cast<double>(seen.total) + 4);
}

}  // namespace

void Parser::deoptimize(DeoptReason reason, FrameState* state) {
  Node* node = graph_.newNode(Op::Deoptimize, Type::Void);
  node->reason = reason;
  node->state = state;
  emit_.terminate(node);
}

bool Parser::leaveIfNeverReached() {
  if (!guesses_ || facts_.wasReached(method_, instruction_.bci) || hasFailed(DeoptReason::Unreached))
    return false;
  deoptimize(DeoptReason::Unreached, stateBefore());
  return true;
}

bool Parser::leaveUnresolved() {
  if (!build_.mayGuess || hasFailed(DeoptReason::Unresolved)) return false;
  deoptimize(DeoptReason::Unresolved, stateBefore());
  return true;
}

Node* Parser::guard(Node* condition, DeoptReason reason) {
  const std::optional<bool> truth = emit_.truthOf(condition);
  if (!truth) return emit_.guard(condition, reason, stateBefore());
  if (!*truth) deoptimize(reason, stateBefore());
  return emit_.guardOf(condition);
}

// A guard, until the check has failed here.
Node* Parser::check(Node* condition, DeoptReason reason, Failure failure) {
  if (emit_.truthOf(condition) == true || !hasFailed(reason)) return guard(condition, reason);
  Emitter::Path failed = emit_.fork(condition, 1 - kRare);
  Emitter::Path passed = emit_.suspend();
  emit_.resume(std::move(failed));
  if (failure.call == RuntimeCall::ThrowClassCast) failure.arguments[1] = classArgument(failure.arguments[1]);
  if (failure.call == RuntimeCall::NewArray) failure.arguments[0] = classArgument(failure.arguments[0]);
  throwFrom(failure);
  emit_.resume(std::move(passed));
  return nullptr;
}

Node* Parser::nullChecked(Node* object) {
  if (emit_.known(object)->refType.isNonNull) return emit_.known(object);
  Node* guard = check(emit_.isNonNull(object), DeoptReason::NullCheck, {RuntimeCall::ThrowNullPointer, {}});
  return emit_.refine(object, {.isNonNull = true}, guard);
}

Node* Parser::resolveClassOperand() {
  leaveUnresolved();
  return emit_.add(Op::Convert, Type::Int, {callRuntime(RuntimeCall::ResolveClass, Type::Long, {})});
}

// JVMS 5.5. The class's own static methods run only once their caller has passed this barrier.
void Parser::ensureInitialized(ClassId klass) {
  if (facts_.isInitialized(klass)) return;
  for (const Parser* frame = this; frame != nullptr; frame = frame->caller_) {
    if (frame->about_.isStatic() && frame->about_.holder == klass) return;
  }
  Node* constant = graph_.classConstant(klass);
  // The class stands for the condition that its barrier has been passed.
  if (emit_.truthOf(constant)) return;

  const auto load = [&](size_t offset, JavaType type, Order order) {
    return emit_.load(
        {.storage = type, .order = order, .alias = Alias::Runtime, .offset = static_cast<int32_t>(offset)},
        constant);
  };
  if (mayGuess(DeoptReason::Uninitialized)) {
    // This is hot while the class is being initialized. It deserves better code afterwards.
    Node* initializer = load(layout_.klass.initializer, JavaType::Long, Order::Opaque);
    guard(emit_.compare(Condition::Equal, initializer, emit_.add(Op::CurrentThread, Type::Long)),
          DeoptReason::Uninitialized);
  } else {
    Node* state = load(layout_.klass.state, JavaType::Byte, Order::Acquire);
    Node* finished = graph_.intConstant(static_cast<int32_t>(ClassState::Initialized));
    Emitter::Join done;
    Emitter::Path ready = emit_.fork(emit_.compare(Condition::NotEqual, state, finished), kRare);
    callRuntime(RuntimeCall::Initialize, Type::Void, std::array{classArgument(constant)});
    emit_.leaveTo(done);
    emit_.resume(std::move(ready));
    emit_.leaveTo(done);
    emit_.enter(done);
  }
  emit_.learn(constant);
}

// Where the object is not null. An exact class settles this test, and may settle later ones and calls.
void Parser::guessType(Node* object, const SeenTypes& seen, const Node* target) {
  if (counts_ || seen.rows.size() != 1 || seen.otherCount != 0 || seen.total < kMatureCastCount) return;
  const RefType type = emit_.known(object)->refType;
  const RefType guess{.klass = seen.rows[0].klass, .isExact = true, .isNonNull = true};
  if (type.isExact || !implies(facts_, guess, type) || !target->is(Op::ClassConstant)) return;
  if (implies(facts_, type, {.klass = target->classId()}) || facts_.about(target->classId()).isLeaf) return;
  if (mayGuess(DeoptReason::ClassGuess)) guard(emit_.hasClass(object, guess.klass), DeoptReason::ClassGuess);
}

// For a test of the object's type. Goes on where it is not null, and returns the other path.
Emitter::Path Parser::forkOnNull(Node* object, const SeenTypes& seen) {
  if (!counts_ && seen.total != 0 && seen.nullCount == 0 && mayGuess(DeoptReason::NullCheck))
    nullChecked(object);
  Emitter::Path isNull = emit_.fork(emit_.isNonNull(object), shareOfNonNull(seen));
  if (!counts_) return isNull;
  Emitter::Path isObject = emit_.suspend();
  emit_.resume(std::move(isNull));
  countNull(seen);
  isNull = emit_.suspend();
  emit_.resume(std::move(isObject));
  countType(object, seen);
  return isNull;
}

void Parser::parseCheckCast() {
  Node* object = emit_.known(frame_.stack.back());
  const ClassId klass = facts_.classAt(method_, instruction_.index);
  const bool isResolved = klass != ClassId::None;
  if (object->isNull() || (isResolved && implies(facts_, object->refType, {.klass = klass}))) return;

  const SeenTypes seen = plan_.hasProfile() ? facts_.seenTypes(method_, instruction_.bci) : SeenTypes();
  Emitter::Path isNull = forkOnNull(object, seen);
  Node* target = isResolved ? graph_.classConstant(klass) : resolveClassOperand();
  guessType(object, seen, target);
  check(emit_.isSubtype(emit_.classOf(object), target), DeoptReason::CastCheck,
        {RuntimeCall::ThrowClassCast, {object, target}});

  Emitter::Join done;
  emit_.leaveTo(done);
  emit_.resume(std::move(isNull));
  emit_.leaveTo(done);
  emit_.enter(done);
  emit_.refine(object, {.klass = klass, .isExact = isResolved && facts_.about(klass).isLeaf});
}

void Parser::parseInstanceOf() {
  Node* object = pop(Type::Ref);
  const ClassId klass = facts_.classAt(method_, instruction_.index);
  const SeenTypes seen = plan_.hasProfile() ? facts_.seenTypes(method_, instruction_.bci) : SeenTypes();
  Emitter::Path isNull = forkOnNull(object, seen);
  Node* target = klass != ClassId::None ? graph_.classConstant(klass) : resolveClassOperand();
  if (klass != ClassId::None && !facts_.about(klass).isPrimary) guessType(object, seen, target);
  Node* result = emit_.toInt(emit_.isSubtype(emit_.classOf(object), target));

  const uint32_t next = instruction_.nextBci();
  const Bytecode following = classfile::decode(about_.code->bytes, next).op;
  if ((following != Bytecode::IfEq && following != Bytecode::IfNe) || plan_.flow().startsBlock(next)) {
    Emitter::Join done;
    emit_.leaveTo(done, {result});
    emit_.resume(std::move(isNull));
    emit_.leaveTo(done, {graph_.intConstant(0)});
    return push(emit_.enter(done, Type::Int));
  }

  // The branch is parsed on each path apart, so that it tests the type itself and its target knows the
  // outcome.
  const auto branchOn = [&](Node* value) {
    push(value);
    begin(next);
    parseIf();
  };
  branchOn(result);
  emit_.resume(std::move(isNull));
  branchOn(graph_.intConstant(0));
}

// JVMS 6.5, aastore. Most arrays are of just their declared class, which makes the test a constant or cheap.
void Parser::checkArrayStore(Node* array, Node* value) {
  if (value->isNull()) return;
  const Node* source = value->unrefined();
  if (source->is(Op::Load) && isElement(source->access.alias) &&
      source->input(0)->unrefined() == array->unrefined()) {
    return;
  }
  if (!array->refType.isExact && mayGuess(DeoptReason::ClassGuess)) {
    ClassId guess = array->refType.klass;
    if (guess == ClassId::None || !facts_.about(guess).isArray()) {
      guess = facts_.classNamed(ClassId::None, "[Ljava/lang/Object;");
    }
    if (guess != ClassId::None) guard(emit_.hasClass(array, guess), DeoptReason::ClassGuess);
  }

  Node* component = nullptr;
  if (const RefType type = emit_.known(array)->refType; type.isExact && facts_.about(type.klass).isArray()) {
    const ClassId klass = facts_.componentOf(type.klass);
    if (facts_.about(klass).name == "java/lang/Object" || implies(facts_, value->refType, {.klass = klass}))
      return;
    component = graph_.classConstant(klass);
  }
  Emitter::Path isNull = emit_.fork(emit_.isNonNull(value), 0.9);
  if (component == nullptr) {
    component = emit_.loadMetadata(emit_.classOf(array), layout_.klass.component, JavaType::Int);
  }
  check(emit_.isSubtype(emit_.classOf(value), component), DeoptReason::ArrayStore,
        {RuntimeCall::ThrowArrayStore, {value}});
  Emitter::Join done;
  emit_.leaveTo(done);
  emit_.resume(std::move(isNull));
  emit_.leaveTo(done);
  emit_.enter(done);
}

}  // namespace jkiln::jit
