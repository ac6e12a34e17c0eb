#include "runtime/library/known.h"

#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {

const Field* findInjectedField(const Class* klass, std::string_view name) {
  for (const Field& field : klass->injectedFields) {
    if (field.name() == name) return &field;
  }
  return nullptr;
}

}  // namespace

Class* KnownClass::find() const {
  Class* klass = findLoadedClass(bootLoader(), name_);
  if (klass != nullptr) class_ = klass;
  return klass;
}

uint32_t KnownField::find() const {
  const Class* klass = findLoadedClass(bootLoader(), holder_);
  if (klass == nullptr) fatal("the field {}.{} is used before its class is loaded", holder_, name_);
  const Field* field = klass->findField(name_, descriptor_);
  if (field == nullptr) field = findInjectedField(klass, name_);
  if (field == nullptr) fatal("the class library has no field {}.{} of type {}", holder_, name_, descriptor_);
  offset_.store(field->offset, std::memory_order_relaxed);
  return field->offset;
}

}  // namespace jkiln
