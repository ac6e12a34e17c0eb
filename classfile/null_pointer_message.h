#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "classfile/class_file.h"

namespace jkiln::classfile {

// The message of a NullPointerException thrown at `bci` (JEP 358), in modified UTF-8, such as
//   Cannot invoke "String.length()" because "this.name" is null
// There is none if the instruction dereferences nothing, or if the program constructed the exception itself.
// `code` is what runs: the method's own, or what inlineSubroutines made of it.
std::optional<std::string> nullPointerMessage(const MethodInfo& method, const Code& code,
                                              const ConstantPool& pool, uint32_t bci);

}  // namespace jkiln::classfile
