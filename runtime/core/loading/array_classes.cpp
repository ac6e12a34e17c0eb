// The classes that no class file defines: arrays and primitive types.
#include "runtime/core/loading/array_classes.h"

#include <algorithm>
#include <bit>

#include "runtime/code/invalidation.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/loading/field_layout.h"
#include "runtime/core/loading/fingerprinting.h"
#include "runtime/core/loading/known_loading.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/core/loading/mirrors.h"
#include "runtime/core/loading/supertypes.h"
#include "runtime/library/known.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {

using classfile::Type;

Throws<Class*> createPrimitiveClass(Thread& thread, Type type) {
  Class* klass = bootLoader()->space().newClass(0);
  klass->shape = Shape::Primitive;
  klass->type = type;
  klass->name = arenaOf(klass).copy(classfile::typeName(type));
  klass->flags = classfile::kAccPublic | classfile::kAccFinal | classfile::kAccAbstract;
  klass->package = the<Loading>().objectClass->package;
  klass->state = ClassState::Initialized;
  buildSupertypeTables(*klass, arenaOf(klass));
  takeFingerprint(klass);
  TRY(createMirror(thread, klass));
  return klass;
}

std::string arrayNameOf(const Class* component) {
  if (component->isPrimitive()) return {'[', classfile::descriptorChar(component->type)};
  return component->isArray() ? fmt::format("[{}", component->name) : fmt::format("[L{};", component->name);
}

Throws<Class*> createArrayClass(Thread& thread, Class* component) {
  Class* objectClass = the<Loading>().objectClass;
  Class* klass = component->space->newClass(objectClass->vtableLength);
  klass->shape = component->isPrimitive() ? Shape::PrimitiveArray : Shape::ReferenceArray;
  klass->elementShift = std::countr_zero(fieldBytes(component->type));
  klass->component = component;
  klass->super = objectClass;
  klass->interfaces = the<Loading>().arrayInterfaces;
  klass->name = arenaOf(klass).copy(arrayNameOf(component));
  klass->flags = component->flags & (classfile::kAccPublic | classfile::kAccFinal);
  klass->package = component->package;
  klass->state = ClassState::Initialized;
  std::copy_n(objectClass->vtable(), objectClass->vtableLength, klass->vtable());
  buildSupertypeTables(*klass, arenaOf(klass));
  takeFingerprint(klass);
  // Its subtypes are the arrays of its component's, which nothing tracks.
  if (!klass->isFinal()) abandon(thread, klass->noSubclass);
  TRY(createMirror(thread, klass));
  return klass;
}

}  // namespace

Throws<> startArrayClasses(Thread& thread) {
  the<Loading>().objectClass = TRY(loadKnown(thread, KnownClass("java/lang/Object")));
  const std::span<Class*> interfaces = bootLoader()->arena().allocateArray<Class*>(2);
  interfaces[0] = TRY(loadKnown(thread, KnownClass("java/lang/Cloneable")));
  interfaces[1] = TRY(loadKnown(thread, KnownClass("java/io/Serializable")));
  the<Loading>().arrayInterfaces = interfaces;
  for (Class* interface : interfaces) {
    abandon(thread, interface->noSubclass);
    abandon(thread, interface->oneImplementor);
  }
  auto& primitiveClasses = the<LoadedClasses>().primitiveTypes;
  for (size_t index = 0; index < primitiveClasses.size(); ++index) {
    const auto type = static_cast<Type>(index);
    primitiveClasses[index] = TRY(createPrimitiveClass(thread, type));
    the<LoadedClasses>().byFingerprint.add(primitiveClasses[index]);
    if (type != Type::Void) TRY(arrayClassOf(thread, primitiveClasses[index]));
  }
  return {};
}

Throws<Class*> arrayClassOf(Thread& thread, Class* component) {
  Class* existing = component->arrayClass.load(std::memory_order_acquire);
  if (existing != nullptr) return existing;
  if (component->type == Type::Void ||
      component->name.find_first_not_of('[') >= classfile::kMaxArrayDimensions) {
    return throwNew(thread, "java/lang/IllegalArgumentException");
  }
  // Of threads that race, one wins, and the classes of the others are never seen.
  Class* created = TRY(createArrayClass(thread, component));
  if (!component->arrayClass.compare_exchange_strong(existing, created)) return existing;
  the<LoadedClasses>().byFingerprint.add(created);
  return created;
}

}  // namespace jkiln
