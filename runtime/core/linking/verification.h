#pragma once

#include "runtime/base/throws.h"
#include "runtime/model/class.h"

namespace jkiln {

// JVMS 5.4.1. If an earlier run has verified the class among the same others, this only loads those, in the
// same order.
Throws<> verifyClass(Thread& thread, Class* klass);
// `file` is a later version of the class.
Throws<> verifyFile(Thread& thread, Class* klass, const classfile::ClassFile& file);

}  // namespace jkiln
