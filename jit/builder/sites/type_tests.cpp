#include "jit/builder/sites/type_tests.h"

#include "jit/builder/sites/counting.h"
#include "jit/builder/sites/objects.h"
#include "jit/ir/folding.h"

namespace jkiln::jit {

namespace {

// A cast's class is guessed only from a profile so long: the guess saves little, and a wrong one a
// compilation.
constexpr uint64_t kMatureCastCount = 500;

double shareOfNonNull(const SeenTypes& seen) {
  return 1 - (static_cast<double>(seen.nullCount) + 1) / (static_cast<double>(seen.total) + 4);
}

}  // namespace

// Where the object is not null. An exact class settles this test, and may settle later ones and calls.
void TypeTests::guessType(Node* object, const SeenTypes& seen, const Node* target) {
  if (site_.counts() || !seen.hasOneClass() || seen.total < kMatureCastCount) return;
  const RefType type = emit_.known(object)->refType;
  const RefType guess{.klass = seen.rows[0].klass, .isExact = true, .isNonNull = true};
  if (type.isExact || !implies(facts_, guess, type) || !target->is(Op::ClassConstant)) return;
  if (implies(facts_, type, {.klass = target->classId()}) || facts_.about(target->classId()).isLeaf) return;
  if (site_.mayGuess(DeoptReason::ClassGuess))
    site_.guard(emit_.hasClass(object, guess.klass), DeoptReason::ClassGuess);
}

// For a test of the object's type. Goes on where it is not null, and returns the other path.
Emitter::Path TypeTests::forkOnNull(Node* object, const SeenTypes& seen) {
  if (!site_.counts() && seen.total != 0 && seen.nullCount == 0 && site_.mayGuess(DeoptReason::NullCheck))
    site_.nullChecked(object);
  Emitter::Path isNull = emit_.fork(emit_.isNonNull(object), shareOfNonNull(seen));
  if (!site_.counts()) return isNull;
  Emitter::Path isObject = emit_.suspend();
  emit_.resume(std::move(isNull));
  Counting(site_).countNull(seen);
  isNull = emit_.suspend();
  emit_.resume(std::move(isObject));
  Counting(site_).countType(object, seen);
  return isNull;
}

void TypeTests::checkCast(Node* object) {
  const ClassId klass = facts_.classAt(site_.method(), site_.instruction().index);
  const bool isResolved = klass != ClassId::None;
  if (object->isNull() || (isResolved && implies(facts_, object->refType, {.klass = klass}))) return;

  const SeenTypes seen = site_.seenTypes();
  Emitter::Path isNull = forkOnNull(object, seen);
  Node* target = isResolved ? graph_.classConstant(klass) : Objects(site_).resolveClassOperand();
  guessType(object, seen, target);
  site_.check(emit_.isSubtype(emit_.classOf(object), target), DeoptReason::CastCheck,
              {RuntimeCall::ThrowClassCast, {object, target}});

  Emitter::Join done;
  emit_.leaveTo(done);
  emit_.resume(std::move(isNull));
  emit_.leaveTo(done);
  emit_.enter(done);
  emit_.refine(object, {.klass = klass, .isExact = isResolved && facts_.about(klass).isLeaf});
}

Node* TypeTests::testInstance(Node* object, Emitter::Path& isNull) {
  const ClassId klass = facts_.classAt(site_.method(), site_.instruction().index);
  const SeenTypes seen = site_.seenTypes();
  isNull = forkOnNull(object, seen);
  Node* target = klass != ClassId::None ? graph_.classConstant(klass) : Objects(site_).resolveClassOperand();
  if (klass != ClassId::None && !facts_.about(klass).isPrimary) guessType(object, seen, target);
  return emit_.toInt(emit_.isSubtype(emit_.classOf(object), target));
}

// JVMS 6.5, aastore. Most arrays are of just their declared class, which makes the test a constant or cheap.
void TypeTests::checkArrayStore(Node* array, Node* value) {
  if (value->isNull()) return;
  const Node* source = value->unrefined();
  if (source->is(Op::Load) && isElement(source->access.alias) &&
      source->input(0)->unrefined() == array->unrefined()) {
    return;
  }
  if (!array->refType.isExact && site_.mayGuess(DeoptReason::ClassGuess)) {
    ClassId guess = array->refType.klass;
    if (guess == ClassId::None || !facts_.about(guess).isArray()) {
      guess = facts_.classNamed(ClassId::None, "[Ljava/lang/Object;");
    }
    if (guess != ClassId::None) site_.guard(emit_.hasClass(array, guess), DeoptReason::ClassGuess);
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
  site_.check(emit_.isSubtype(emit_.classOf(value), component), DeoptReason::ArrayStore,
              {RuntimeCall::ThrowArrayStore, {value}});
  Emitter::Join done;
  emit_.leaveTo(done);
  emit_.resume(std::move(isNull));
  emit_.leaveTo(done);
  emit_.enter(done);
}

}  // namespace jkiln::jit
