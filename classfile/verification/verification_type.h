#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "classfile/descriptor.h"

namespace jkiln::classfile {

inline constexpr std::string_view kObjectName = "java/lang/Object";
inline constexpr std::string_view kThrowableName = "java/lang/Throwable";

// What the verifier knows of one slot (JVMS 4.10.1.2). A class is known by name alone, and the name is
// borrowed.
class VerificationType {
 public:
  enum class Kind : uint8_t {
    Top,
    Int,
    Float,
    Long,
    Double,
    SecondHalf,  // The slot after a Long or Double.
    ReturnAddress,
    UninitializedThis,
    Uninitialized,
    Null,
    Object,  // An instance of a class, or an array.
  };

  constexpr VerificationType() = default;
  constexpr VerificationType(Kind kind) : kind_(kind) {}

  // The type on the stack of a primitive value; Top for any other.
  static VerificationType ofPrimitive(Type type);
  static VerificationType ofDescriptor(std::string_view descriptor);
  // From the name in a Class entry, which may be an array's descriptor.
  static VerificationType ofClass(std::string_view name);
  static VerificationType arrayOfPrimitive(Type element);
  static VerificationType uninitialized(uint32_t newBci);

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  bool isTwoSlots() const { return is(Kind::Long) || is(Kind::Double); }
  // Initialized or not.
  bool isReference() const { return kind_ >= Kind::UninitializedThis; }
  bool isArray() const { return dimensions_ > 0; }
  bool isClass(std::string_view name) const { return is(Kind::Object) && !isArray() && className() == name; }

  uint32_t newBci() const { return number_; }
  uint32_t dimensions() const { return dimensions_; }
  // Of the class, or of an array's innermost element; empty if that is primitive.
  std::string_view className() const { return {name_, number_}; }
  // What an array holds, Reference for objects and arrays.
  Type componentKind() const { return dimensions_ == 1 ? element_ : Type::Reference; }
  // The dimensions that hold references: all, or all but a primitive array's last.
  uint32_t referenceDimensions() const { return dimensions_ - (element_ == Type::Reference ? 0 : 1); }
  // The same innermost element. A primitive one keeps at least one dimension.
  VerificationType withDimensions(uint32_t dimensions) const;

  // As in "integer", "'java/lang/String'" and "'[I'".
  std::string toString() const;

  bool operator==(const VerificationType& other) const {
    return kind_ == other.kind_ && number_ == other.number_ && dimensions_ == other.dimensions_ &&
           element_ == other.element_ && (name_ == other.name_ || className() == other.className());
  }

 private:
  const char* name_ = nullptr;
  uint32_t number_ = 0;  // The name's length, or the bci of the `new`.
  uint16_t dimensions_ = 0;
  Type element_ = Type::Reference;
  Kind kind_ = Kind::Top;
};

}  // namespace jkiln::classfile
