#include "runtime/loading/known.h"

#include "runtime/linking/linking.h"
#include "runtime/loading/loading.h"

namespace jkiln {
namespace {

Throws<Class*> loadLibraryClass(Thread& thread, std::string_view name) {
  Class* klass = TRY(tryLoadClass(thread, bootLoader(), name));
  if (klass == nullptr) fatal("the class library has no class {}", name);
  return klass;
}

const Field* findInjectedField(const Class* klass, std::string_view name) {
  for (const Field& field : klass->injectedFields) {
    if (field.name() == name) return &field;
  }
  return nullptr;
}

}  // namespace

Class* KnownClass::find() {
  Class* klass = findLoadedClass(bootLoader(), name_);
  if (klass != nullptr) class_ = klass;
  return klass;
}

Throws<Class*> KnownClass::load(Thread& thread) {
  if (class_ == nullptr) class_ = TRY(loadLibraryClass(thread, name_));
  return class_.load();
}

Throws<Class*> KnownClass::initialize(Thread& thread) {
  Class* klass = TRY(load(thread));
  TRY(jkiln::initialize(thread, klass));
  return klass;
}

uint32_t KnownField::find() {
  const Class* klass = findLoadedClass(bootLoader(), holder_);
  if (klass == nullptr) fatal("the field {}.{} is used before its class is loaded", holder_, name_);
  const Field* field = klass->findField(name_, descriptor_);
  if (field == nullptr) field = findInjectedField(klass, name_);
  if (field == nullptr) fatal("the class library has no field {}.{} of type {}", holder_, name_, descriptor_);
  offset_.store(field->offset, std::memory_order_relaxed);
  return field->offset;
}

Throws<Method*> KnownMethod::get(Thread& thread) {
  Method* method = method_.load(std::memory_order_acquire);
  if (method == nullptr) {
    method = TRY(loadLibraryClass(thread, holder_))->findMethod(name_, descriptor_);
    if (method == nullptr) fatal("the class library has no method {}.{}{}", holder_, name_, descriptor_);
    method_.store(method, std::memory_order_release);
  }
  TRY(initialize(thread, method->holder));
  return method;
}

}  // namespace jkiln
