#pragma once

#include "runtime/model/member.h"

namespace jkiln::jit {

// Whether a field is final in earnest, so that its value in a constant object or an initialized class may be
// compiled in.
bool neverChanges(const Field& field);
// Whether that holds of a final field even once it has been exposed: see Field::unexposed.
bool isBeyondReflection(const Field& field);

// Whether code that makes an object may go on using the value that it stored in the field.
bool keepsFirstValue(const Field& field);

}  // namespace jkiln::jit
