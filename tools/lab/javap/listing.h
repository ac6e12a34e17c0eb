#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

#include "classfile/class_file.h"
#include "runtime/model/class.h"

// A class file in the form of `javap -v -p`.
namespace jkiln::lab::javap {

// From the class's declaration on.
std::string listClass(const classfile::ClassFile& file);
std::string listMethod(const classfile::ClassFile& file, const classfile::MethodInfo& method);
// One that is whole, with no line's end.
std::string listInstructionAt(const classfile::ClassFile& file, const classfile::Code& code, uint32_t bci);

// Indented lines about one class.
class Listing {
 public:
  explicit Listing(const classfile::ClassFile& classFile) : file(classFile), pool(classFile.pool) {}

  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    addLine(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  // Comments line up.
  void commented(std::string_view text, std::string_view comment) { line("{:<39} // {}", text, comment); }

  template <typename Body>
  void indented(Body body) {
    ++depth_;
    body();
    --depth_;
  }

  template <typename Body>
  void section(std::string_view heading, Body body) {
    line("{}", heading);
    indented(body);
  }

  // In standard UTF-8.
  std::string text() const;

  const classfile::ClassFile& file;
  const classfile::ConstantPool& pool;

 private:
  void addLine(std::string_view text);

  std::string text_;
  size_t depth_ = 0;
};

// constants.cpp
std::string escaped(std::string_view text);
std::string constantText(const classfile::ConstantPool& pool, uint32_t index);
// With its kind before it, and without the name of the class itself.
std::string operandText(const Listing& out, uint32_t index);
void listConstantPool(Listing& out);

// declarations.cpp
enum class Owner : uint8_t { Class, Field, Method };
std::string flagsText(uint16_t flags, Owner owner);
// Each followed by a space.
std::string modifiersText(uint16_t flags, Owner owner);
std::string typeText(std::string_view descriptor, std::string_view signature);
std::string declarationOf(const classfile::ClassFile& file);
std::string declarationOf(const classfile::ClassFile& file, const classfile::MethodInfo& method);

// code.cpp
void listCode(Listing& out, const classfile::MethodInfo& method);
void listStackMapTable(Listing& out, classfile::ByteReader reader);

// annotations.cpp. False if the attribute holds none.
bool listAnnotations(Listing& out, const classfile::Attribute& attribute);

// attributes.cpp. `method` is the one that has them, if any.
void listAttributes(Listing& out, const classfile::Attributes& attributes,
                    const classfile::MethodInfo* method = nullptr);

}  // namespace jkiln::lab::javap
