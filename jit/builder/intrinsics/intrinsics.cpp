#include "jit/builder/intrinsics/intrinsics.h"

namespace jkiln::jit {
namespace {

const Intrinsic* find(const MethodFacts& method) {
  if (!method.isPrivileged || method.isAltered) return nullptr;
  for (const std::span<const Intrinsic> part :
       {objectIntrinsics(), arrayIntrinsics(), numberIntrinsics(), bulkIntrinsics(), cryptoIntrinsics(),
        vectorIntrinsics(), foreignIntrinsics()}) {
    for (const Intrinsic& row : part) {
      if (row.name == method.name && row.holder == method.holderName &&
          method.descriptor.starts_with(row.descriptor)) {
        return &row;
      }
    }
  }
  return findUnsafeIntrinsic(method);
}

}  // namespace

Node* IntrinsicCall::require(Node* condition) const {
  if (mayGuess()) return site.guard(condition, DeoptReason::IntrinsicGuess);
  constexpr double kUsually = 0.95;
  Emitter::Path rare = emit.fork(condition, kUsually);
  Emitter::Path usual = emit.suspend();
  emit.resume(std::move(rare));
  emit.leaveTo(rareCases);
  emit.resume(std::move(usual));
  return nullptr;
}

Node* IntrinsicCall::isBrief(Node* count, int64_t bytesEach) const {
  constexpr int64_t kMostBytes = int64_t{64} << 20;
  return emit.compare(Condition::BelowOrEqual, count, graph.constant(count->type, kMostBytes / bytesEach));
}

Node* IntrinsicCall::requireNonNull(Node* object) const {
  return emit.refine(object, {.isNonNull = true}, require(emit.isNonNull(object)));
}

void IntrinsicCall::requireRange(Node* array, Node* start, Node* count) const {
  Node* length = emit.lengthOf(array);
  require(Condition::BelowOrEqual, start, length);
  require(Condition::BelowOrEqual, count, emit.binary(Op::Sub, length, start));
}

Node* IntrinsicCall::loadNamed(Node* object, std::string_view holder, std::string_view name,
                               std::string_view descriptor) const {
  const ClassId klass = facts.classNamed(ClassId::None, holder);
  const FieldId field = klass != ClassId::None ? facts.fieldNamed(klass, name, descriptor) : FieldId::None;
  return field != FieldId::None ? objects().loadField(field, object) : nullptr;
}

bool isIntrinsic(const MethodFacts& method) { return find(method) != nullptr; }

Expansion expandIntrinsic(Site& site, Invocation& invocation, MethodId target, Arguments arguments) {
  const Intrinsic* row = find(site.facts().about(target));
  if (row == nullptr || !site.facts().assumeUnchanged(target)) return std::nullopt;
  Emitter& emit = site.emit();
  Emitter::Join rareCases;
  const Expansion result =
      row->expand({site, invocation, emit, site.graph(), site.facts(), target, arguments, rareCases});
  if (rareCases.arrivals.empty()) return result;

  Emitter::Join done;
  if (result) {
    emit.leaveTo(done, {*result});
  } else {
    emit.leaveTo(rareCases);
  }
  emit.enter(rareCases);
  emit.leaveTo(done, {invocation.callOutOfLine(target, arguments)});
  return emit.enter(done, typeOf(classfile::returnType(site.facts().about(target).descriptor)));
}

}  // namespace jkiln::jit
