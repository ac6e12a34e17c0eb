#pragma once

#include <atomic>
#include <span>

#include "classfile/class_file.h"
#include "runtime/model/handle.h"

namespace jkiln {

struct Class;
class ClassSpace;
struct Field;
struct Method;
struct MethodBody;
struct ResolvedEntry;

// One version of a class: a class file, and its run-time constant pool (JVMS 5.1). A redefinition adds
// another, which is freed once it is not the current one and nothing uses its code.
struct RuntimePool {
  Class* holder;
  const classfile::ClassFile* file;
  ResolvedEntry* resolved;  // One for each symbol.
  ClassSpace* space;        // Where all lies that is learnt of it. That of the class, for the first version.
  uint64_t fingerprint = 0;

  // The bytes from which a retransformation starts, if they are not those of `file`.
  classfile::Bytes retransformationBase = {};
  bool isTransformed = false;  // The first version, as an agent changed it while it was loaded.
  // These two go by Class::methods. The first version has bodies only once there is a second.
  std::span<const classfile::MethodInfo* const> methodInfos = {};
  mutable std::atomic<const MethodBody* const*> bodies = nullptr;
  Object* const* keeperRoot = nullptr;  // Null in the first version.

  const classfile::ConstantPool& symbols() const { return file->pool; }
  bool mayBeFreed() const;
  // The object that keeps this version and its class in memory. Null unless it mayBeFreed.
  Object* keeper() const;

  // The declarations, whose attributes may differ between versions.
  const classfile::MethodInfo& infoOf(const Method& method) const;
  const classfile::FieldInfo& infoOf(const Field& field) const;
  // That of a method of the class. Null if it has none yet. In any thread state.
  const MethodBody* bodyIfMade(const Method& method) const;
};

// The present version of a class that has a file, which stays in memory for a C++ scope.
class CurrentPool {
 public:
  CurrentPool(LocalList& thread, const Class* klass);

  const RuntimePool& operator*() const { return pool_; }
  const RuntimePool* operator->() const { return &pool_; }

 private:
  const RuntimePool& pool_;
  const Local keeper_;
};

}  // namespace jkiln
