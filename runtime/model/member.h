#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "runtime/abi/linkage.h"
#include "runtime/base/throws.h"
#include "runtime/model/assumption.h"
#include "runtime/model/profile.h"
#include "runtime/model/slot.h"

namespace jkiln {

struct Class;
struct CompiledMethod;
struct Method;
struct MethodBody;
class Thread;

struct Field {
  const classfile::FieldInfo* info = nullptr;
  LowPointer<Class> holder;
  uint32_t offset = 0;  // In an instance, or in the holder's mirror if it is static.
  classfile::Type type = classfile::Type::Void;
  mutable Assumption unexposed;  // Of a final field: nobody has asked for the means to rewrite it.

  std::string_view name() const { return info->name; }
  std::string_view descriptor() const { return info->descriptor; }
  bool isStatic() const { return info->isStatic(); }
  bool isFinal() const { return (info->flags & classfile::kAccFinal) != 0; }
  bool isVolatile() const { return (info->flags & classfile::kAccVolatile) != 0; }
};

// The body of a native method. `arguments` are laid out as locals, the receiver first, and the collector
// scans them. The thread is in the Java state. A narrow integer result must be within its type's range.
using NativeFunction = Throws<Slot> (*)(Thread& thread, Method* method, Slot* arguments);

// A method's name and descriptor, hashed once for a search through several classes.
struct MethodKey {
  std::string_view name;
  std::string_view descriptor;
  uint32_t hash;

  MethodKey(std::string_view methodName, std::string_view methodDescriptor);
  explicit MethodKey(const Method& method);
};

// What a method is, and how it is called. What it does is its MethodBody.
struct Method {
  // Where compiled code calls: the method's own code, or the way into the interpreter. Published by release.
  std::atomic<const void*> entry = nullptr;
  MethodProfile profile;
  std::atomic<LowPointer<const MethodBody>> body;  // Null until first need: see bodyOf.
  LowPointer<Class> holder;
  uint16_t argumentSlots = 0;  // With the receiver.
  MethodKind kind = MethodKind::Bytecode;
  classfile::Type returnType = classfile::Type::Void;
  // The row in the vtable; for a method of an interface, in SecondarySuper::methods.
  uint32_t dispatchIndex = kNoDispatchIndex;
  uint32_t keyHash = 0;
  Assumption notOverridden;
  // It has a breakpoint, or uses a field that is watched, and so is neither compiled nor inlined.
  std::atomic<bool> isWatched = false;
  std::atomic<uint32_t> codeBytes = 0;  // Of the present body, whether or not it has been made.
  const classfile::MethodInfo* info = nullptr;

  std::atomic<NativeFunction> native = nullptr;                 // Null until it is bound.
  std::atomic<void*> nativeData = nullptr;                      // Belongs to `native`.
  std::atomic<const classfile::Type*> argumentTypes = nullptr;  // See argumentTypesOf.
  std::atomic<CompiledMethod*> compiled = nullptr;              // The code that `entry` leads to.
  std::atomic<CompiledMethod*> firstOsr = nullptr;

  std::string_view name() const { return info->name; }
  std::string_view descriptor() const { return info->descriptor; }
  uint16_t flags() const { return info->flags; }
  bool isStatic() const { return info->isStatic(); }
  bool isPublic() const { return (flags() & classfile::kAccPublic) != 0; }
  bool isPrivate() const { return (flags() & classfile::kAccPrivate) != 0; }
  bool isFinal() const { return (flags() & classfile::kAccFinal) != 0; }
  bool isAbstract() const { return (flags() & classfile::kAccAbstract) != 0; }
  bool isSynchronized() const { return (flags() & classfile::kAccSynchronized) != 0; }
  bool has(classfile::VmAnnotation annotation) const { return info->vmAnnotations.has(annotation); }

  // "java.lang.String::indexOf(II)I", as in logs.
  std::string fullName() const;
};

inline MethodKey::MethodKey(const Method& method)
    : name(method.name()), descriptor(method.descriptor()), hash(method.keyHash) {}

}  // namespace jkiln
