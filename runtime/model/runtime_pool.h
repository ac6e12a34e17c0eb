#pragma once

#include "classfile/class_file.h"

namespace jkiln {

struct Class;
struct ResolvedEntry;

// The run-time constant pool (JVMS 5.1) of one class file: its symbols, and what each has been resolved to.
struct RuntimePool {
  Class* holder;
  const classfile::ClassFile* file;
  ResolvedEntry* resolved;  // One for each symbol.

  const classfile::ConstantPool& symbols() const { return file->pool; }
};

}  // namespace jkiln
