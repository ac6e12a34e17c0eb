// The classes that no class file defines: arrays and primitive types.
#include "runtime/loading/array_classes.h"

#include <algorithm>
#include <bit>

#include "runtime/execution/exceptions.h"
#include "runtime/loading/field_layout.h"
#include "runtime/loading/fingerprints.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loader.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/mirrors.h"
#include "runtime/loading/supertypes.h"

namespace jkiln {
namespace {

using classfile::Type;

constexpr size_t kPrimitiveCount = static_cast<size_t>(Type::Reference);

std::array<Class*, kPrimitiveCount> primitiveClasses;
std::array<Class*, 2> arrayInterfaces;
Class* objectClass = nullptr;

Throws<Class*> createPrimitiveClass(Thread& thread, Type type) {
  Class* klass = bootLoader()->space().newClass(0);
  klass->shape = Shape::Primitive;
  klass->type = type;
  klass->name = arenaOf(klass).copy(classfile::typeName(type));
  klass->flags = classfile::kAccPublic | classfile::kAccFinal | classfile::kAccAbstract;
  klass->package = objectClass->package;
  klass->state = ClassState::Initialized;
  buildSupertypeTables(*klass, arenaOf(klass));
  takeFingerprint(thread, klass);
  TRY(createMirror(thread, klass));
  return klass;
}

std::string arrayNameOf(const Class* component) {
  if (component->isPrimitive()) return {'[', classfile::descriptorChar(component->type)};
  return component->isArray() ? fmt::format("[{}", component->name) : fmt::format("[L{};", component->name);
}

Throws<Class*> createArrayClass(Thread& thread, Class* component) {
  Class* klass = component->space->newClass(objectClass->vtableLength);
  klass->shape = component->isPrimitive() ? Shape::PrimitiveArray : Shape::ReferenceArray;
  klass->elementShift = std::countr_zero(fieldBytes(component->type));
  klass->component = component;
  klass->super = objectClass;
  klass->interfaces = arrayInterfaces;
  klass->name = arenaOf(klass).copy(arrayNameOf(component));
  klass->flags = component->flags & (classfile::kAccPublic | classfile::kAccFinal);
  klass->package = component->package;
  klass->state = ClassState::Initialized;
  std::copy_n(objectClass->vtable(), objectClass->vtableLength, klass->vtable());
  buildSupertypeTables(*klass, arenaOf(klass));
  takeFingerprint(thread, klass);
  // Its subtypes are the arrays of its component's, which nothing tracks.
  if (!klass->isFinal()) klass->noSubclass.abandon(thread);
  TRY(createMirror(thread, klass));
  return klass;
}

}  // namespace

Throws<> startArrayClasses(Thread& thread) {
  objectClass = TRY(KnownClass("java/lang/Object").load(thread));
  arrayInterfaces[0] = TRY(KnownClass("java/lang/Cloneable").load(thread));
  arrayInterfaces[1] = TRY(KnownClass("java/io/Serializable").load(thread));
  for (Class* interface : arrayInterfaces) {
    interface->noSubclass.abandon(thread);
    interface->oneImplementor.abandon(thread);
  }
  for (size_t index = 0; index < kPrimitiveCount; ++index) {
    const auto type = static_cast<Type>(index);
    primitiveClasses[index] = TRY(createPrimitiveClass(thread, type));
    indexByFingerprint(primitiveClasses[index]);
    if (type != Type::Void) TRY(arrayClassOf(thread, primitiveClasses[index]));
  }
  return {};
}

Class* primitiveClass(Type type) { return primitiveClasses[static_cast<size_t>(type)]; }

Class* primitiveArrayClass(Type element) {
  return primitiveClass(element)->arrayClass.load(std::memory_order_relaxed);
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
  indexByFingerprint(created);
  return created;
}

}  // namespace jkiln
