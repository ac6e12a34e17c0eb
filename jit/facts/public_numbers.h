#pragma once

#include <cstdint>

#include "classfile/class_file.h"
#include "classfile/descriptor.h"

// Which of the numbers that a run has computed may be written to the store. Any other may be a key, or part
// of a password. docs/code-store.md states the rule for users. The bits are as in Constant.
namespace jkiln::jit {

bool isFlagOrSmallSize(classfile::Type type, int64_t bits);

// In the constant pool, or as an operand in the static initializer.
bool standsIn(const classfile::ClassFile& file, classfile::Type type, int64_t bits);

}  // namespace jkiln::jit
