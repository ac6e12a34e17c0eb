#pragma once

#include "classfile/class_file.h"

namespace jkiln::classfile {

// Whether two pieces of code do the same: they differ at most in where their constants lie in their pools.
bool isEquivalent(const Code& first, const ClassFile& firstFile, const Code& second,
                  const ClassFile& secondFile);

}  // namespace jkiln::classfile
