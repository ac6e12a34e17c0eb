#pragma once

#include <deque>
#include <map>
#include <string>

#include "jit/ir/facts.h"
#include "tests/support/class_assembler.h"

namespace jkiln::test {

// Facts without a VM, about the JDK's classes and those that a test defines. Everything is resolved and
// initialized, and the only objects are mirrors. No method has a profile: a test overrides what it needs.
class StaticFacts : public jit::Facts {
 public:
  using ClassId = jit::ClassId;
  using FieldId = jit::FieldId;
  using MethodId = jit::MethodId;
  using ObjectId = jit::ObjectId;

  ClassId define(const ClassBuilder& builder) { return idOf(assembler_.define(builder).klass); }
  std::vector<MethodId> methodsOf(ClassId klass);
  // The first of that name.
  MethodId methodNamed(ClassId klass, std::string_view name);

  const jit::ClassFacts& about(ClassId klass) override { return entryOf(klass).facts; }
  const jit::MethodFacts& about(MethodId method) override {
    return methods_[static_cast<size_t>(method) - 1].second;
  }
  const jit::FieldFacts& about(FieldId field) override { return fields_[static_cast<size_t>(field) - 1]; }

  ClassId classAt(MethodId from, uint32_t poolIndex) override;
  FieldId fieldAt(MethodId from, uint32_t bci) override;
  std::optional<jit::CallFacts> callAt(MethodId from, uint32_t bci) override;
  std::optional<jit::Constant> constantAt(MethodId, uint32_t) override { return std::nullopt; }
  ClassId classNamed(ClassId from, std::string_view name) override;
  FieldId fieldNamed(ClassId holder, std::string_view name, std::string_view descriptor) override;
  FieldId fieldAtOffset(ClassId, uint32_t, bool) override { return FieldId::None; }

  bool isInitialized(ClassId) override { return true; }
  bool isSubtype(ClassId klass, ClassId target) override;
  ClassId superclassOf(ClassId klass) override;
  ClassId componentOf(ClassId array) override { return entryOf(array).component; }
  ClassId arrayOf(ClassId component) override;
  ClassId primitiveArrayOf(classfile::Type element) override;
  ObjectId mirrorOf(ClassId klass) override { return static_cast<ObjectId>(klass); }
  MethodId select(ClassId receiver, MethodId resolved) override;

  ClassId assumeExactClass(ClassId) override { return ClassId::None; }
  bool assumeNotOverridden(MethodId) override { return false; }
  bool assumeUnchanged(MethodId) override { return true; }
  ObjectId assumeCallSiteTarget(ObjectId) override { return ObjectId::None; }

  ClassId classOf(ObjectId) override { return classNamed(ClassId::None, "java/lang/Class"); }
  ClassId mirroredClass(ObjectId object) override { return static_cast<ClassId>(object); }
  bool assumeNotRewritten(FieldId) override { return true; }
  std::optional<int32_t> lengthOf(ObjectId, jit::Worth) override { return 0; }
  std::optional<jit::Constant> read(ObjectId, uint32_t, classfile::Type type, jit::Constancy,
                                    jit::Worth) override {
    return jit::Constant{type, 0};
  }
  MethodId methodOfHandle(ObjectId) override { return MethodId::None; }
  MethodId methodOfMemberName(ObjectId) override { return MethodId::None; }
  MethodHandleOffsets handleOffsets() override { return {}; }

  jit::MethodCounts historyOf(MethodId) override { return {}; }
  bool wasReached(MethodId, uint32_t) override { return true; }
  bool hasFailed(MethodId, uint32_t, DeoptReason) override { return false; }
  jit::BranchCounts branchCounts(MethodId, uint32_t) override { return {}; }
  std::vector<uint32_t> switchCounts(MethodId, uint32_t, uint32_t rows) override {
    return std::vector<uint32_t>(rows + 1);
  }
  jit::SeenTypes seenTypes(MethodId, uint32_t) override { return {}; }

 private:
  struct ClassEntry {
    jit::ClassFacts facts;
    Class* klass = nullptr;  // Null for arrays and primitives.
    ClassId component = ClassId::None;
  };

  ClassEntry& entryOf(ClassId klass) { return classes_[static_cast<size_t>(klass) - 1]; }
  ClassId add(std::string_view name, ClassEntry entry);
  ClassId classOfDescriptor(std::string_view descriptor);
  // For an array, that of Object.
  Class* membersOf(ClassId klass);
  ClassId idOf(Class* klass);
  MethodId idOf(Method* method);
  FieldId idOf(const Field* field);

  ClassAssembler assembler_;
  std::deque<ClassEntry> classes_;
  std::deque<std::pair<Method*, jit::MethodFacts>> methods_;
  std::deque<jit::FieldFacts> fields_;
  std::map<std::string, ClassId, std::less<>> classIds_;
  std::map<const void*, uint32_t> memberIds_;
};

}  // namespace jkiln::test
