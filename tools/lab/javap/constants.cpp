#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "classfile/modified_utf8.h"
#include "runtime/base/text.h"
#include "tools/lab/javap/listing.h"

namespace jkiln::lab::javap {
namespace {

using namespace classfile;

struct TagNames {
  Tag tag;
  std::string_view inPool;
  std::string_view asOperand;
};

constexpr TagNames kTagNames[] = {
    {Tag::Utf8, "Utf8", "Utf8"},
    {Tag::Integer, "Integer", "int"},
    {Tag::Float, "Float", "float"},
    {Tag::Long, "Long", "long"},
    {Tag::Double, "Double", "double"},
    {Tag::Class, "Class", "class"},
    {Tag::String, "String", "String"},
    {Tag::Fieldref, "Fieldref", "Field"},
    {Tag::Methodref, "Methodref", "Method"},
    {Tag::InterfaceMethodref, "InterfaceMethodref", "InterfaceMethod"},
    {Tag::NameAndType, "NameAndType", "NameAndType"},
    {Tag::MethodHandle, "MethodHandle", "MethodHandle"},
    {Tag::MethodType, "MethodType", "MethodType"},
    {Tag::Dynamic, "Dynamic", "Dynamic"},
    {Tag::InvokeDynamic, "InvokeDynamic", "InvokeDynamic"},
};

TagNames namesOf(Tag tag) {
  const auto* found = std::ranges::find(kTagNames, tag, &TagNames::tag);
  return found != std::end(kTagNames) ? *found : TagNames{tag, "Invalid", "invalid"};
}

// As Double.toString.
template <typename T>
std::string floatingText(T value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const bool isPlain = value == 0 || (std::abs(value) >= T(1e-3) && std::abs(value) < T(1e7));
  std::array<char, 64> buffer{};
  std::to_chars(buffer.begin(), buffer.end(), value,
                isPlain ? std::chars_format::fixed : std::chars_format::scientific);
  std::string text = buffer.data();
  if (isPlain) return text.contains('.') ? text : text + ".0";
  if (!text.contains('.')) text = fmt::format("{:.1e}", value);
  const auto [digits, exponent] = splitOnce(text, 'e');
  return fmt::format("{}E{}", digits, std::stoi(std::string(exponent)));
}

// What is not made of Java's identifiers is quoted.
std::string nameText(std::string_view name) {
  bool isAtStart = true;
  for (const unsigned char letter : name) {
    const bool canStart = std::isalpha(letter) != 0 || letter == '_' || letter == '$' || letter >= 0x80;
    if (!canStart && (isAtStart || (std::isdigit(letter) == 0 && letter != '/'))) {
      return fmt::format("\"{}\"", escaped(name));
    }
    isAtStart = letter == '/';
  }
  return std::string(name);
}

std::string memberText(std::string_view name, std::string_view descriptor) {
  return fmt::format("{}:{}", nameText(name), descriptor);
}

std::string handleText(const ConstantPool& pool, MethodHandleRef handle) {
  constexpr std::array<std::string_view, 10> kKinds = {
      "none",          "getField",     "getStatic",     "putField",         "putStatic",
      "invokeVirtual", "invokeStatic", "invokeSpecial", "newInvokeSpecial", "invokeInterface"};
  const size_t kind = std::to_underlying(handle.kind);
  return fmt::format("REF_{} {}", kKinds[kind < kKinds.size() ? kind : 0],
                     pool.isMemberRef(handle.memberIndex) ? constantText(pool, handle.memberIndex) : "");
}

// Empty for an entry that holds its value.
std::string indicesText(const ConstantPool& pool, uint32_t index) {
  switch (pool.tag(index)) {
    case Tag::Class:
    case Tag::String:
    case Tag::MethodType: return fmt::format("#{}", pool.firstIndex(index));
    case Tag::Fieldref:
    case Tag::Methodref:
    case Tag::InterfaceMethodref:
      return fmt::format("#{}.#{}", pool.firstIndex(index), pool.secondIndex(index));
    case Tag::NameAndType:
    case Tag::Dynamic:
    case Tag::InvokeDynamic: return fmt::format("#{}:#{}", pool.firstIndex(index), pool.secondIndex(index));
    case Tag::MethodHandle:
      return fmt::format("{}:#{}", std::to_underlying(pool.methodHandle(index).kind),
                         pool.methodHandle(index).memberIndex);
    default: return "";
  }
}

}  // namespace

std::string escaped(std::string_view text) {
  constexpr std::u16string_view kSpecial = u"\t\n\r\b\f\"'\\";
  constexpr std::string_view kLetters = "tnrbf\"'\\";
  std::string result;
  for (const char16_t unit : toUtf16(text)) {
    if (const size_t special = kSpecial.find(unit); special != std::u16string_view::npos) {
      result += {'\\', kLetters[special]};
    } else if (unit < 0x20 || (unit >= 0x7F && unit < 0xA0)) {
      result += fmt::format("\\u{:04x}", static_cast<unsigned>(unit));
    } else {
      result += toModifiedUtf8({&unit, 1});
    }
  }
  return result;
}

std::string constantText(const ConstantPool& pool, uint32_t index) {
  switch (pool.tag(index)) {
    case Tag::Utf8: return escaped(pool.utf8(index));
    case Tag::Integer: return std::to_string(pool.intValue(index));
    case Tag::Float: return floatingText(pool.floatValue(index)) + "f";
    case Tag::Long: return std::to_string(pool.longValue(index)) + "l";
    case Tag::Double: return floatingText(pool.doubleValue(index)) + "d";
    case Tag::Class: return nameText(pool.className(index));
    case Tag::String: return escaped(pool.string(index));
    case Tag::MethodType: return std::string(pool.methodType(index));
    case Tag::MethodHandle: return handleText(pool, pool.methodHandle(index));
    case Tag::NameAndType:
      return memberText(pool.nameAndType(index).name, pool.nameAndType(index).descriptor);
    case Tag::Fieldref:
    case Tag::Methodref:
    case Tag::InterfaceMethodref: {
      const MemberRef member = pool.memberRef(index);
      return nameText(member.className) + "." + memberText(member.name, member.descriptor);
    }
    case Tag::Dynamic:
    case Tag::InvokeDynamic: {
      const DynamicRef site = pool.dynamicRef(index);
      return fmt::format("#{}:{}", site.bootstrapIndex, memberText(site.name, site.descriptor));
    }
    default: return fmt::format("#{}", index);
  }
}

std::string operandText(const Listing& out, uint32_t index) {
  const MemberRef member = out.pool.memberRef(index);
  const bool isOwn = member.classIndex == out.file.thisClassIndex;
  return fmt::format("{} {}", namesOf(out.pool.tag(index)).asOperand,
                     isOwn ? memberText(member.name, member.descriptor) : constantText(out.pool, index));
}

void listConstantPool(Listing& out) {
  const ConstantPool& pool = out.pool;
  const size_t width = std::to_string(pool.size()).size() + 1;
  for (uint32_t index = 1; index < pool.size(); ++index) {
    if (pool.is(index, Tag::Invalid)) continue;
    const std::string start =
        fmt::format("{:>{}} = {:<18} ", fmt::format("#{}", index), width, namesOf(pool.tag(index)).inPool);
    if (const std::string indices = indicesText(pool, index); !indices.empty()) {
      out.commented(start + indices,
                    (pool.is(index, Tag::MethodType) ? " " : "") + constantText(pool, index));
    } else {
      out.line("{}{}", start, constantText(pool, index));
    }
  }
}

}  // namespace jkiln::lab::javap
