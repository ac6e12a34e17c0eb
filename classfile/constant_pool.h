#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "classfile/bytes.h"

namespace jkiln::classfile {

// JVMS 4.4. Invalid is entry 0, the entry after a long or double, and any index out of range.
enum class Tag : uint8_t {
  Invalid = 0,
  Utf8 = 1,
  Integer = 3,
  Float = 4,
  Long = 5,
  Double = 6,
  Class = 7,
  String = 8,
  Fieldref = 9,
  Methodref = 10,
  InterfaceMethodref = 11,
  NameAndType = 12,
  MethodHandle = 15,
  MethodType = 16,
  Dynamic = 17,
  InvokeDynamic = 18,
  Module = 19,
  Package = 20,
};

// JVMS 5.4.3.5.
enum class ReferenceKind : uint8_t {
  None = 0,
  GetField = 1,
  GetStatic = 2,
  PutField = 3,
  PutStatic = 4,
  InvokeVirtual = 5,
  InvokeStatic = 6,
  InvokeSpecial = 7,
  NewInvokeSpecial = 8,
  InvokeInterface = 9,
};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

// A Fieldref, Methodref or InterfaceMethodref.
struct MemberRef {
  uint16_t classIndex = 0;
  std::string_view className;
  std::string_view name;
  std::string_view descriptor;
};

struct MethodHandleRef {
  ReferenceKind kind = ReferenceKind::None;
  uint16_t memberIndex = 0;
};

// A Dynamic or InvokeDynamic entry.
struct DynamicRef {
  uint16_t bootstrapIndex = 0;  // Into ClassFile::bootstrapMethods.
  std::string_view name;
  std::string_view descriptor;
};

// An index over the pool's bytes, which stay where they are. Text is modified UTF-8 and has no terminator.
// Asked about an entry of another kind, or out of range, every accessor returns an empty or zero value.
class ConstantPool {
 public:
  ConstantPool() = default;
  // `offsets` locates each entry's content, the byte after its tag, from `base`.
  ConstantPool(const uint8_t* base, std::span<const Tag> tags, const uint32_t* offsets)
      : base_(base), tags_(tags), offsets_(offsets) {}

  // The file's constant_pool_count: valid indices are 1 to size() - 1.
  uint32_t size() const { return static_cast<uint32_t>(tags_.size()); }
  Tag tag(uint32_t index) const { return index < tags_.size() ? tags_[index] : Tag::Invalid; }
  bool is(uint32_t index, Tag expected) const { return tag(index) == expected; }
  bool isMemberRef(uint32_t index) const {
    return tag(index) >= Tag::Fieldref && tag(index) <= Tag::InterfaceMethodref;
  }
  bool isDynamicRef(uint32_t index) const { return is(index, Tag::Dynamic) || is(index, Tag::InvokeDynamic); }

  std::string_view utf8(uint32_t index) const {
    if (!is(index, Tag::Utf8)) return {};
    return asText({content(index) + 2, firstIndex(index)});
  }
  std::string_view className(uint32_t index) const { return indirectUtf8(index, Tag::Class); }
  std::string_view string(uint32_t index) const { return indirectUtf8(index, Tag::String); }
  std::string_view methodType(uint32_t index) const { return indirectUtf8(index, Tag::MethodType); }

  int32_t intValue(uint32_t index) const { return number<int32_t>(index, Tag::Integer); }
  int64_t longValue(uint32_t index) const { return number<int64_t>(index, Tag::Long); }
  float floatValue(uint32_t index) const { return std::bit_cast<float>(number<int32_t>(index, Tag::Float)); }
  double doubleValue(uint32_t index) const {
    return std::bit_cast<double>(number<int64_t>(index, Tag::Double));
  }

  NameAndType nameAndType(uint32_t index) const {
    if (!is(index, Tag::NameAndType)) return {};
    return {.name = utf8(firstIndex(index)), .descriptor = utf8(secondIndex(index))};
  }

  MemberRef memberRef(uint32_t index) const {
    if (!isMemberRef(index)) return {};
    const auto [name, descriptor] = nameAndType(secondIndex(index));
    const uint16_t classIndex = firstIndex(index);
    return {
        .classIndex = classIndex, .className = className(classIndex), .name = name, .descriptor = descriptor};
  }

  MethodHandleRef methodHandle(uint32_t index) const {
    if (!is(index, Tag::MethodHandle)) return {};
    return {.kind = static_cast<ReferenceKind>(*content(index)), .memberIndex = loadU2(content(index) + 1)};
  }

  DynamicRef dynamicRef(uint32_t index) const {
    if (!isDynamicRef(index)) return {};
    const auto [name, descriptor] = nameAndType(secondIndex(index));
    return {.bootstrapIndex = firstIndex(index), .name = name, .descriptor = descriptor};
  }

  // The descriptor of a member reference, a dynamic constant or a call site.
  std::string_view descriptorOf(uint32_t index) const {
    if (!isMemberRef(index) && !isDynamicRef(index)) return {};
    return nameAndType(secondIndex(index)).descriptor;
  }

  // The two raw indices that an entry holds. The caller has checked that its tag gives it them.
  uint16_t firstIndex(uint32_t index) const { return loadU2(content(index)); }
  uint16_t secondIndex(uint32_t index) const { return loadU2(content(index) + 2); }

 private:
  const uint8_t* content(uint32_t index) const { return base_ + offsets_[index]; }

  std::string_view indirectUtf8(uint32_t index, Tag expected) const {
    return is(index, expected) ? utf8(firstIndex(index)) : std::string_view();
  }

  template <typename T>
  T number(uint32_t index, Tag expected) const {
    return is(index, expected) ? loadBigEndian<T>(content(index)) : 0;
  }

  const uint8_t* base_ = nullptr;
  std::span<const Tag> tags_;
  const uint32_t* offsets_ = nullptr;
};

}  // namespace jkiln::classfile
