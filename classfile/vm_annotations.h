#pragma once

#include "classfile/class_file.h"

namespace jkiln::classfile {

// Picks the VM's annotations out of a RuntimeVisibleAnnotations attribute. Damage ends the search without an
// error: it is reflection's to report.
VmAnnotations readVmAnnotations(Bytes attribute, const ConstantPool& pool);

}  // namespace jkiln::classfile
