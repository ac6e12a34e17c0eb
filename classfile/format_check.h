#pragma once

#include <optional>
#include <string>

#include "classfile/class_file.h"

namespace jkiln::classfile {

// Format checking (JVMS 4.8) of a parsed file. Returns the message of the ClassFormatError, if there is one.
std::optional<std::string> findFormatError(const ClassFile& file);

}  // namespace jkiln::classfile
