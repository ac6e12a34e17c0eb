#include "classfile/verification/verification_type.h"

#include <algorithm>

namespace jkiln::classfile {

VerificationType VerificationType::ofPrimitive(Type type) {
  switch (stackType(type)) {
    case Type::Int: return Kind::Int;
    case Type::Float: return Kind::Float;
    case Type::Long: return Kind::Long;
    case Type::Double: return Kind::Double;
    default: return Kind::Top;
  }
}

VerificationType VerificationType::ofDescriptor(std::string_view descriptor) {
  const Type type = typeOf(descriptor);
  return type == Type::Reference ? ofClass(classNameOf(descriptor)) : ofPrimitive(type);
}

VerificationType VerificationType::ofClass(std::string_view name) {
  const size_t dimensions = std::min(name.find_first_not_of('['), name.size());
  if (dimensions > 0) {
    const std::string_view element = name.substr(dimensions);
    if (typeOf(element) != Type::Reference)
      return arrayOfPrimitive(typeOf(element)).withDimensions(dimensions);
    name = classNameOf(element);
  }
  VerificationType type(Kind::Object);
  type.name_ = name.data();
  type.number_ = static_cast<uint32_t>(name.size());
  return type.withDimensions(dimensions);
}

VerificationType VerificationType::arrayOfPrimitive(Type element) {
  VerificationType type(Kind::Object);
  type.element_ = element;
  return type.withDimensions(1);
}

VerificationType VerificationType::uninitialized(uint32_t newBci) {
  VerificationType type(Kind::Uninitialized);
  type.number_ = newBci;
  return type;
}

VerificationType VerificationType::withDimensions(uint32_t dimensions) const {
  VerificationType type = *this;
  type.dimensions_ = static_cast<uint16_t>(dimensions);
  return type;
}

std::string VerificationType::toString() const {
  switch (kind_) {
    case Kind::Top: return "top";
    case Kind::Int: return "integer";
    case Kind::Float: return "float";
    case Kind::Long: return "long";
    case Kind::Double: return "double";
    case Kind::SecondHalf: return "half of a long or double";
    case Kind::ReturnAddress: return "returnAddress";
    case Kind::UninitializedThis: return "uninitializedThis";
    case Kind::Uninitialized: return "uninitialized " + std::to_string(newBci());
    case Kind::Null: return "null";
    case Kind::Object: break;
  }
  if (!isArray()) return '\'' + std::string(className()) + '\'';
  const std::string element = element_ == Type::Reference ? 'L' + std::string(className()) + ';'
                                                          : std::string(1, descriptorChar(element_));
  return '\'' + std::string(dimensions_, '[') + element + '\'';
}

}  // namespace jkiln::classfile
