#pragma once

#include "classfile/class_writer.h"
#include "runtime/model/class.h"

namespace jkiln {

// The adaptations that LambdaMetafactory specifies between two types, neither of them void.

// "java/lang/Integer" for an int.
std::string_view wrapperNameOf(classfile::Type primitive);

// Whether a value converts with no cast: by widening, boxing or unboxing.
bool adaptsStrictly(const Class* from, const Class* to);
// The same, or with a cast.
bool adaptsLoosely(const Class* from, const Class* to);

void writeBoxing(classfile::CodeWriter& code, classfile::Type primitive);
// For the value on top of the stack, which adaptsLoosely.
void writeConversion(classfile::CodeWriter& code, const Class* from, const Class* to);

}  // namespace jkiln
