#pragma once

#include <any>
#include <map>
#include <string>
#include <type_traits>

#include "jit/ir/facts.h"
#include "runtime/base/check.h"

namespace jkiln::jit {

// Answers by the text of their questions.
using StoredAnswers = std::map<std::string, std::any>;

// With a source, it stores what that answers. With none it has only the stored answers, and any other
// question is fatal.
class StoredFacts final : public Facts {
 public:
  StoredFacts(StoredAnswers& answers, Facts* source) : answers_(answers), source_(source) {}

 private:
  static std::string textOf(std::string_view name) { return std::string(name); }
  template <typename Number>
    requires std::is_scalar_v<Number>
  static std::string textOf(Number number) {
    return std::to_string(static_cast<int64_t>(number));
  }
  static std::string questionOf(const std::string& name, const auto&... operands) {
    return (name + ... + (" " + textOf(operands)));
  }

  template <typename Ask>
  const std::invoke_result_t<Ask>& answer(const std::string& question, Ask ask) {
    if (!answers_.contains(question)) {
      if (source_ == nullptr) fatal("no answer is stored for {}", question);
      answers_[question] = ask();
    }
    return *std::any_cast<std::invoke_result_t<Ask>>(&answers_[question]);
  }

 public:
  const ClassFacts& about(ClassId klass) override {
    return answer(questionOf("aboutClass", klass), [&] { return source_->about(klass); });
  }
  const MethodFacts& about(MethodId method) override {
    return answer(questionOf("aboutMethod", method), [&] { return source_->about(method); });
  }
  const FieldFacts& about(FieldId field) override {
    return answer(questionOf("aboutField", field), [&] { return source_->about(field); });
  }
  ClassId classAt(MethodId from, uint32_t poolIndex) override {
    return answer(questionOf("classAt", from, poolIndex), [&] { return source_->classAt(from, poolIndex); });
  }
  FieldId fieldAt(MethodId from, uint32_t bci) override {
    return answer(questionOf("fieldAt", from, bci), [&] { return source_->fieldAt(from, bci); });
  }
  std::optional<CallFacts> callAt(MethodId from, uint32_t bci) override {
    return answer(questionOf("callAt", from, bci), [&] { return source_->callAt(from, bci); });
  }
  std::optional<Constant> constantAt(MethodId from, uint32_t poolIndex) override {
    return answer(questionOf("constantAt", from, poolIndex),
                  [&] { return source_->constantAt(from, poolIndex); });
  }
  ClassId classNamed(ClassId from, std::string_view name) override {
    return answer(questionOf("classNamed", from, name), [&] { return source_->classNamed(from, name); });
  }
  FieldId fieldNamed(ClassId holder, std::string_view name, std::string_view descriptor) override {
    return answer(questionOf("fieldNamed", holder, name, descriptor),
                  [&] { return source_->fieldNamed(holder, name, descriptor); });
  }
  FieldId fieldAtOffset(ClassId klass, uint32_t offset, bool isStatic) override {
    return answer(questionOf("fieldAtOffset", klass, offset, isStatic),
                  [&] { return source_->fieldAtOffset(klass, offset, isStatic); });
  }
  bool isInitialized(ClassId klass) override {
    return answer(questionOf("isInitialized", klass), [&] { return source_->isInitialized(klass); });
  }
  bool isSubtype(ClassId klass, ClassId target) override {
    return answer(questionOf("isSubtype", klass, target), [&] { return source_->isSubtype(klass, target); });
  }
  ClassId superclassOf(ClassId klass) override {
    return answer(questionOf("superclassOf", klass), [&] { return source_->superclassOf(klass); });
  }
  ClassId componentOf(ClassId array) override {
    return answer(questionOf("componentOf", array), [&] { return source_->componentOf(array); });
  }
  ClassId arrayOf(ClassId component) override {
    return answer(questionOf("arrayOf", component), [&] { return source_->arrayOf(component); });
  }
  ClassId primitiveArrayOf(classfile::Type element) override {
    return answer(questionOf("primitiveArrayOf", element),
                  [&] { return source_->primitiveArrayOf(element); });
  }
  ObjectId mirrorOf(ClassId klass) override {
    return answer(questionOf("mirrorOf", klass), [&] { return source_->mirrorOf(klass); });
  }
  MethodId select(ClassId receiver, MethodId resolved) override {
    return answer(questionOf("select", receiver, resolved),
                  [&] { return source_->select(receiver, resolved); });
  }
  ClassId assumeExactClass(ClassId klass) override {
    return answer(questionOf("assumeExactClass", klass), [&] { return source_->assumeExactClass(klass); });
  }
  bool assumeNotOverridden(MethodId method) override {
    return answer(questionOf("assumeNotOverridden", method),
                  [&] { return source_->assumeNotOverridden(method); });
  }
  bool assumeUnchanged(MethodId method) override {
    return answer(questionOf("assumeUnchanged", method), [&] { return source_->assumeUnchanged(method); });
  }
  bool assumeNotRewritten(FieldId field) override {
    return answer(questionOf("assumeNotRewritten", field),
                  [&] { return source_->assumeNotRewritten(field); });
  }
  ObjectId assumeCallSiteTarget(ObjectId callSite) override {
    return answer(questionOf("assumeCallSiteTarget", callSite),
                  [&] { return source_->assumeCallSiteTarget(callSite); });
  }
  ClassId classOf(ObjectId object) override {
    return answer(questionOf("classOf", object), [&] { return source_->classOf(object); });
  }
  ClassId mirroredClass(ObjectId object) override {
    return answer(questionOf("mirroredClass", object), [&] { return source_->mirroredClass(object); });
  }
  std::optional<int32_t> lengthOf(ObjectId array, Worth worth) override {
    return answer(questionOf("lengthOf", array, worth), [&] { return source_->lengthOf(array, worth); });
  }
  std::optional<Constant> read(ObjectId object, uint32_t offset, classfile::Type type, Constancy constancy,
                               Worth worth) override {
    return answer(questionOf("read", object, offset, type, constancy, worth),
                  [&] { return source_->read(object, offset, type, constancy, worth); });
  }
  MethodId methodOfHandle(ObjectId handle) override {
    return answer(questionOf("methodOfHandle", handle), [&] { return source_->methodOfHandle(handle); });
  }
  MethodId methodOfMemberName(ObjectId memberName) override {
    return answer(questionOf("methodOfMemberName", memberName),
                  [&] { return source_->methodOfMemberName(memberName); });
  }
  MethodHandleOffsets handleOffsets() override {
    return answer(questionOf("handleOffsets"), [&] { return source_->handleOffsets(); });
  }
  MethodCounts historyOf(MethodId method) override {
    return answer(questionOf("historyOf", method), [&] { return source_->historyOf(method); });
  }
  bool wasReached(MethodId method, uint32_t bci) override {
    return answer(questionOf("wasReached", method, bci), [&] { return source_->wasReached(method, bci); });
  }
  bool hasFailed(MethodId method, uint32_t bci, DeoptReason reason) override {
    return answer(questionOf("hasFailed", method, bci, reason),
                  [&] { return source_->hasFailed(method, bci, reason); });
  }
  BranchCounts branchCounts(MethodId method, uint32_t bci) override {
    return answer(questionOf("branchCounts", method, bci),
                  [&] { return source_->branchCounts(method, bci); });
  }
  std::vector<uint32_t> switchCounts(MethodId method, uint32_t bci, uint32_t rows) override {
    return answer(questionOf("switchCounts", method, bci, rows),
                  [&] { return source_->switchCounts(method, bci, rows); });
  }
  SeenTypes seenTypes(MethodId method, uint32_t bci) override {
    return answer(questionOf("seenTypes", method, bci), [&] { return source_->seenTypes(method, bci); });
  }

 private:
  StoredAnswers& answers_;
  Facts* source_;
};

}  // namespace jkiln::jit
