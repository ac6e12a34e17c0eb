#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <string_view>

#include "classfile/class_file.h"

namespace jkiln::classfile {

// The verifier's only view of other classes.
class ClassHierarchy {
 public:
  // A loaded class. The verifier only compares `handle` and passes it back.
  struct LoadedClass {
    const ClassFile* file = nullptr;  // Null for no class.
    void* handle = nullptr;
  };

  ClassHierarchy() = default;
  ClassHierarchy(const ClassHierarchy&) = delete;
  ClassHierarchy& operator=(const ClassHierarchy&) = delete;
  ClassHierarchy(ClassHierarchy&&) = delete;
  ClassHierarchy& operator=(ClassHierarchy&&) = delete;
  virtual ~ClassHierarchy() = default;

  // The class that is being verified.
  virtual LoadedClass current() = 0;
  // Loads, without linking, what `name` means to the current class's loader. `name` is neither an array nor
  // the current class's own, and may not outlive the call. No class means failure: verification stops at
  // once.
  virtual LoadedClass load(std::string_view name) = 0;
  // No class for java/lang/Object.
  virtual LoadedClass superclassOf(LoadedClass loaded) = 0;
  // Whether `loaded` is in the current class's run-time package (JVMS 5.3).
  virtual bool isInCurrentPackage(LoadedClass loaded) = 0;
};

struct VerifyError {
  // VerifyError, ClassFormatError, and whatever made ClassHierarchy::load fail.
  enum class Kind : uint8_t { Verify, ClassFormat, HierarchyFailed };

  Kind kind;
  std::string message;
};

// JVMS 4.10: by type checking from version 50, by type inference before it and for a version 50 that fails.
std::expected<void, VerifyError> verifyClass(const ClassFile& file, ClassHierarchy& hierarchy);

}  // namespace jkiln::classfile
