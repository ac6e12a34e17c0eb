#pragma once

#include <span>
#include <string_view>

#include "runtime/heap/allocation.h"
#include "runtime/loading/known.h"

// Making and filling in the objects that natives return.
namespace jkiln {

inline constinit KnownClass kObjectClass("java/lang/Object");
inline constinit KnownClass kStringClass("java/lang/String");
inline constinit KnownClass kClassClass("java/lang/Class");

inline Ref getField(Ref object, KnownField& field) { return object->loadRef(field.offset()); }
template <typename T>
T getField(Ref object, KnownField& field) {
  return object->load<T>(field.offset());
}

// These read the handle after their last argument, so that argument may be a call that collects.
inline void setField(Handle object, KnownField& field, Ref value) { object->storeRef(field.offset(), value); }
template <typename T>
void setField(Handle object, KnownField& field, std::type_identity_t<T> value) {
  object->store<T>(field.offset(), value);
}
inline void setElement(Handle array, size_t index, Ref value) { array->setElement(index, value); }

// An instance on which no constructor has run. It initializes the class.
Throws<Ref> newBareInstance(Thread& thread, KnownClass& known);
Throws<Ref> newReferenceArray(Thread& thread, KnownClass& element, size_t length);
Throws<Ref> newPrimitiveArray(Thread& thread, classfile::Type element, size_t length);
Throws<Ref> newClassArray(Thread& thread, std::span<Class* const> classes);
Throws<Ref> newStringArray(Thread& thread, std::span<const std::string_view> texts);
// Both give null for an empty argument, which is how reflection says that an attribute is absent.
Throws<Ref> newBytesOrNull(Thread& thread, std::span<const uint8_t> bytes);
Throws<Ref> internOrNull(Thread& thread, std::string_view text);

// An array that holds `make(item)`, a Throws<Ref>, for each of `items`.
template <typename Items, typename Make>
Throws<Ref> newArrayOf(Thread& thread, KnownClass& element, const Items& items, Make make) {
  const Local array(thread, TRY(newReferenceArray(thread, element, items.size())));
  size_t index = 0;
  for (auto&& item : items) {
    setElement(array, index++, TRY(make(item)));
  }
  return array.get();
}

// The interned result of Class.getName, which the mirror keeps.
Throws<Ref> classNameString(Thread& thread, Class* klass);

}  // namespace jkiln
