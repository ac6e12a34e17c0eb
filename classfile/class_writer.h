#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "classfile/class_file.h"
#include "classfile/constant_pool.h"
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"

namespace jkiln::classfile {

// A member of a class, by name.
struct MemberSymbol {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;
  bool isOfInterface = false;
};

class CodeWriter;

// Writes the file of a small class that extends Object, or adds to a class that exists. What it writes has no
// stack maps, so code with a branch cannot be verified.
class ClassWriter {
 public:
  ClassWriter(uint16_t majorVersion, uint16_t flags, std::string name);
  // The file must outlive the writer.
  explicit ClassWriter(const ClassFile& original);

  const std::string& name() const { return name_; }

  void addInterface(std::string_view name);
  void addField(uint16_t flags, std::string_view name, std::string_view descriptor);
  void addMethod(uint16_t flags, std::string_view name, std::string_view descriptor, const CodeWriter& code);
  void addNativeMethod(uint16_t flags, std::string_view name, std::string_view descriptor);
  // Gives one of the original's methods other flags and another name.
  void changeMethod(const MethodInfo& method, uint16_t flags, std::string_view name);
  // Nothing if some part is larger than a class file allows.
  std::optional<std::string> finish();

 private:
  friend class CodeWriter;

  struct Section {
    uint32_t count = 0;
    std::string bytes;
  };

  // Each returns the index of an entry of the constant pool.
  uint16_t entry(Tag tag, std::string_view content);
  uint16_t utf8(std::string_view text);
  uint16_t naming(Tag tag, std::string_view text);
  uint16_t pair(Tag tag, uint16_t first, uint16_t second);
  uint16_t member(Tag tag, const MemberSymbol& symbol);

  void beginMember(Section& section, uint16_t flags, std::string_view name, std::string_view descriptor);

  const ClassFile* const original_ = nullptr;
  std::vector<size_t> methodOffsets_;  // Of the original's, in their section.
  const uint16_t majorVersion_;
  const uint16_t flags_;
  const std::string name_;
  Section pool_{.count = 1};
  Section interfaces_;
  Section fields_;
  Section methods_;
  Section attributes_;
  std::unordered_map<std::string, uint16_t> indices_;
  bool isTooLarge_ = false;
};

// The code of one method. Its branches all lead forwards.
class CodeWriter {
 public:
  // `maxStack` may be more than the code needs.
  CodeWriter(ClassWriter& owner, uint32_t maxStack) : owner_(owner), maxStack_(maxStack) {}

  void add(Op op) { bytes_ += static_cast<char>(op); }
  void load(Type type, uint32_t slot) { accessLocal(Op::ILoad, type, slot); }
  void store(Type type, uint32_t slot) { accessLocal(Op::IStore, type, slot); }
  void returnValue(Type type);

  void pushInt(int16_t value);
  void pushLong(int64_t value);
  void pushString(std::string_view text);
  void pushClass(std::string_view className);

  // new, anewarray, checkcast or instanceof.
  void useClass(Op op, std::string_view className);
  void useField(Op op, const MemberSymbol& field);
  void invoke(Op op, const MemberSymbol& method);

  // Returns the branch, for `land` to give it the place at which the code then is.
  size_t branch(Op op);
  void land(size_t branch);

 private:
  friend class ClassWriter;

  void add(Op op, uint16_t operand);
  void accessLocal(Op ofInt, Type type, uint32_t slot);

  ClassWriter& owner_;
  const uint32_t maxStack_;
  uint32_t maxLocals_ = 0;
  std::string bytes_;
};

}  // namespace jkiln::classfile
