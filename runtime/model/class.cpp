#include "runtime/model/class.h"

#include "runtime/model/name_table.h"

namespace jkiln {

MethodKey::MethodKey(std::string_view methodName, std::string_view methodDescriptor)
    : name(methodName),
      descriptor(methodDescriptor),
      hash(hashName(methodDescriptor, hashName(methodName))) {}

std::string Method::fullName() const {
  return holder->javaName().append("::").append(name()).append(descriptor());
}

std::string Class::javaName() const {
  std::string result = classfile::dottedName(name);
  // The suffix of a hidden class follows a slash, which no other class's name can hold.
  if (elementType()->isHidden) result[result.rfind('+')] = '/';
  return result;
}

Class* Class::elementType() const {
  Class* element = self;
  while (element->isArray()) {
    element = element->component;
  }
  return element;
}

Field* Class::findField(std::string_view fieldName, std::string_view descriptor) const {
  for (Field& field : fields) {
    if (field.name() == fieldName && field.descriptor() == descriptor) return &field;
  }
  return nullptr;
}

Method* Class::findMethod(const MethodKey& key) const {
  if (methodIndex.empty()) return nullptr;
  for (size_t index = key.hash;; ++index) {
    const uint16_t position = methodIndex[index & (methodIndex.size() - 1)];
    if (position == 0) return nullptr;
    Method& method = methods[position - 1];
    if (method.keyHash == key.hash && method.name() == key.name && method.descriptor() == key.descriptor) {
      return &method;
    }
  }
}

}  // namespace jkiln
