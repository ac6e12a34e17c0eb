#pragma once

#include <span>

#include "runtime/model/class.h"

// Where fields lie. A class's references are adjacent, and its other fields fill the gaps that its
// superclasses left.
namespace jkiln {

constexpr uint32_t fieldBytes(classfile::Type type) {
  using enum classfile::Type;
  if (type == Boolean || type == Byte) return 1;
  if (type == Char || type == Short) return 2;
  return type == Long || type == Double ? 8 : 4;
}

// Sets the offsets of the declared and injected instance fields, `packer`, `references` and `instanceBytes`.
void layOutInstanceFields(Class& klass, MetadataArena& arena);
// Sets the offsets of the static fields, from `start` on, `staticReferences` and `mirrorBytes`.
void layOutStaticFields(Class& klass, uint32_t start);

// The fields that the VM adds to a class of the boot loader.
std::span<const classfile::FieldInfo> injectedFieldsOf(std::string_view className);

}  // namespace jkiln
