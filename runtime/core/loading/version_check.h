#pragma once

#include <optional>

#include "classfile/class_file.h"
#include "runtime/core/loading/redefining.h"

namespace jkiln {

// What keeps `next` from being another version of the class that `first` defined.
std::optional<RedefinitionError> findIllegalChange(const classfile::ClassFile& first,
                                                   const classfile::ClassFile& next);

}  // namespace jkiln
