#pragma once

#include <span>
#include <string_view>

#include "runtime/library/known.h"

// Making and filling in the objects that natives return.
namespace jkiln {

inline constinit const KnownClass kObjectClass("java/lang/Object");
inline constinit const KnownClass kStringClass("java/lang/String");
inline constinit const KnownClass kClassClass("java/lang/Class");

// An instance on which no constructor has run. It initializes the class.
Throws<Ref> newBareInstance(Thread& thread, const KnownClass& known);
Throws<Ref> newReferenceArray(Thread& thread, const KnownClass& element, size_t length);
Throws<Ref> newPrimitiveArray(Thread& thread, classfile::Type element, size_t length);
Throws<Ref> newClassArray(Thread& thread, std::span<Class* const> classes);
Throws<Ref> newStringArray(Thread& thread, std::span<const std::string_view> texts);
// Both give null for an empty argument, which is how reflection says that an attribute is absent.
Throws<Ref> newBytesOrNull(Thread& thread, std::span<const uint8_t> bytes);
Throws<Ref> internOrNull(Thread& thread, std::string_view text);

// An array that holds `make(item)`, a Throws<Ref>, for each of `items`.
template <typename Items, typename Make>
Throws<Ref> newArrayOf(Thread& thread, const KnownClass& element, const Items& items, Make make) {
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
