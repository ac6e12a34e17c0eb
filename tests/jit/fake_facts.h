#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "jit/ir/facts.h"

namespace jkiln::jit {

// A small world with no VM behind it:
//
//   class Point { int x; int y; Point next; final int id; }
//   class Pixel extends Point implements Drawable
//   int[], long[], Point[]                      the one method T.m
class FakeFacts final : public Facts {
 public:
  FakeFacts();

  static constexpr auto kMethod = MethodId{1};
  FieldId fieldNamed(std::string_view name);

  std::set<DeoptReason> failures;  // At every instruction.

  const ClassFacts& about(ClassId klass) override { return rowOf(klass).facts; }
  const MethodFacts& about(MethodId /*method*/) override { return method_; }
  const FieldFacts& about(FieldId field) override { return fields_.at(static_cast<size_t>(field) - 1); }
  ClassId classNamed(ClassId from, std::string_view name) override;
  bool isSubtype(ClassId klass, ClassId target) override;
  ClassId superclassOf(ClassId klass) override { return classNamed({}, rowOf(klass).super); }
  ClassId componentOf(ClassId array) override { return classNamed({}, rowOf(array).component); }
  bool isInitialized(ClassId /*klass*/) override { return true; }
  bool assumeNotRewritten(FieldId /*field*/) override { return true; }
  bool hasFailed(MethodId /*method*/, uint32_t /*bci*/, DeoptReason reason) override {
    return failures.contains(reason);
  }

  // Nothing else is known.
  ClassId classAt(MethodId, uint32_t) override { return {}; }
  FieldId fieldAt(MethodId, uint32_t) override { return {}; }
  std::optional<CallFacts> callAt(MethodId, uint32_t) override { return {}; }
  std::optional<Constant> constantAt(MethodId, uint32_t) override { return {}; }
  FieldId fieldNamed(ClassId, std::string_view, std::string_view) override { return {}; }
  FieldId fieldAtOffset(ClassId, uint32_t, bool) override { return {}; }
  ClassId arrayOf(ClassId) override { return {}; }
  ClassId primitiveArrayOf(classfile::Type) override { return {}; }
  ObjectId mirrorOf(ClassId) override { return {}; }
  MethodId select(ClassId, MethodId) override { return {}; }
  ClassId assumeExactClass(ClassId) override { return {}; }
  bool assumeNotOverridden(MethodId) override { return false; }
  bool assumeUnchanged(MethodId) override { return true; }
  ObjectId assumeCallSiteTarget(ObjectId) override { return {}; }
  ClassId classOf(ObjectId) override { return {}; }
  ClassId mirroredClass(ObjectId) override { return {}; }
  std::optional<int32_t> lengthOf(ObjectId, Worth) override { return 0; }
  std::optional<Constant> read(ObjectId, uint32_t, classfile::Type, Constancy, Worth) override {
    return Constant{};
  }
  MethodId methodOfHandle(ObjectId) override { return {}; }
  MethodId methodOfMemberName(ObjectId) override { return {}; }
  MethodHandleOffsets handleOffsets() override { return {}; }
  MethodCounts historyOf(MethodId) override { return {}; }
  bool wasReached(MethodId, uint32_t) override { return true; }
  BranchCounts branchCounts(MethodId, uint32_t) override { return {}; }
  std::vector<uint32_t> switchCounts(MethodId, uint32_t, uint32_t) override { return {}; }
  SeenTypes seenTypes(MethodId, uint32_t) override { return {}; }

 private:
  struct ClassRow {
    ClassFacts facts;
    std::string_view super;
    std::string_view interface;
    std::string_view component;
  };

  const ClassRow& rowOf(ClassId klass) const { return classes_.at(static_cast<size_t>(klass) - 1); }

  std::vector<ClassRow> classes_;
  std::vector<FieldFacts> fields_;
  MethodFacts method_{.holderName = "T", .name = "m", .descriptor = "()V"};
};

}  // namespace jkiln::jit
