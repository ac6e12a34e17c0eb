#pragma once

#include <span>

#include "runtime/model/member.h"

namespace jkiln {

// One for each argument, the receiver first. The narrow integers are ints.
std::span<const classfile::Type> argumentTypesOf(Method* method);

}  // namespace jkiln
