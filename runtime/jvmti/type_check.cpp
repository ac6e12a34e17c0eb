#include "runtime/jvmti/type_check.h"

#include "runtime/model/class.h"

namespace jkiln::jvmti {
namespace {

bool fits(const Class* klass, std::string_view descriptor) {
  if (descriptor.starts_with('[')) {
    if (!klass->isArray()) return false;
    return klass->component->isPrimitive() ? klass->name == descriptor
                                           : fits(klass->component, descriptor.substr(1));
  }
  if (!descriptor.starts_with('L')) return false;
  const std::string_view name = classfile::classNameOf(descriptor);
  for (const Class* super = klass; super != nullptr; super = super->super) {
    if (super->name == name) return true;
  }
  return std::ranges::count(klass->allInterfaces, name, &Class::name) != 0;
}

}  // namespace

bool fitsDescriptor(Ref object, std::string_view descriptor) {
  return !object || fits(object->klass(), descriptor);
}

}  // namespace jkiln::jvmti
