#pragma once

#include <cstdint>

#include "classfile/attributes.h"

namespace jkiln::classfile {

// A row of a LineNumberTable (JVMS 4.7.12).
struct LineNumber {
  uint16_t startBci;
  uint16_t line;

  static LineNumber decode(const uint8_t* row) { return {.startBci = loadU2(row), .line = loadU2(row + 2)}; }
};
using LineNumbers = Table<LineNumber, 4, LineNumber::decode>;

// A row of a LocalVariableTable or LocalVariableTypeTable (JVMS 4.7.13 and 4.7.14).
struct LocalVariable {
  uint16_t startBci;
  uint16_t length;
  uint16_t nameIndex;
  uint16_t descriptorIndex;
  uint16_t slot;

  uint32_t endBci() const { return uint32_t{startBci} + length; }

  static LocalVariable decode(const uint8_t* row) {
    return {.startBci = loadU2(row),
            .length = loadU2(row + 2),
            .nameIndex = loadU2(row + 4),
            .descriptorIndex = loadU2(row + 6),
            .slot = loadU2(row + 8)};
  }
};
using LocalVariables = Table<LocalVariable, 10, LocalVariable::decode>;

}  // namespace jkiln::classfile
