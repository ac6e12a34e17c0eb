#pragma once

#include <expected>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/module_image.h"
#include "classfile/scratch_arena.h"
#include "classfile/verifier.h"
#include "runtime/library/class_object.h"

namespace jkiln::test {

// The image of the JDK that the build uses.
const classfile::ModuleImage& jdkImage();
// Empty if the JDK has no such class.
classfile::Bytes jdkClassBytes(std::string_view name);

// Stands in for a class loader: it knows the JDK's classes and those that it is given.
class ClassLibrary final : private classfile::ClassHierarchy {
 public:
  // Copies the bytes, and parses them with all format checks.
  std::expected<const classfile::ClassFile*, classfile::ParseError> define(classfile::Bytes bytes);
  std::expected<void, classfile::VerifyError> verify(const classfile::ClassFile& file);

  // What the latest verification asked to load, in order.
  const std::vector<std::string>& requests() const { return requests_; }
  classfile::Allocator allocator() { return arena_.allocator(); }

 private:
  LoadedClass current() override { return loaded(current_); }
  LoadedClass load(std::string_view name) override;
  LoadedClass superclassOf(LoadedClass subclass) override { return loaded(find(subclass.file->superName)); }
  bool isInCurrentPackage(LoadedClass other) override;

  LoadedClass loaded(const classfile::ClassFile* file);
  const classfile::ClassFile* find(std::string_view name);

  classfile::ScratchArena arena_;
  std::map<std::string_view, const classfile::ClassFile*> classes_;
  const classfile::ClassFile* current_ = nullptr;
  std::vector<std::string> requests_;
};

// Prepares each method as the linker and the collector would, and looks for what they take for granted in
// verified code. Returns the first method in which something is amiss, or empty.
std::string findUnmappableMethod(const classfile::ClassFile& file);

}  // namespace jkiln::test
