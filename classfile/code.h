#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "classfile/attributes.h"
#include "classfile/bytes.h"

namespace jkiln::classfile {

// A row of the exception table. It covers [startBci, endBci).
struct Handler {
  uint32_t startBci;
  uint32_t endBci;
  uint32_t handlerBci;
  uint16_t catchType;  // A Class entry, or 0 to catch everything.

  bool covers(uint32_t bci) const { return bci >= startBci && bci < endBci; }
};

// A Code attribute (JVMS 4.7.3). A bci has 32 bits, because inlining subroutines can pass the file's limit.
struct Code {
  static constexpr int kNoLine = -1;

  Bytes bytes;  // Empty for an abstract or native method.
  std::span<const Handler> handlers;
  Attributes attributes;
  // Set only by inlineSubroutines: for each byte of `bytes`, the bci in the class file that it came from.
  const uint16_t* origins = nullptr;
  uint16_t maxStack = 0;
  uint16_t maxLocals = 0;

  uint32_t size() const { return static_cast<uint32_t>(bytes.size()); }
  uint32_t originalBci(uint32_t bci) const { return origins != nullptr && bci < size() ? origins[bci] : bci; }

  // The source line, or kNoLine.
  int lineAt(uint32_t bci) const;
  // Empty if the LocalVariableTable has no name for the slot there.
  std::string_view localName(uint32_t slot, uint32_t bci) const;
  // The attribute's raw content, in the class file's own bcis; empty if absent.
  Bytes stackMapTable() const { return attributes.content("StackMapTable"); }
};

}  // namespace jkiln::classfile
