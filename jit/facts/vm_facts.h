#pragma once

#include <array>
#include <deque>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "jit/facts/facts.h"
#include "runtime/heap/handle.h"

namespace jkiln::jit {

// A question, with its operands as numbers: ids, indices, offsets, and names by their place in names().
struct Question {
  enum class Kind : uint8_t {
    ClassAt,
    FieldAt,
    CallAt,
    ReceiverTypeAt,
    AppendixAt,
    ConstantAt,
    ClassNamed,
    FieldNamed,
    FieldAtOffset,
    Holder,  // Of a method, or else of a field.
    IsInitialized,
    IsSubtype,
    Superclass,
    Component,
    ArrayOf,
    PrimitiveArrayOf,
    Mirror,
    Select,
    ExactClass,
    NotOverridden,
    CallSiteTarget,
    ClassOf,
    MirroredClass,
    Length,
    Read,
    MethodOfHandle,
    MethodOfMemberName,
  };

  Kind kind;
  std::array<uint32_t, 3> operands{};

  auto operator<=>(const Question&) const = default;
};

struct Fact {
  Question question;
  int64_t answer;
};

// The answers of the running VM, for one compilation. A question keeps its first answer. The thread is in the
// Native state whenever it asks.
class VmFacts final : public Facts {
 public:
  explicit VmFacts(Thread& thread) : thread_(thread) {}

  // For the root of the compilation.
  MethodId idOf(Method* method);

  // For installation. Reading a handle needs the Java state.
  Class* vmClass(ClassId klass) const { return classes_[indexOf(klass)].first; }
  Method* vmMethod(MethodId method) const { return methods_[indexOf(method)].first; }
  Handle vmObject(ObjectId object) const { return objects_[indexOf(object)]; }
  const std::vector<Assumption*>& assumptions() const { return assumptions_; }
  // In the order of asking, so an id is an answer before it is an operand.
  std::span<const Fact> record() const { return record_; }
  std::span<const std::string> names() const { return names_; }

  const ClassFacts& about(ClassId klass) override { return classes_[indexOf(klass)].second; }
  const MethodFacts& about(MethodId method) override { return methods_[indexOf(method)].second; }
  const FieldFacts& about(FieldId field) override { return fields_[indexOf(field)]; }

  ClassId classAt(MethodId from, uint32_t poolIndex) override;
  FieldId fieldAt(MethodId from, uint32_t bci) override;
  std::optional<CallFacts> callAt(MethodId from, uint32_t bci) override;
  std::optional<Constant> constantAt(MethodId from, uint32_t poolIndex) override;
  ClassId classNamed(ClassId from, std::string_view name) override;
  FieldId fieldNamed(ClassId holder, std::string_view name, std::string_view descriptor) override;
  FieldId fieldAtOffset(ClassId klass, uint32_t offset, bool isStatic) override;

  bool isInitialized(ClassId klass) override;
  bool isSubtype(ClassId klass, ClassId target) override;
  ClassId superclassOf(ClassId klass) override;
  ClassId componentOf(ClassId array) override;
  ClassId arrayOf(ClassId component) override;
  ClassId primitiveArrayOf(classfile::Type element) override;
  ObjectId mirrorOf(ClassId klass) override;
  MethodId select(ClassId receiver, MethodId resolved) override;

  ClassId assumeExactClass(ClassId klass) override;
  bool assumeNotOverridden(MethodId method) override;
  ObjectId assumeCallSiteTarget(ObjectId callSite) override;

  ClassId classOf(ObjectId object) override;
  ClassId mirroredClass(ObjectId object) override;
  int32_t lengthOf(ObjectId array) override;
  Constant read(ObjectId object, uint32_t offset, classfile::Type type) override;
  MethodId methodOfHandle(ObjectId handle) override;
  MethodId methodOfMemberName(ObjectId memberName) override;
  MethodHandleOffsets handleOffsets() override { return methodHandleOffsets(); }

  MethodHistory historyOf(MethodId method) override;
  bool wasReached(MethodId method, uint32_t bci) override;
  bool hasFailed(MethodId method, uint32_t bci, DeoptReason reason) override;
  BranchCounts branchCounts(MethodId method, uint32_t bci) override;
  std::vector<uint32_t> switchCounts(MethodId method, uint32_t bci, uint32_t rows) override;
  SeenTypes seenTypes(MethodId method, uint32_t bci) override;

 private:
  template <typename Id>
  static size_t indexOf(Id id) {
    return static_cast<size_t>(id) - 1;
  }

  // The recorded answer, or else that of `find`, which it records.
  template <typename Find, typename... Operands>
  auto ask(Question::Kind kind, Find find, Operands... operands);

  ClassId idOf(Class* klass);
  FieldId idOf(const Field* field);
  ObjectId idOf(Ref object);  // In the Java state.
  uint32_t numberOf(std::string_view name);
  bool assume(Assumption& assumption);
  int64_t bitsOf(Slot value, classfile::Type type);

  Thread& thread_;
  std::deque<std::pair<Class*, ClassFacts>> classes_;
  std::deque<std::pair<Method*, MethodFacts>> methods_;
  std::deque<FieldFacts> fields_;
  std::vector<Global> objects_;
  std::vector<Global> pinnedMirrors_;  // So that no class is unloaded while it has an id.
  std::unordered_map<const void*, uint32_t> metadataIds_;
  std::vector<std::string> names_;
  std::vector<Assumption*> assumptions_;
  std::vector<Fact> record_;
  std::map<Question, int64_t> answers_;
};

}  // namespace jkiln::jit
