#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "classfile/class_file.h"
#include "classfile/debug_tables.h"
#include "classfile/descriptor.h"

namespace jkiln::classfile {

// The implementation of findFormatError. Each check returns false once it has recorded an error.
class FormatChecker {
 public:
  explicit FormatChecker(const ClassFile& file)
      : file_(file),
        pool_(file.pool),
        nameRules_(file.majorVersion < kJava5 ? NameRules::Identifiers : NameRules::Current) {}

  bool check();
  std::string takeError() { return std::move(error_); }

 private:
  // An attribute that may appear only once, from the version that introduced it.
  struct SingleAttribute {
    std::string_view name;
    uint16_t sinceVersion;
  };

  // In format_check_pool.cpp.
  bool checkConstantPool();
  bool checkEntryStructure(uint32_t index);
  bool checkEntryContent(uint32_t index);
  bool checkMethodHandleStructure(uint32_t index);
  bool checkMethodHandleName(uint32_t index);
  bool checkNameAndType(uint32_t index);
  bool checkDescriptorKind(std::string_view role, uint32_t index, bool isMethod);
  bool checkIndex(uint32_t index, Tag expected);
  bool checkTagVersion(Tag tag, uint16_t sinceVersion);

  // In format_check.cpp.
  bool checkSupertypes();
  bool checkClassFlags(uint16_t flags);
  bool checkField(const FieldInfo& field);
  bool checkMethod(const MethodInfo& method);
  bool checkFieldName(std::string_view name);
  bool checkFieldDescriptor(std::string_view name, std::string_view descriptor);
  bool checkMethodName(std::string_view name);
  bool checkMethodDescriptor(std::string_view name, std::string_view descriptor);
  template <typename Member>
  bool checkDistinct(std::string_view role, std::span<const Member> members);
  bool failSignature(std::string_view role, std::string_view name, std::string_view descriptor);

  // In format_check_attributes.cpp.
  bool checkCommonAttributes(const Attributes& attributes, std::initializer_list<SingleAttribute> singles);
  bool checkSingle(const Attributes& attributes, SingleAttribute single);
  bool checkFieldAttributes(const FieldInfo& field);
  bool checkConstantValue(const FieldInfo& field, Bytes attribute);
  bool checkMethodAttributes(const MethodInfo& method);
  bool checkCode(const Code& code);
  bool checkLineNumbers(const Code& code, const Attribute& attribute);
  bool checkLocalVariables(const Code& code);
  bool checkLocalVariable(const Code& code, const LocalVariable& variable, std::string_view table);
  bool checkClassAttributes();
  bool checkClassAttribute(const Attribute& attribute);
  bool checkInnerClasses(const Attribute& attribute);
  bool checkEnclosingMethod(const Attribute& attribute);
  bool checkBootstrapMethods();
  bool checkRecordComponents();
  bool checkClassList(const Attribute& attribute);
  bool checkSingleIndex(const Attribute& attribute, Tag expected);
  bool checkTableLength(const Attribute& attribute, size_t rowBytes);
  bool failLength(const Attribute& attribute);

  bool since(uint16_t version) const { return file_.majorVersion >= version; }

  template <typename... Arguments>
  bool fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return failWith(fmt::format(format, std::forward<Arguments>(arguments)...) + " in class file " +
                    std::string(file_.name));
  }

  bool failWith(std::string message) {
    error_ = std::move(message);
    return false;
  }

  const ClassFile& file_;
  const ConstantPool& pool_;
  NameRules nameRules_;
  std::string error_;
};

}  // namespace jkiln::classfile
