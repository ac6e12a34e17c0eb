#pragma once

#include <array>
#include <atomic>
#include <span>
#include <string>
#include <string_view>

#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "runtime/execution/assumption.h"
#include "runtime/heap/handle.h"
#include "runtime/loading/member.h"

namespace jkiln {

class Loader;
class Thread;
struct Package;
struct ResolvedEntry;

// JVMS 5.5. Initialized means finished.
enum class ClassState : uint8_t { Loaded, Linked, Initializing, Failed, Initialized };

// What the collector needs to know of an object's class.
enum class Shape : uint8_t {
  Instance,
  Mirror,  // A java.lang.Class: the statics of the class that it mirrors follow its own fields.
  SoftReference,
  WeakReference,
  FinalReference,
  PhantomReference,
  ReferenceArray,
  PrimitiveArray,
  Primitive,  // int.class and its kin, which have no instances.
};

// A run of adjacent reference fields.
struct ReferenceRun {
  uint32_t offset;
  uint32_t count;
};

// A row of a class's table of secondary supertypes.
struct SecondarySuper {
  LowPointer<Class> super;
  // For an interface: what this class selects for each of its methods, by Method::dispatchIndex.
  LowPointer<LowPointer<Method>> methods;
};

// A loaded class, interface, array class or primitive type. It lives in its loader's arena, and its vtable
// follows it. Layout, supertypes and dispatch tables are complete before any other thread can find it.
struct Class {
  static constexpr uint32_t kDisplaySize = 8;

  // A class less than kDisplaySize deep is primary: each subclass holds it in `display`, at its depth.
  // Every type has a `checkOffset`: that of its place in the display if it is primary, else that of `self`.
  // An array class is never primary, and has Object alone in its display.
  std::array<LowPointer<Class>, kDisplaySize> display;
  LowPointer<Class> self;
  uint32_t checkOffset = 0;
  // All interfaces, and the superclasses that are not primary, with no collisions: see secondaryRow.
  LowPointer<SecondarySuper> secondaries;
  uint32_t secondaryMultiplier = 0;
  uint8_t secondaryShift = 0;

  Shape shape = Shape::Instance;
  std::atomic<ClassState> state = ClassState::Loaded;
  uint8_t elementShift = 0;                  // For an array: log2 of an element's size.
  uint32_t instanceBytes = 0;                // With the header, and aligned. 0 for an array.
  LowPointer<Class> component;               // For an array, else null.
  LowPointer<Class> super;                   // Object for interfaces and arrays.
  std::span<const ReferenceRun> references;  // Inherited ones too; a Reference's `referent` is left out.
  Object* mirror = nullptr;                  // A root. Static fields lie at their offsets in it.
  uint32_t mirrorBytes = 0;
  ReferenceRun staticReferences{};

  uint16_t flags = 0;                                 // The class file's access flags.
  classfile::Type type = classfile::Type::Reference;  // Another only for Shape::Primitive.
  bool isHidden = false;
  bool hasFinalizer = false;
  uint32_t vtableLength = 0;
  std::string_view name;                       // "java/lang/String", "[I" or "int", followed by a zero byte.
  const classfile::ClassFile* file = nullptr;  // Null for arrays and primitives.
  Loader* loader = nullptr;
  Package* package = nullptr;
  std::span<Class* const> interfaces;  // The direct ones.
  std::span<Field> fields;             // The declared ones, in the file's order, as are the methods.
  std::span<Method> methods;
  ResolvedEntry* resolved = nullptr;  // One for each entry of the constant pool.
  std::atomic<Class*> arrayClass = nullptr;
  std::atomic<Class*> nestHost = nullptr;
  std::atomic<Thread*> initializer = nullptr;  // While the state is Initializing.
  Class* nextInLoader = nullptr;

  // The class hierarchy, as the compiler may assume it.
  Assumption noSubclass;
  // For an interface or abstract class: `implementor` is the only concrete class below it, or still null.
  Assumption oneImplementor;
  std::atomic<Class*> implementor = nullptr;

  bool isArray() const { return shape == Shape::ReferenceArray || shape == Shape::PrimitiveArray; }
  bool isPrimitive() const { return shape == Shape::Primitive; }
  bool isInterface() const { return (flags & classfile::kAccInterface) != 0; }
  bool isAbstract() const { return (flags & classfile::kAccAbstract) != 0; }
  bool isFinal() const { return (flags & classfile::kAccFinal) != 0; }
  bool isPrimary() const { return checkOffset != offsetof(Class, self); }
  bool isInitialized() const { return state.load(std::memory_order_acquire) == ClassState::Initialized; }
  Handle mirrorHandle() const { return Handle(&mirror); }
  size_t arrayBytes(size_t length) const {
    return alignUp(kArrayDataOffset + (length << elementShift), kObjectAlignment);
  }

  const LowPointer<Method>* vtable() const { return reinterpret_cast<const LowPointer<Method>*>(this + 1); }
  LowPointer<Method>* vtable() { return reinterpret_cast<LowPointer<Method>*>(this + 1); }

  // The only row that can hold `target`.
  const SecondarySuper& secondaryRow(const Class* target) const {
    return secondaries.get()[(target->self.address() * secondaryMultiplier) >> secondaryShift];
  }

  bool isSubtypeOf(const Class* target) const {
    const char* place = reinterpret_cast<const char*>(this) + target->checkOffset;
    if (*reinterpret_cast<const LowPointer<Class>*>(place) == target) return true;
    if (target->isPrimary()) return false;
    if (target->shape != Shape::ReferenceArray) return secondaryRow(target).super == target;
    return shape == Shape::ReferenceArray && component->isSubtypeOf(target->component);
  }

  // As Class.getName.
  std::string javaName() const;
  // Declared members only; null if there is none.
  Field* findField(std::string_view fieldName, std::string_view descriptor) const;
  Method* findMethod(std::string_view methodName, std::string_view descriptor) const;
};

// A java.lang.Class object starts with the 32-bit address of the Class that it mirrors.
inline constexpr uint32_t kMirroredClassOffset = kHeaderBytes;

inline Class* classOfMirror(Ref mirror) {
  return LowPointer<Class>::fromAddress(mirror->load<uint32_t>(kMirroredClassOffset));
}

}  // namespace jkiln
