#pragma once

#include <string_view>
#include <unordered_map>

#include "classfile/verification/step_budget.h"
#include "classfile/verification/verification_type.h"
#include "classfile/verifier.h"

namespace jkiln::classfile {

// Questions about types that may need classes. A class is loaded only when names cannot settle the question,
// for programs rely on verifying code that mentions absent classes. Once a load has failed, nothing more is
// loaded, and the answers mean nothing.
class TypeRelations {
 public:
  enum class Member : uint8_t { Field, Method };

  TypeRelations(const ClassFile& file, ClassHierarchy& hierarchy)
      : file_(file), hierarchy_(hierarchy), budget_(file) {}

  // JVMS 4.10.1.2: any class is assignable to any interface.
  bool isAssignable(VerificationType from, VerificationType to);
  // The nearest type that both are assignable to; Top if there is none (JVMS 4.10.2.2).
  VerificationType merge(VerificationType a, VerificationType b);

  // Whether `reference` names a superclass's protected member in another run-time package (JVMS 4.10.1.8).
  bool needsProtectedCheck(const MemberRef& reference, Member member);
  // Whether `receiver` may be used to reach such a member.
  bool passesProtectedCheck(VerificationType receiver);

  // Walks of the hierarchy are charged to it here. The caller finds out when it next spends.
  StepBudget& budget() { return budget_; }

  bool hasFailed() const { return !unloadableClass_.empty(); }
  std::string_view unloadableClass() const { return unloadableClass_; }

 private:
  using LoadedClass = ClassHierarchy::LoadedClass;

  bool isAssignableToClass(VerificationType from, std::string_view name);
  std::string_view commonSuperclass(std::string_view a, std::string_view b);
  bool isSubclass(LoadedClass subclass, LoadedClass superclass);
  LoadedClass superclassOf(LoadedClass subclass);
  LoadedClass load(std::string_view name);

  const ClassFile& file_;
  ClassHierarchy& hierarchy_;
  StepBudget budget_;
  std::unordered_map<std::string_view, LoadedClass> loaded_;
  std::string_view unloadableClass_;
};

}  // namespace jkiln::classfile
