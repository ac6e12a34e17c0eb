#include "classfile/descriptor.h"

#include <algorithm>
#include <array>

namespace jkiln::classfile {
namespace {

// Whether a character beyond ASCII belongs in an identifier is for java.lang.Character to say: all are let
// in.
bool isIdentifierCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

bool isNameCharacter(char c, NameRules rules) {
  if (rules == NameRules::Identifiers) return isIdentifierCharacter(c);
  return c != '.' && c != ';' && c != '[' && c != '/';
}

bool hasValidStart(std::string_view name, NameRules rules) {
  return !name.empty() && (rules == NameRules::Current || name[0] < '0' || name[0] > '9');
}

bool isValidBinaryName(std::string_view name, NameRules rules) {
  if (!hasValidStart(name, rules)) return false;
  char previous = '/';
  for (const char c : name) {
    if (c == '/' ? previous == '/' : !isNameCharacter(c, rules)) return false;
    previous = c;
  }
  return previous != '/';
}

}  // namespace

std::string_view typeName(Type type) {
  static constexpr std::array<std::string_view, 10> kNames = {
      "void", "boolean", "byte", "char", "short", "int", "float", "long", "double", "reference"};
  return kNames[static_cast<size_t>(type)];
}

// A class name may hold a parenthesis, so the parameters have to be walked.
std::string_view returnDescriptor(std::string_view methodDescriptor) {
  auto parameter = Parameters(methodDescriptor).begin();
  while (parameter != Parameters::end()) {
    ++parameter;
  }
  return parameter.rest().substr(parameter.rest().empty() ? 0 : 1);
}

uint32_t parameterCount(std::string_view methodDescriptor) {
  uint32_t count = 0;
  for ([[maybe_unused]] const std::string_view parameter : Parameters(methodDescriptor)) {
    ++count;
  }
  return count;
}

uint32_t argumentSlots(std::string_view methodDescriptor) {
  uint32_t slots = 0;
  for (const std::string_view parameter : Parameters(methodDescriptor)) {
    slots += slotCount(typeOf(parameter));
  }
  return slots;
}

bool isValidFieldName(std::string_view name, NameRules rules) {
  return hasValidStart(name, rules) &&
         std::ranges::all_of(name, [&](char c) { return isNameCharacter(c, rules); });
}

bool isValidMethodName(std::string_view name, NameRules rules) {
  if (name == "<init>" || name == "<clinit>") return true;
  return isValidFieldName(name, rules) && !name.contains('<') && !name.contains('>');
}

bool isValidClassName(std::string_view name, NameRules rules) {
  return name.starts_with('[') ? isValidFieldDescriptor(name, rules) : isValidBinaryName(name, rules);
}

bool isValidFieldDescriptor(std::string_view descriptor, NameRules rules) {
  const size_t dimensions = descriptor.find_first_not_of('[');
  if (dimensions > kMaxArrayDimensions) return false;
  const std::string_view element = descriptor.substr(dimensions);
  if (element[0] != 'L') return element.size() == 1 && typeOf(element) != Type::Void;
  return element.ends_with(';') && isValidBinaryName(classNameOf(element), rules);
}

bool isValidMethodDescriptor(std::string_view descriptor, NameRules rules) {
  if (!descriptor.starts_with('(')) return false;
  auto parameter = Parameters(descriptor).begin();
  for (; parameter != Parameters::end(); ++parameter) {
    if (!isValidFieldDescriptor(*parameter, rules)) return false;
  }
  const std::string_view rest = parameter.rest();
  return rest == ")V" || (!rest.empty() && isValidFieldDescriptor(rest.substr(1), rules));
}

std::string readableType(std::string_view descriptor) {
  const size_t dimensions = std::min(descriptor.find_first_not_of('['), descriptor.size());
  const std::string_view element = descriptor.substr(dimensions);
  std::string text =
      element.starts_with('L') ? dottedName(classNameOf(element)) : std::string(typeName(typeOf(element)));
  for (size_t i = 0; i < dimensions; ++i) {
    text += "[]";
  }
  return text;
}

std::string readableClassName(std::string_view className) {
  return className.starts_with('[') ? readableType(className) : dottedName(className);
}

std::string dottedName(std::string_view className) {
  std::string text(className);
  std::ranges::replace(text, '/', '.');
  return text;
}

std::string readableParameters(std::string_view methodDescriptor) {
  std::string text;
  for (const std::string_view parameter : Parameters(methodDescriptor)) {
    if (!text.empty()) text += ", ";
    text += readableType(parameter);
  }
  return text;
}

std::string readableMethod(std::string_view className, std::string_view name, std::string_view descriptor) {
  return readableType(returnDescriptor(descriptor)) + ' ' + dottedName(className) + '.' + std::string(name) +
         '(' + readableParameters(descriptor) + ')';
}

}  // namespace jkiln::classfile
