#include "runtime/heap/typed_access.h"

#include "runtime/heap/object.h"

namespace jkiln {

using classfile::Type;

Slot loadValue(Ref object, size_t offset, Type type, std::memory_order order) {
  switch (type) {
    case Type::Boolean: return object->load<uint8_t>(offset, order);
    case Type::Byte: return object->load<int8_t>(offset, order);
    case Type::Char: return object->load<uint16_t>(offset, order);
    case Type::Short: return object->load<int16_t>(offset, order);
    case Type::Int:
    case Type::Float: return object->load<int32_t>(offset, order);
    case Type::Long:
    case Type::Double: return object->load<int64_t>(offset, order);
    case Type::Reference: return object->loadRef(offset, order);
    case Type::Void: break;
  }
  fatal("no value has the type void");
}

void storeValue(Ref object, size_t offset, Type type, Slot value, std::memory_order order) {
  switch (type) {
    case Type::Boolean: return object->store<uint8_t>(offset, value.bits & 1, order);
    case Type::Byte: return object->store<uint8_t>(offset, value.bits, order);
    case Type::Char:
    case Type::Short: return object->store<uint16_t>(offset, value.bits, order);
    case Type::Int:
    case Type::Float: return object->store<uint32_t>(offset, value.bits, order);
    case Type::Long:
    case Type::Double: return object->store<uint64_t>(offset, value.bits, order);
    case Type::Reference: return object->storeRef(offset, value.asRef(), order);
    case Type::Void: break;
  }
  fatal("no value has the type void");
}

}  // namespace jkiln
