#pragma once

#include <span>

#include "runtime/model/class_space.h"

namespace jkiln {

struct Supertypes {
  Class* super = nullptr;
  std::span<Class* const> interfaces;  // They last as long as the class.
};

struct AssembledClass {
  Class* klass;
  RuntimePool* pool;
  const Method* overriddenFinal;  // If there is one, the class must be refused.
};

// Builds a Class with its members, layout and tables, but no mirror, and does not enlist it in its space. It
// touches neither the heap nor any other class, and makes no check of access. A hidden class is given a name,
// which need not be its file's.
AssembledClass assembleClass(ClassSpace& space, MetadataArena& arena, const classfile::ClassFile& file,
                             Supertypes supertypes, std::string_view hiddenName = {});

}  // namespace jkiln
