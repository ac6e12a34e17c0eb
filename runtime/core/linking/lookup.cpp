#include "runtime/core/linking/lookup.h"

#include "runtime/core/linking/dispatch_tables.h"

namespace jkiln {

Field* lookUpField(const Class* klass, std::string_view name, std::string_view descriptor) {
  for (; klass != nullptr; klass = klass->super) {
    if (Field* field = klass->findField(name, descriptor)) return field;
    for (const Class* interface : klass->interfaces) {
      if (Field* field = lookUpField(interface, name, descriptor)) return field;
    }
  }
  return nullptr;
}

Method* lookUpMethod(const Class* klass, std::string_view name, std::string_view descriptor) {
  const MethodKey key(name, descriptor);
  if (Method* method = klass->findMethod(key)) return method;
  if (name.starts_with('<')) return nullptr;

  for (const Class* super = klass->super; super != nullptr; super = super->super) {
    Method* method = super->findMethod(key);
    // An interface has only the public instance methods of Object.
    if (method != nullptr && (!klass->isInterface() || (method->isPublic() && !method->isStatic())))
      return method;
  }
  const InterfaceMethods found = findMaximallySpecific(klass, key);
  return found.concrete != nullptr ? found.concrete : found.any;
}

}  // namespace jkiln
