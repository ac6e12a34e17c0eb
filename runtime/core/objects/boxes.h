#pragma once

#include <optional>

#include "classfile/descriptor.h"
#include "runtime/base/throws.h"
#include "runtime/model/slot.h"

// The boxes that stand for primitives.

namespace jkiln {

class Thread;

// A new box, as java.lang.Integer is for Type::Int. A reference stands for itself, and void is null.
Throws<Ref> box(Thread& thread, classfile::Type type, Slot value);

// The box that the library's valueOf would give for a char, short, int or long, or null if it would make one.
// The class of its cache is initialized.
Ref cachedBox(classfile::Type type, Slot value);

// The primitive type that `object` boxes; Type::Void if it is null or no box.
classfile::Type boxedType(Ref object);

// A widening primitive conversion (JLS 5.1.2) or the identity. Empty if there is none.
std::optional<Slot> widenPrimitive(Slot value, classfile::Type from, classfile::Type to);

// The content of a box, widened to the primitive type `to`. Empty if `object` is null, no box, or too wide.
std::optional<Slot> unbox(Ref object, classfile::Type to);

}  // namespace jkiln
