#include "jit/ir/folding.h"

namespace jkiln::jit {
namespace {

bool isInterfaceOrArrayOfOne(Facts& facts, ClassId klass) {
  while (facts.about(klass).isArray()) {
    klass = facts.componentOf(klass);
  }
  return facts.about(klass).isInterface();
}

RefType trustedType(Facts& facts, ClassId klass) {
  if (klass == ClassId::None) return {};
  if (!isInterfaceOrArrayOfOne(facts, klass)) return {.klass = klass, .isExact = facts.about(klass).isLeaf};
  if (!facts.about(klass).isArray()) return {};
  return {.klass = facts.classNamed(ClassId::None, "[Ljava/lang/Object;")};
}

ClassId commonSupertype(Facts& facts, ClassId first, ClassId second) {
  if (first == ClassId::None || second == ClassId::None) return ClassId::None;
  if (facts.isSubtype(first, second)) return second;
  if (facts.about(first).shape == Shape::ReferenceArray &&
      facts.about(second).shape == Shape::ReferenceArray) {
    const ClassId component = commonSupertype(facts, facts.componentOf(first), facts.componentOf(second));
    return component != ClassId::None ? facts.arrayOf(component) : ClassId::None;
  }
  while (first != ClassId::None && !facts.isSubtype(second, first)) {
    first = facts.superclassOf(first);
  }
  return first;
}

}  // namespace

RefType eitherOf(Facts& facts, RefType first, RefType second) {
  return {.klass = commonSupertype(facts, first.klass, second.klass),
          .isExact = first.isExact && second.isExact && first.klass == second.klass,
          .isNonNull = first.isNonNull && second.isNonNull};
}

RefType eitherOf(Facts& facts, std::span<Node* const> values) {
  std::optional<RefType> all;
  bool hasNull = false;
  for (const Node* value : values) {
    if (value->isNull()) {
      hasNull = true;
    } else {
      all = all ? eitherOf(facts, *all, value->refType) : value->refType;
    }
  }
  RefType result = all.value_or(RefType());
  result.isNonNull = result.isNonNull && !hasNull;
  return result;
}

RefType bothOf(Facts& facts, RefType first, RefType second) {
  const auto secondSaysMore = [&] {
    if (first.isExact || second.klass == ClassId::None) return false;
    if (second.isExact || first.klass == ClassId::None) return true;
    // Of two that are unrelated, one is an interface, and the newer is the one about to be used.
    return !facts.isSubtype(first.klass, second.klass);
  };
  RefType result = secondSaysMore() ? second : first;
  result.isNonNull = first.isNonNull || second.isNonNull;
  return result;
}

bool implies(Facts& facts, RefType first, RefType second) {
  if (second.isNonNull && !first.isNonNull) return false;
  if (second.klass == ClassId::None) return true;
  if (second.isExact) return first.isExact && first.klass == second.klass;
  return first.klass != ClassId::None && facts.isSubtype(first.klass, second.klass);
}

RefType declaredType(Facts& facts, ClassId from, std::string_view descriptor) {
  if (descriptor.starts_with('L'))
    return trustedType(facts, facts.classNamed(from, classfile::classNameOf(descriptor)));
  if (!descriptor.starts_with('[')) return {};
  const std::string_view component = descriptor.substr(1);
  if (classfile::typeOf(component) != JavaType::Reference) {
    return {.klass = facts.primitiveArrayOf(classfile::typeOf(component)), .isExact = true};
  }
  const ClassId element = declaredType(facts, from, component).klass;
  const ClassId array = element != ClassId::None ? facts.arrayOf(element) : ClassId::None;
  return trustedType(facts,
                     array != ClassId::None ? array : facts.classNamed(ClassId::None, "[Ljava/lang/Object;"));
}

RefType elementType(Facts& facts, RefType array) {
  if (array.klass == ClassId::None || facts.about(array.klass).shape != Shape::ReferenceArray) return {};
  // Every store into an array is checked, so here an interface can be trusted.
  const ClassId component = facts.componentOf(array.klass);
  return {.klass = component, .isExact = facts.about(component).isLeaf};
}

}  // namespace jkiln::jit
