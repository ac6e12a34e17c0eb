#include "runtime/core/loading/mirrors.h"

#include "runtime/core/loading/field_layout.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/library/class_object.h"
#include "runtime/library/known.h"
#include "runtime/library/release.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {

constexpr std::string_view kClass = "java/lang/Class";
constinit const KnownField moduleField(kClass, "module", "Ljava/lang/Module;");
constinit const KnownField classLoaderField(kClass, "classLoader", "Ljava/lang/ClassLoader;");
constinit const KnownField componentTypeField(kClass, "componentType", "Ljava/lang/Class;");
constinit const KnownField classDataField(kClass, "classData", "Ljava/lang/Object;");
constinit const KnownField protectionDomainField(kClass, "protectionDomain",
                                                 "Ljava/security/ProtectionDomain;");
constinit const KnownField modifiersField(kClass, "modifiers", "C");
constinit const KnownField primitiveField(kClass, "primitive", "Z");

}  // namespace

Throws<> startMirrors(Thread& thread, Class* classClass) {
  the<Loading>().classClass = classClass;
  for (Class* klass = bootLoader()->space().firstClass(); klass != nullptr; klass = klass->nextInSpace) {
    TRY(createMirror(thread, klass));
  }
  return {};
}

Throws<> createMirror(Thread& thread, Class* klass, Handle protectionDomain, Handle classData) {
  Class* classClass = the<Loading>().classClass;
  if (classClass == nullptr) return {};
  layOutStaticFields(*klass, classClass->instanceBytes);
  const Ref mirror = TRY(allocateMirror(thread, classClass, klass));
  mirror->storeRef(moduleField.offset(), moduleObjectOf(klass).get());
  mirror->storeRef(classLoaderField.offset(), klass->loader->object().get());
  mirror->storeRef(protectionDomainField.offset(), protectionDomain.get());
  mirror->storeRef(classDataField.offset(), classData.get());
  if (klass->isArray()) mirror->storeRef(componentTypeField.offset(), klass->component->mirror);
  if (jdkRelease().declaresClassFields) {
    mirror->store<uint16_t>(modifiersField.offset(), findModifiers(klass));
    mirror->store<bool>(primitiveField.offset(), klass->isPrimitive());
  }
  klass->mirror = mirror.get();
  klass->space->noteChangedRoot();
  return {};
}

void adoptEarlyMirrors() {
  the<LoadedClasses>().forEachClass([](const Class& klass) {
    if (klass.mirror != nullptr) klass.mirror->storeRef(moduleField.offset(), moduleObjectOf(&klass).get());
  });
}

Ref protectionDomainOf(const Class* klass) { return klass->mirror->loadRef(protectionDomainField.offset()); }

}  // namespace jkiln
