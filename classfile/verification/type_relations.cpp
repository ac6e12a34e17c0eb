#include "classfile/verification/type_relations.h"

#include <algorithm>
#include <optional>

namespace jkiln::classfile {
namespace {

using Kind = VerificationType::Kind;

std::optional<uint16_t> declaredFlags(const ClassFile& file, const MemberRef& reference,
                                      TypeRelations::Member member) {
  if (member == TypeRelations::Member::Field) {
    if (const FieldInfo* field = file.findField(reference.name, reference.descriptor)) return field->flags;
  } else if (const MethodInfo* method = file.findMethod(reference.name, reference.descriptor)) {
    return method->flags;
  }
  return std::nullopt;
}

}  // namespace

bool TypeRelations::isAssignable(VerificationType from, VerificationType to) {
  if (from == to || to.is(Kind::Top)) return true;
  if (!to.is(Kind::Object)) return false;
  if (!from.is(Kind::Object)) return from.is(Kind::Null);
  // A primitive array accepts only its own type. Otherwise strip the dimensions that both have.
  if (to.referenceDimensions() != to.dimensions() || from.referenceDimensions() < to.dimensions())
    return false;
  return isAssignableToClass(from.withDimensions(from.dimensions() - to.dimensions()), to.className());
}

bool TypeRelations::isAssignableToClass(VerificationType from, std::string_view name) {
  if (name == kObjectName || from.isClass(name)) return true;
  if (from.isArray()) return name == "java/lang/Cloneable" || name == "java/io/Serializable";
  const LoadedClass target = load(name);
  if (target.file == nullptr) return false;
  return target.file->isInterface() || isSubclass(load(from.className()), target);
}

VerificationType TypeRelations::merge(VerificationType a, VerificationType b) {
  if (a == b || (a.is(Kind::Object) && b.is(Kind::Null))) return a;
  if (a.is(Kind::Null) && b.is(Kind::Object)) return b;
  if (!a.is(Kind::Object) || !b.is(Kind::Object)) return Kind::Top;

  const uint32_t dimensions = std::min(a.referenceDimensions(), b.referenceDimensions());
  const bool bothEndInClasses = a.dimensions() == dimensions && b.dimensions() == dimensions;
  const std::string_view element =
      bothEndInClasses ? commonSuperclass(a.className(), b.className()) : kObjectName;
  return VerificationType::ofClass(element).withDimensions(dimensions);
}

// An interface absorbs the other class, as it would in an assignment, without that class being loaded.
std::string_view TypeRelations::commonSuperclass(std::string_view a, std::string_view b) {
  if (a == kObjectName || b == kObjectName) return kObjectName;
  const LoadedClass first = load(a);
  if (first.file == nullptr || first.file->isInterface()) return a;
  const LoadedClass second = load(b);
  if (second.file == nullptr || second.file->isInterface()) return b;

  // Each walk goes on from the other's start when it ends, so both come to the common class together.
  LoadedClass left = first;
  LoadedClass right = second;
  while (left.handle != right.handle) {
    left = left.file != nullptr ? superclassOf(left) : second;
    right = right.file != nullptr ? superclassOf(right) : first;
  }
  if (left.file == nullptr) return kObjectName;
  loaded_.try_emplace(left.file->name, left);  // The current loader might not find it by name.
  return left.file->name;
}

TypeRelations::LoadedClass TypeRelations::superclassOf(LoadedClass subclass) {
  budget_.spend(1);
  return hierarchy_.superclassOf(subclass);
}

bool TypeRelations::needsProtectedCheck(const MemberRef& reference, Member member) {
  LoadedClass ancestor = superclassOf(hierarchy_.current());
  while (ancestor.file != nullptr && ancestor.file->name != reference.className) {
    ancestor = superclassOf(ancestor);
  }
  for (; ancestor.file != nullptr; ancestor = superclassOf(ancestor)) {
    if (const std::optional<uint16_t> flags = declaredFlags(*ancestor.file, reference, member)) {
      return (*flags & kAccProtected) != 0 && !hierarchy_.isInCurrentPackage(ancestor);
    }
  }
  return false;
}

// Were Object assignable to an interface here, an interface could clone any object.
bool TypeRelations::passesProtectedCheck(VerificationType receiver) {
  return !receiver.isClass(kObjectName) && isAssignable(receiver, VerificationType::ofClass(file_.name));
}

bool TypeRelations::isSubclass(LoadedClass subclass, LoadedClass superclass) {
  for (; subclass.file != nullptr; subclass = superclassOf(subclass)) {
    if (subclass.handle == superclass.handle) return true;
  }
  return false;
}

TypeRelations::LoadedClass TypeRelations::load(std::string_view name) {
  if (name == file_.name) return hierarchy_.current();
  if (hasFailed()) return {};
  const auto [found, added] = loaded_.try_emplace(name);
  if (added) found->second = hierarchy_.load(name);
  if (found->second.file == nullptr) unloadableClass_ = name;
  return found->second;
}

}  // namespace jkiln::classfile
