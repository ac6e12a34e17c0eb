#pragma once

#include <optional>
#include <string_view>

#include "runtime/execution/slot.h"
#include "runtime/loading/class.h"
#include "runtime/support/throws.h"

// The objects of java.lang.reflect that stand for members, and the boxes that stand for primitives.
namespace jkiln {

// A new Method, or a Constructor for an <init>. It loads the classes that the member's signature names.
Throws<Ref> newReflectedMethod(Thread& thread, Method* method);
Throws<Ref> newReflectedField(Thread& thread, Field* field);
// `executable` is a Method or a Constructor. Neither argument is null.
Method* methodOfReflected(Ref executable);
Field* fieldOfReflected(Ref field);

// An instance on which no constructor has run, after the checks and the initialization that `new` would make.
Throws<Ref> instantiate(Thread& thread, Class* klass);

// A final field that not even reflection may write: a static one, or one of a record or a hidden class.
bool isTrustedFinal(const Field& field);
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

// A new box, as java.lang.Integer is for Type::Int. A reference stands for itself, and void is null.
Throws<Ref> box(Thread& thread, classfile::Type type, Slot value);
// The primitive type that `object` boxes; Type::Void if it is null or no box.
classfile::Type boxedType(Ref object);
// A widening primitive conversion (JLS 5.1.2) or the identity. Empty if there is none.
std::optional<Slot> widenPrimitive(Slot value, classfile::Type from, classfile::Type to);
// The content of a box, widened to the primitive type `to`. Empty if `object` is null, no box, or too wide.
std::optional<Slot> unbox(Ref object, classfile::Type to);

// The value of any type that lies at `offset`. A narrow integer is extended on loading and cut on storing.
Slot loadValue(Ref object, size_t offset, classfile::Type type,
               std::memory_order order = std::memory_order_relaxed);
void storeValue(Ref object, size_t offset, classfile::Type type, Slot value,
                std::memory_order order = std::memory_order_relaxed);

}  // namespace jkiln
