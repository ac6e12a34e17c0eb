#include "runtime/core/objects/boxes.h"

#include <algorithm>
#include <array>

#include "runtime/core/objects/objects.h"
#include "runtime/heap/typed_access.h"

namespace jkiln {
namespace {

using classfile::Type;

struct BoxClass {
  constexpr BoxClass(Type type, std::string_view name, std::string_view descriptor)
      : type(type), klass(name), value(name, "value", descriptor) {}

  Type type;
  KnownClass klass;
  KnownField value;
};

// In the order of Type.
constinit const std::array<BoxClass, 8> boxClasses = {{
    {Type::Boolean, "java/lang/Boolean", "Z"},
    {Type::Byte, "java/lang/Byte", "B"},
    {Type::Char, "java/lang/Character", "C"},
    {Type::Short, "java/lang/Short", "S"},
    {Type::Int, "java/lang/Integer", "I"},
    {Type::Float, "java/lang/Float", "F"},
    {Type::Long, "java/lang/Long", "J"},
    {Type::Double, "java/lang/Double", "D"},
}};

const BoxClass& boxClassOf(Type type) {
  return boxClasses[static_cast<size_t>(type) - static_cast<size_t>(Type::Boolean)];
}

struct BoxCache {
  constexpr BoxCache(Type type, std::string_view name, std::string_view descriptor, int64_t least)
      : type(type), klass(name), boxes(name, "cache", descriptor), least(least) {}

  Type type;
  KnownClass klass;
  KnownField boxes;
  int64_t least;
};

constinit const std::array<BoxCache, 4> boxCaches = {{
    {Type::Char, "java/lang/Character$CharacterCache", "[Ljava/lang/Character;", 0},
    {Type::Short, "java/lang/Short$ShortCache", "[Ljava/lang/Short;", INT8_MIN},
    {Type::Int, "java/lang/Integer$IntegerCache", "[Ljava/lang/Integer;", INT8_MIN},
    {Type::Long, "java/lang/Long$LongCache", "[Ljava/lang/Long;", INT8_MIN},
}};

// A numeric type widens to those of a higher rank, but none widens to char.
int rankOf(Type type) {
  switch (type) {
    case Type::Byte: return 1;
    case Type::Char:
    case Type::Short: return 2;
    case Type::Int: return 3;
    case Type::Long: return 4;
    case Type::Float: return 5;
    case Type::Double: return 6;
    default: return 0;
  }
}

}  // namespace

Throws<Ref> box(Thread& thread, Type type, Slot value) {
  if (type == Type::Void) return Ref();
  if (type == Type::Reference) return value.asRef();
  const BoxClass& boxClass = boxClassOf(type);
  const Ref result = TRY(newBareInstance(thread, boxClass.klass));
  storeValue(result, boxClass.value.offset(), type, value);
  std::atomic_thread_fence(std::memory_order_release);  // The field is final, and no constructor has run.
  return result;
}

Ref cachedBox(Type type, Slot value) {
  const BoxCache& cache = *std::ranges::find(boxCaches, type, &BoxCache::type);
  const Ref boxes = getField(cache.klass.ifLoaded()->mirror, cache.boxes);
  const int64_t number = type == Type::Long ? value.asLong() : value.asInt();
  return number >= cache.least && number < cache.least + boxes->length()
             ? boxes->element(number - cache.least)
             : nullptr;
}

Type boxedType(Ref object) {
  // Boxes are final, which spares most other objects the search.
  if (!object || !object->klass()->isFinal()) return Type::Void;
  for (const BoxClass& boxClass : boxClasses) {
    if (boxClass.klass.ifLoaded() == object->klass()) return boxClass.type;
  }
  return Type::Void;
}

std::optional<Slot> widenPrimitive(Slot value, Type from, Type to) {
  if (from == to) return value;
  if (rankOf(from) == 0 || rankOf(from) >= rankOf(to) || to == Type::Char) return std::nullopt;
  if (from == Type::Float) return Slot(static_cast<double>(value.asFloat()));
  const int64_t integer = from == Type::Long ? value.asLong() : value.asInt();
  if (to == Type::Float) return Slot(static_cast<float>(integer));
  if (to == Type::Double) return Slot(static_cast<double>(integer));
  return Slot(integer);
}

std::optional<Slot> unbox(Ref object, Type to) {
  const Type from = boxedType(object);
  if (from == Type::Void) return std::nullopt;
  return widenPrimitive(loadValue(object, boxClassOf(from).value.offset(), from), from, to);
}

}  // namespace jkiln
