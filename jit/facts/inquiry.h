#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jit/facts/question.h"
#include "jit/ir/ids.h"
#include "runtime/base/containment.h"
#include "runtime/heap/global.h"
#include "runtime/model/class.h"
#include "runtime/model/method_body.h"
#include "runtime/threads/thread.h"

namespace jkiln::jit {

// A JavaScope, unless the thread is in one already.
class HeapScope {
 public:
  explicit HeapScope(Thread& thread) {
    if (thread.state.load(std::memory_order_relaxed) != ThreadState::Java) scope_.emplace(thread);
  }

 private:
  Containment::Pause pause_;
  std::optional<JavaScope> scope_;
};

// Puts questions to the running VM, for one piece of code: to compile it, or to see whether stored code fits.
// Things get their ids in the order in which answers first name them, a member's holder with it. So where the
// same questions get the same numbers, they lead to things that are related in the same ways.
class Inquiry {
 public:
  static constexpr MethodId kRoot{1};

  Inquiry(Thread& thread, Method* root);

  // Nothing if it is not known yet, or cannot be promised. Code that is made for that case is right in all.
  // The thread is in the Native state.
  std::optional<int64_t> answer(const Question& question, std::span<const std::string> names);
  // For Kind::SeenClass. The thread is in the Java state.
  ClassId idOf(Class* klass);

  // By id, less one. No class is unloaded while it is here.
  std::span<Class* const> classes() const { return classes_; }
  std::span<Method* const> methods() const { return methods_; }
  std::span<const Field* const> fields() const { return fields_; }
  const std::vector<Assumption*>& assumptions() const { return assumptions_; }

  Class* operator[](ClassId klass) const { return classes_[indexOf(klass)]; }
  Method* operator[](MethodId method) const { return methods_[indexOf(method)]; }
  const Field* operator[](FieldId field) const { return fields_[indexOf(field)]; }
  // Those whose work the code does.
  std::span<const Method* const> embodied() const { return embodied_; }
  // False if one of the classes has been redefined since, or one of those methods is now watched. The thread
  // is in the Java state.
  bool isStillTrue() const;

  // The one that a class with a file had when it was first named. It stays in memory.
  const RuntimePool& versionOf(ClassId klass) const { return *versions_[indexOf(klass)]; }
  uint64_t fingerprintOf(ClassId klass) const;
  // These two are of that version. The holder is linked.
  const MethodBody& bodyOf(MethodId method) const;
  // Null if it has none yet, and so has never run.
  const MethodBody* bodyIfMade(MethodId method) const;
  // Reading it needs the Java state.
  Handle operator[](ObjectId object) const { return objects_[indexOf(object)]; }

  template <typename Id>
  static size_t indexOf(Id id) {
    return static_cast<size_t>(id) - 1;
  }

 private:
  using Answer = std::optional<int64_t>;

  Answer answerOfMethod(Question::Kind kind, MethodId id, uint32_t place);
  Answer answerOfCall(Question::Kind kind, const MethodBody& from, uint32_t bci);
  Answer answerOfClass(const Question& question, Class* klass);
  Answer answerOfObject(const Question& question, Ref object);
  Answer classNamed(ClassId from, std::string_view name);
  Answer exactClassOf(Class* klass);

  // Zero for null.
  int64_t numberOf(Class* klass);
  int64_t numberOf(Method* method);
  int64_t numberOf(const Field* field);
  int64_t numberOf(Ref object);
  int64_t numberOf(Slot value, classfile::Type type);
  bool assume(Assumption& assumption);

  Thread& thread_;
  std::vector<Class*> classes_;
  std::vector<Method*> methods_;
  std::vector<const RuntimePool*> versions_;        // By class.
  std::vector<const RuntimePool*> methodVersions_;  // By method.
  std::vector<const Method*> embodied_;
  std::vector<const Field*> fields_;
  std::vector<Global> objects_;
  std::vector<Global> keepers_;
  std::vector<Assumption*> assumptions_;
};

// The instance field of the class or a superclass, or the static field of the class itself. Null if none.
const Field* findFieldAt(const Class* klass, uint32_t offset, bool isStatic);

}  // namespace jkiln::jit
