#include "runtime/core/objects/objects.h"

#include <algorithm>

#include "runtime/core/loading/known_loading.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/strings.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {

constinit const KnownField className("java/lang/Class", "name", "Ljava/lang/String;");

}  // namespace

Throws<Ref> newBareInstance(Thread& thread, const KnownClass& known) {
  return allocateInstance(thread, TRY(initializeKnown(thread, known)));
}

Throws<Ref> newReferenceArray(Thread& thread, const KnownClass& element, size_t length) {
  Class* arrayClass = TRY(arrayClassOf(thread, TRY(loadKnown(thread, element))));
  return allocateArray(thread, arrayClass, static_cast<int32_t>(length));
}

Throws<Ref> newPrimitiveArray(Thread& thread, classfile::Type element, size_t length) {
  return allocateArray(thread, primitiveArrayClass(element), static_cast<int32_t>(length));
}

Throws<Ref> newClassArray(Thread& thread, std::span<Class* const> classes) {
  return newArrayOf(thread, kClassClass, classes, [](Class* klass) { return Throws<Ref>(klass->mirror); });
}

Throws<Ref> newStringArray(Thread& thread, std::span<const std::string_view> texts) {
  return newArrayOf(thread, kStringClass, texts,
                    [&](std::string_view text) { return newString(thread, text); });
}

Throws<Ref> newBytesOrNull(Thread& thread, std::span<const uint8_t> bytes) {
  if (bytes.empty()) return Ref();
  const Ref array = TRY(newPrimitiveArray(thread, classfile::Type::Byte, bytes.size()));
  std::ranges::copy(bytes, array->elements<uint8_t>().begin());
  return array;
}

Throws<Ref> internOrNull(Thread& thread, std::string_view text) {
  if (text.empty()) return Ref();
  return internString(thread, text);
}

Throws<Ref> classNameString(Thread& thread, Class* klass) {
  if (!getField(klass->mirror, className)) {
    setField(klass->mirrorHandle(), className, TRY(internString(thread, klass->javaName())));
  }
  return getField(klass->mirror, className);
}

}  // namespace jkiln
