// What java.lang.Class asks about a class, and Unsafe about its fields.
#include <vector>

#include "runtime/code/invalidation.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/loading/mirrors.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/objects.h"
#include "runtime/library/class_object.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/model/runtime_pool.h"
#include "runtime/services/natives/natives.h"
#include "runtime/services/natives/reflection.h"

namespace jkiln {
namespace {

using classfile::InnerClass;
using classfile::Type;

constexpr std::string_view kClass = "java/lang/Class";
constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

constinit const KnownField classSigners(kClass, "signers", "Ljava/lang/Object;");

// What `make` gives for the attributes of the current version. Null if there is no file.
template <typename Make>
Throws<Ref> fromAttributes(Thread& thread, const Class* klass, Make make) {
  if (klass->file == nullptr) return Ref();
  const CurrentPool version(thread, klass);
  return make(version->file->attributes);
}

Class* getClass(Thread& /*thread*/, Handle self) { return self->klass(); }

bool isInstance(Thread& /*thread*/, Class* self, Handle object) {
  return object && object->klass()->isSubtypeOf(self);
}

Throws<bool> isAssignableFrom(Thread& thread, Class* self, Class* other) {
  if (other == nullptr) return throwNullPointer(thread);
  return isAssignable(other, self);
}

bool isInterface(Thread& /*thread*/, Class* self) { return self->isInterface(); }
bool isArray(Thread& /*thread*/, Class* self) { return self->isArray(); }
bool isPrimitive(Thread& /*thread*/, Class* self) { return self->isPrimitive(); }
bool isHidden(Thread& /*thread*/, Class* self) { return self->isHidden; }
int32_t getModifiers(Thread& /*thread*/, Class* self) { return classModifiers(self); }

int32_t getClassAccessFlags(Thread& /*thread*/, Class* klass) {
  if (klass->isPrimitive()) return classModifiers(klass);
  return klass->isArray() ? 0 : klass->flags;
}

Class* getSuperclass(Thread& /*thread*/, Class* self) { return superclassOf(self); }

Throws<Ref> getInterfaces(Thread& thread, Class* self) { return newClassArray(thread, self->interfaces); }

Throws<Class*> getPrimitiveClass(Thread& thread, Handle name) {
  if (!name) return throwNullPointer(thread);
  const std::string text = toModifiedUtf8(name.get());
  for (const char descriptor : std::string_view("VZBCSIFJD")) {
    const Type type = classfile::typeOf(descriptor);
    if (classfile::typeName(type) == text) return primitiveClass(type);
  }
  return throwNew(thread, "java/lang/ClassNotFoundException", text);
}

Throws<Ref> getSigners(Thread& thread, Class* self) {
  const Local signers(thread, getField(self->mirror, classSigners));
  if (!signers) return Ref();
  return cloneObject(thread, signers);
}

void setSigners(Thread& /*thread*/, Class* self, Handle signers) {
  if (self->file != nullptr) setField(self->mirrorHandle(), classSigners, signers.get());
}

Ref getProtectionDomain(Thread& /*thread*/, Class* self) { return protectionDomainOf(self->elementType()); }

Throws<Ref> getGenericSignature(Thread& thread, Class* self) {
  return fromAttributes(thread, self,
                        [&](classfile::Attributes all) { return internOrNull(thread, all.signature()); });
}

Throws<Ref> getRawAnnotations(Thread& thread, Class* self) {
  return fromAttributes(thread, self,
                        [&](classfile::Attributes all) { return newBytesOrNull(thread, all.annotations()); });
}

Throws<Ref> getRawTypeAnnotations(Thread& thread, Class* self) {
  return fromAttributes(
      thread, self, [&](classfile::Attributes all) { return newBytesOrNull(thread, all.typeAnnotations()); });
}

// The class, and the name and descriptor of the method if there is one.
Throws<Ref> getEnclosingMethod(Thread& thread, Class* self) {
  if (self->file == nullptr) return Ref();
  const CurrentPool version(thread, self);
  const auto enclosing = version->file->enclosingMethod();
  if (!enclosing) return Ref();
  const Class* holder = TRY(resolveClass(thread, *version, enclosing->classIndex));
  const auto [name, descriptor] = version->symbols().nameAndType(enclosing->nameAndTypeIndex);
  const Local result(thread, TRY(newReferenceArray(thread, kObjectClass, 3)));
  setElement(result, 0, holder->mirror);
  setElement(result, 1, TRY(internOrNull(thread, name)));
  setElement(result, 2, TRY(internOrNull(thread, descriptor)));
  return result.get();
}

Thrown throwDisagreement(Thread& thread, const Class* outer, const Class* inner) {
  return throwFormatted(thread, "java/lang/IncompatibleClassChangeError",
                        "{} and {} disagree on InnerClasses attribute", outer->javaName(), inner->javaName());
}

// A class cannot make itself a member of another: the outer class has to agree.
Throws<> checkMembership(Thread& thread, Class* outer, Class* inner) {
  if (outer->file == nullptr) return throwDisagreement(thread, outer, inner);
  const CurrentPool version(thread, outer);
  const std::optional<InnerClass> row = innerClassRow(*version->file, inner);
  if (row && version->symbols().className(row->outerClassIndex) == outer->file->name &&
      TRY(resolveClass(thread, *version, row->innerClassIndex)) == inner) {
    return {};
  }
  return throwDisagreement(thread, outer, inner);
}

Throws<Class*> getDeclaringClass(Thread& thread, Class* self) {
  if (self->file == nullptr) return nullptr;
  const CurrentPool version(thread, self);
  const std::optional<InnerClass> row = innerClassRow(*version->file, self);
  if (!row || row->outerClassIndex == 0) return nullptr;
  Class* outer = TRY(resolveClass(thread, *version, row->outerClassIndex));
  TRY(checkMembership(thread, outer, self));
  return outer;
}

Throws<Ref> getSimpleBinaryName(Thread& thread, Class* self) {
  if (self->file == nullptr) return Ref();
  const CurrentPool version(thread, self);
  const std::optional<InnerClass> row = innerClassRow(*version->file, self);
  return internOrNull(thread, row ? version->symbols().utf8(row->nameIndex) : "");
}

Throws<Ref> getDeclaredClasses(Thread& thread, Class* self) {
  std::vector<Class*> members;
  if (self->file != nullptr) {
    const CurrentPool version(thread, self);
    for (const InnerClass row : version->file->innerClasses()) {
      if (version->symbols().className(row.outerClassIndex) != self->file->name) continue;
      members.push_back(TRY(resolveClass(thread, *version, row.innerClassIndex)));
    }
  }
  return newClassArray(thread, members);
}

// Leaves out those that cannot be loaded.
Throws<Ref> getPermittedSubclasses(Thread& thread, Class* self) {
  const auto permitted = self->file != nullptr ? self->file->permittedSubclasses() : std::nullopt;
  if (!permitted) return Ref();
  std::vector<Class*> subclasses;
  for (const uint16_t index : *permitted) {
    const Throws<Class*> subclass = resolveClass(thread, *self->pool, index);
    if (subclass.threw()) {
      if (isPending(thread, "java/lang/VirtualMachineError")) return Thrown{};
      takeException(thread);
    } else if (!subclass.value()->isArray()) {
      subclasses.push_back(subclass.value());
    }
  }
  return newClassArray(thread, subclasses);
}

Throws<Field*> fieldOfKind(Thread& thread, Handle reflected, bool isStatic) {
  Field* field = fieldOfReflected(reflected.get());
  if (field->isStatic() != isStatic) return throwNew(thread, "java/lang/IllegalArgumentException");
  return field;
}

template <bool kIsStatic>
Throws<int64_t> fieldOffset(Thread& thread, Handle /*unsafe*/, Handle reflected) {
  const Field* field = TRY(fieldOfKind(thread, reflected, kIsStatic));
  exposeField(thread, *field);
  return field->offset;
}

Throws<Class*> staticFieldBase(Thread& thread, Handle /*unsafe*/, Handle reflected) {
  return TRY(fieldOfKind(thread, reflected, true))->holder.get();
}

Throws<int64_t> namedFieldOffset(Thread& thread, Handle /*unsafe*/, Class* holder, Handle name) {
  const std::string text = toModifiedUtf8(name.get());
  for (const Field& field : holder->fields) {
    if (field.name() != text) continue;
    exposeField(thread, field);
    return field.offset;
  }
  return throwNew(thread, "java/lang/InternalError", text);
}

bool shouldBeInitialized(Thread& /*thread*/, Handle /*unsafe*/, Class* klass) {
  return klass->file != nullptr && !klass->isInitialized();
}

Throws<> ensureClassInitialized(Thread& thread, Handle /*unsafe*/, Class* klass) {
  return klass->file != nullptr ? initialize(thread, klass) : Throws<>();
}

Throws<Ref> allocateUninitialized(Thread& thread, Handle /*unsafe*/, Class* klass) {
  if (klass == nullptr) return throwNullPointer(thread);
  return instantiate(thread, klass);
}

Throws<> throwException(Thread& thread, Handle /*unsafe*/, Handle throwable) {
  return throwable ? throwObject(thread, throwable.get()) : throwNullPointer(thread);
}

constexpr std::array kNatives = {
    native<getClass>("java/lang/Object", "getClass"),
    native<isInstance>(kClass, "isInstance"),
    native<isAssignableFrom>(kClass, "isAssignableFrom"),
    native<isInterface>(kClass, "isInterface"),
    native<isArray>(kClass, "isArray"),
    native<isPrimitive>(kClass, "isPrimitive"),
    native<isHidden>(kClass, "isHidden"),
    native<getModifiers>(kClass, "getModifiers"),
    native<getSuperclass>(kClass, "getSuperclass"),
    native<getInterfaces>(kClass, "getInterfaces0"),
    native<classNameString>(kClass, "initClassName"),
    native<getPrimitiveClass>(kClass, "getPrimitiveClass"),
    native<getSigners>(kClass, "getSigners"),
    native<setSigners>(kClass, "setSigners"),
    native<getProtectionDomain>(kClass, "getProtectionDomain0"),
    native<getGenericSignature>(kClass, "getGenericSignature0"),
    native<getRawAnnotations>(kClass, "getRawAnnotations"),
    native<getRawTypeAnnotations>(kClass, "getRawTypeAnnotations"),
    native<getEnclosingMethod>(kClass, "getEnclosingMethod0"),
    native<getDeclaringClass>(kClass, "getDeclaringClass0"),
    native<getSimpleBinaryName>(kClass, "getSimpleBinaryName0"),
    native<getDeclaredClasses>(kClass, "getDeclaredClasses0"),
    native<getPermittedSubclasses>(kClass, "getPermittedSubclasses0"),
    native<getProtectionDomain>("java/security/AccessController", "getProtectionDomain"),
    native<getClassAccessFlags>("jdk/internal/reflect/Reflection", "getClassAccessFlags"),
    native<fieldOffset<false>>(kUnsafe, "objectFieldOffset0"),
    native<namedFieldOffset>(kUnsafe, "objectFieldOffset1"),
    native<fieldOffset<true>>(kUnsafe, "staticFieldOffset0"),
    native<staticFieldBase>(kUnsafe, "staticFieldBase0"),
    native<shouldBeInitialized>(kUnsafe, "shouldBeInitialized0"),
    native<ensureClassInitialized>(kUnsafe, "ensureClassInitialized0"),
    native<allocateUninitialized>(kUnsafe, "allocateInstance"),
    native<throwException>(kUnsafe, "throwException"),
};
const NativeTable table(kNatives);

}  // namespace

}  // namespace jkiln
