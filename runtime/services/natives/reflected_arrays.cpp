#include <algorithm>
#include <array>
#include <vector>

#include "runtime/core/execution/exceptions.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/boxes.h"
#include "runtime/heap/typed_access.h"
#include "runtime/services/natives/natives.h"

// java.lang.reflect.Array. The checks come in HotSpot's order, with its messages.
namespace jkiln {
namespace {

using classfile::Type;

constexpr std::string_view kArray = "java/lang/reflect/Array";
constexpr std::string_view kIllegalArgument = "java/lang/IllegalArgumentException";
constexpr std::string_view kNullPointer = "java/lang/NullPointerException";

Thrown throwTypeMismatch(Thread& thread) {
  return throwNew(thread, kIllegalArgument, "argument type mismatch");
}

Throws<Type> elementTypeOf(Thread& thread, Handle array) {
  if (!array) return throwNew(thread, kNullPointer);
  if (!array->klass()->isArray()) return throwNew(thread, kIllegalArgument, "Argument is not an array");
  return array->klass()->component->type;
}

Throws<Type> primitiveElementTypeOf(Thread& thread, Handle array) {
  const Type type = TRY(elementTypeOf(thread, array));
  if (type != Type::Reference) return type;
  return throwNew(thread, kIllegalArgument, "Argument is not an array of primitive type");
}

Throws<size_t> offsetOf(Thread& thread, Handle array, int32_t index) {
  if (index < 0 || index >= array->length())
    return throwNew(thread, "java/lang/ArrayIndexOutOfBoundsException");
  return kArrayDataOffset + (static_cast<size_t>(index) << array->klass()->elementShift);
}

Throws<int32_t> getLength(Thread& thread, Handle array) {
  TRY(elementTypeOf(thread, array));
  return array->length();
}

Throws<Ref> get(Thread& thread, Handle array, int32_t index) {
  const Type type = TRY(elementTypeOf(thread, array));
  const size_t offset = TRY(offsetOf(thread, array, index));
  return box(thread, type, loadValue(array.get(), offset, type));
}

template <Type kWanted>
Throws<Slot> getPrimitive(Thread& thread, Handle array, int32_t index) {
  const Type type = TRY(primitiveElementTypeOf(thread, array));
  const size_t offset = TRY(offsetOf(thread, array, index));
  const std::optional<Slot> value = widenPrimitive(loadValue(array.get(), offset, type), type, kWanted);
  if (!value) return throwTypeMismatch(thread);
  return *value;
}

Throws<> set(Thread& thread, Handle array, int32_t index, Handle value) {
  const Type type = TRY(elementTypeOf(thread, array));
  if (type != Type::Reference && !value) return throwNew(thread, kIllegalArgument);
  const size_t offset = TRY(offsetOf(thread, array, index));
  if (type == Type::Reference) {
    if (value && !value->klass()->isSubtypeOf(array->klass()->component)) {
      return throwNew(thread, kIllegalArgument, "array element type mismatch");
    }
    array->storeRef(offset, value.get());
    return {};
  }
  const std::optional<Slot> unboxed = unbox(value.get(), type);
  if (!unboxed) return throwTypeMismatch(thread);
  storeValue(array.get(), offset, type, *unboxed);
  return {};
}

template <Type kGiven, typename T>
Throws<> setPrimitive(Thread& thread, Handle array, int32_t index, T value) {
  const Type type = TRY(primitiveElementTypeOf(thread, array));
  const size_t offset = TRY(offsetOf(thread, array, index));
  const std::optional<Slot> widened = widenPrimitive(value, kGiven, type);
  if (!widened) return throwTypeMismatch(thread);
  storeValue(array.get(), offset, type, *widened);
  return {};
}

Throws<Ref> newArrayOf(Thread& thread, Class* element, std::span<const int32_t> lengths) {
  for (const int32_t length : lengths) {
    if (length < 0) return throwFormatted(thread, "java/lang/NegativeArraySizeException", "{}", length);
  }
  const size_t elementDimensions = element->name.find_first_not_of('[');
  if (element->type == Type::Void || elementDimensions + lengths.size() > classfile::kMaxArrayDimensions) {
    return throwNew(thread, kIllegalArgument);
  }
  Class* arrayClass = element;
  for (size_t i = 0; i < lengths.size(); ++i) {
    arrayClass = TRY(arrayClassOf(thread, arrayClass));
  }
  return allocateMultiArray(thread, arrayClass, lengths);
}

Throws<Ref> newArray(Thread& thread, Class* element, int32_t length) {
  if (element == nullptr) return throwNew(thread, kNullPointer);
  return newArrayOf(thread, element, {&length, 1});
}

Throws<Ref> multiNewArray(Thread& thread, Class* element, Handle dimensions) {
  if (element == nullptr || !dimensions) return throwNew(thread, kNullPointer);
  const std::span given = dimensions->elements<int32_t>();
  if (given.empty() || given.size() > classfile::kMaxArrayDimensions) {
    return throwNew(thread, kIllegalArgument);
  }
  return newArrayOf(thread, element, std::vector(given.begin(), given.end()));
}

constexpr std::array kNatives = {
    native<getLength>(kArray, "getLength"),
    native<get>(kArray, "get"),
    native<getPrimitive<Type::Boolean>>(kArray, "getBoolean"),
    native<getPrimitive<Type::Byte>>(kArray, "getByte"),
    native<getPrimitive<Type::Char>>(kArray, "getChar"),
    native<getPrimitive<Type::Short>>(kArray, "getShort"),
    native<getPrimitive<Type::Int>>(kArray, "getInt"),
    native<getPrimitive<Type::Long>>(kArray, "getLong"),
    native<getPrimitive<Type::Float>>(kArray, "getFloat"),
    native<getPrimitive<Type::Double>>(kArray, "getDouble"),
    native<set>(kArray, "set"),
    native<setPrimitive<Type::Boolean, bool>>(kArray, "setBoolean"),
    native<setPrimitive<Type::Byte, int8_t>>(kArray, "setByte"),
    native<setPrimitive<Type::Char, uint16_t>>(kArray, "setChar"),
    native<setPrimitive<Type::Short, int16_t>>(kArray, "setShort"),
    native<setPrimitive<Type::Int, int32_t>>(kArray, "setInt"),
    native<setPrimitive<Type::Long, int64_t>>(kArray, "setLong"),
    native<setPrimitive<Type::Float, float>>(kArray, "setFloat"),
    native<setPrimitive<Type::Double, double>>(kArray, "setDouble"),
    native<newArray>(kArray, "newArray"),
    native<multiNewArray>(kArray, "multiNewArray"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
