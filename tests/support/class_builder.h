#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/class_file.h"

namespace jkiln::test {

using ByteVector = std::vector<uint8_t>;

// Assembles a class file, and checks nothing, so that tests can make bad ones too.
//
// Code is a list of statements, separated by commas:
//   iload 1, ifeq done, ldc 7, ldc text, ldc2_w 7, newarray I, new p/C, multianewarray [[I 2,
//   getfield p/C count I, invokestatic p/C run ()V, tableswitch LOW DEFAULT CASE..., done:
//   lookupswitch DEFAULT KEY CASE...
//   .limits STACK LOCALS           both are 8 otherwise
//   .catch FROM TO HANDLER [CLASS]
//   .frame LOCALS... / STACK...    each one of top, I, F, J, D, null, this (uninitialized), @LABEL or a class
//   .line NUMBER
//   .bytes BYTE...
class ClassBuilder {
 public:
  explicit ClassBuilder(std::string_view name, uint16_t version = classfile::kJava17,
                        std::string_view superName = "java/lang/Object",
                        uint16_t flags = classfile::kAccPublic);

  ClassBuilder& field(uint16_t flags, std::string_view name, std::string_view descriptor);
  // With empty code there is no Code attribute.
  ClassBuilder& method(uint16_t flags, std::string_view name, std::string_view descriptor,
                       std::string_view code);
  ClassBuilder& attribute(std::string_view name, const ByteVector& content);

  ByteVector bytes() const;

 private:
  class Assembler;

  // Rows that follow a two-byte count.
  struct Section {
    uint16_t count = 0;
    ByteVector rows;

    ByteVector& addRow();
    void appendTo(ByteVector& out) const;
  };

  uint16_t constant(classfile::Tag tag, const ByteVector& content);
  uint16_t utf8(std::string_view text);
  uint16_t named(classfile::Tag tag, std::string_view text);
  uint16_t pair(classfile::Tag tag, uint16_t first, uint16_t second);
  void addAttribute(Section& section, std::string_view name, const ByteVector& content);

  uint16_t version_;
  ByteVector header_;
  Section pool_ = {.count = 1};
  std::map<ByteVector, uint16_t> poolIndices_;
  Section fields_;
  Section methods_;
  Section attributes_;
};

}  // namespace jkiln::test
