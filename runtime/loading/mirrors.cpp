#include "runtime/loading/mirrors.h"

#include "runtime/heap/allocation.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/releases/release.h"
#include "runtime/loading/field_layout.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loader.h"
#include "runtime/loading/loading.h"

namespace jkiln {
namespace {

constexpr std::string_view kClass = "java/lang/Class";
constinit KnownField moduleField(kClass, "module", "Ljava/lang/Module;");
constinit KnownField classLoaderField(kClass, "classLoader", "Ljava/lang/ClassLoader;");
constinit KnownField componentTypeField(kClass, "componentType", "Ljava/lang/Class;");
constinit KnownField classDataField(kClass, "classData", "Ljava/lang/Object;");
constinit KnownField protectionDomainField(kClass, "protectionDomain", "Ljava/security/ProtectionDomain;");
constinit KnownField modifiersField(kClass, "modifiers", "C");
constinit KnownField primitiveField(kClass, "primitive", "Z");

Class* theClassClass = nullptr;

}  // namespace

Throws<> startMirrors(Thread& thread, Class* classClass) {
  theClassClass = classClass;
  for (Class* klass = bootLoader()->space().firstClass(); klass != nullptr; klass = klass->nextInSpace) {
    TRY(createMirror(thread, klass));
  }
  return {};
}

Throws<> createMirror(Thread& thread, Class* klass, Handle protectionDomain, Handle classData) {
  if (theClassClass == nullptr) return {};
  layOutStaticFields(*klass, theClassClass->instanceBytes);
  const Ref mirror = TRY(allocateMirror(thread, theClassClass, klass));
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
  for (const ClassSpace* space = ClassSpace::first(); space != nullptr; space = space->next()) {
    for (const Class* klass = space->firstClass(); klass != nullptr; klass = klass->nextInSpace) {
      if (klass->mirror != nullptr)
        klass->mirror->storeRef(moduleField.offset(), moduleObjectOf(klass).get());
    }
  }
}

Ref protectionDomainOf(const Class* klass) { return klass->mirror->loadRef(protectionDomainField.offset()); }

}  // namespace jkiln
