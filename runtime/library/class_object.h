#pragma once

#include <optional>

#include "runtime/model/class.h"

// Classes and fields as java.lang.Class and reflection describe them. Nothing here can collect.

namespace jkiln {

// The row of the InnerClasses attribute of `describer` that describes `klass`.
std::optional<classfile::InnerClass> innerClassRow(const classfile::ClassFile& describer, const Class* klass);

// As Class.getModifiers. The first needs no mirror, and the second keeps its answer in the mirror.
int32_t findModifiers(const Class* klass);
int32_t classModifiers(const Class* klass);

// As Class.getSuperclass.
inline Class* superclassOf(const Class* klass) {
  return klass->isInterface() || klass->isPrimitive() ? nullptr : klass->super.get();
}

// As Class::isSubtypeOf, for primitive types too.
inline bool isAssignable(const Class* from, const Class* to) {
  return from == to || (!from->isPrimitive() && !to->isPrimitive() && from->isSubtypeOf(to));
}

// As Class.isRecord.
bool isRecord(const Class* klass);

// A final field that not even reflection may write: a static one, or one of a record or a hidden class.
bool isFinalToReflection(const Field& field);

}  // namespace jkiln
