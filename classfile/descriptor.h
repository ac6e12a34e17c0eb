#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Field and method descriptors (JVMS 4.3) and names (JVMS 4.2). On a malformed descriptor the functions that
// take one apart return something harmless; only the isValid functions judge it.
namespace jkiln::classfile {

enum class Type : uint8_t { Void, Boolean, Byte, Char, Short, Int, Float, Long, Double, Reference };

inline constexpr uint32_t kMaxArrayDimensions = 255;
inline constexpr uint32_t kMaxArgumentSlots = 255;

// From the first character of a descriptor.
constexpr Type typeOf(char first) {
  switch (first) {
    case 'Z': return Type::Boolean;
    case 'B': return Type::Byte;
    case 'C': return Type::Char;
    case 'S': return Type::Short;
    case 'I': return Type::Int;
    case 'F': return Type::Float;
    case 'J': return Type::Long;
    case 'D': return Type::Double;
    case 'L':
    case '[': return Type::Reference;
    default: return Type::Void;
  }
}

constexpr Type typeOf(std::string_view descriptor) {
  return descriptor.empty() ? Type::Void : typeOf(descriptor[0]);
}

// 'L' for a reference.
constexpr char descriptorChar(Type type) { return "VZBCSIFJDL"[static_cast<size_t>(type)]; }

constexpr uint32_t slotCount(Type type) {
  if (type == Type::Void) return 0;
  return type == Type::Long || type == Type::Double ? 2 : 1;
}

// The type that a value has on the operand stack: the narrow integers are ints.
constexpr Type stackType(Type type) {
  return type >= Type::Boolean && type <= Type::Short ? Type::Int : type;
}

// The Java keyword, or "reference".
std::string_view typeName(Type type);

// The field descriptor at the start of `text`.
constexpr std::string_view firstDescriptor(std::string_view text) {
  size_t last = 0;
  while (last < text.size() && text[last] == '[') {
    ++last;
  }
  if (last < text.size() && text[last] == 'L') {
    while (last < text.size() && text[last] != ';') {
      ++last;
    }
  }
  return text.substr(0, last + 1);
}

// The descriptor of each parameter: `for (std::string_view parameter : Parameters(descriptor))`.
class Parameters {
 public:
  struct End {};

  class Iterator {
   public:
    constexpr explicit Iterator(std::string_view rest) : rest_(rest), current_(firstDescriptor(rest)) {}
    constexpr std::string_view operator*() const { return current_; }
    constexpr void operator++() { *this = Iterator(rest_.substr(current_.size())); }
    constexpr bool operator==(End /*end*/) const { return rest_.empty() || rest_[0] == ')'; }
    constexpr std::string_view rest() const { return rest_; }

   private:
    std::string_view rest_;
    std::string_view current_;
  };

  constexpr explicit Parameters(std::string_view methodDescriptor)
      : text_(methodDescriptor.substr(methodDescriptor.empty() ? 0 : 1)) {}

  constexpr Iterator begin() const { return Iterator(text_); }
  static constexpr End end() { return {}; }

 private:
  std::string_view text_;
};

std::string_view returnDescriptor(std::string_view methodDescriptor);
inline Type returnType(std::string_view methodDescriptor) {
  return typeOf(returnDescriptor(methodDescriptor));
}
uint32_t parameterCount(std::string_view methodDescriptor);
// Without the receiver.
uint32_t argumentSlots(std::string_view methodDescriptor);

// The name by which a Class entry would give a reference type: "Lp/C;" is "p/C", and an array stays as it is.
constexpr std::string_view classNameOf(std::string_view descriptor) {
  return descriptor.size() >= 2 && descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2)
                                                        : descriptor;
}

// Before version 49, names are Java identifiers.
enum class NameRules : uint8_t { Current, Identifiers };

bool isValidFieldName(std::string_view name, NameRules rules = NameRules::Current);
bool isValidMethodName(std::string_view name, NameRules rules = NameRules::Current);
// What a Class entry may hold: a binary name in internal form, or an array's descriptor.
bool isValidClassName(std::string_view name, NameRules rules = NameRules::Current);
bool isValidFieldDescriptor(std::string_view descriptor, NameRules rules = NameRules::Current);
bool isValidMethodDescriptor(std::string_view descriptor, NameRules rules = NameRules::Current);

// "[Ljava/lang/String;" is "java.lang.String[]", and "I" is "int".
std::string readableType(std::string_view descriptor);
// "java/lang/String" is "java.lang.String", and "[I" is "int[]".
std::string readableClassName(std::string_view className);
// As Class.getName: "java/lang/String" is "java.lang.String", and "[Lp/C;" is "[Lp.C;".
std::string dottedName(std::string_view className);
// "int, java.lang.String".
std::string readableParameters(std::string_view methodDescriptor);
// As in linkage errors: "void p.C.run(int, java.lang.String)".
std::string readableMethod(std::string_view className, std::string_view name, std::string_view descriptor);

}  // namespace jkiln::classfile
