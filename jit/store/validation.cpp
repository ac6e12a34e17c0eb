#include "jit/store/validation.h"

#include <algorithm>

#include "jit/facts/vm_facts.h"
#include "runtime/heap/object.h"
#include "runtime/library/class_object.h"
#include "runtime/model/fingerprints.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln::jit {
namespace {

using Kind = Question::Kind;

bool isRead(const Question& question) {
  return question.kind == Kind::ReadFinal || question.kind == Kind::ReadStable;
}

bool readsReference(const Question& question) {
  return isRead(question) && static_cast<classfile::Type>(question.operands[2]) == classfile::Type::Reference;
}

class Validation {
 public:
  Validation(Thread& thread, const Evidence& evidence, Inquiry& inquiry)
      : thread_(thread), evidence_(evidence), inquiry_(inquiry) {}

  std::optional<Objection> run() {
    if (std::optional<Objection> objection = compareNewThings()) return objection;
    for (const Fact& fact : evidence_.facts) {
      const std::optional<int64_t> answer = ask(fact);
      if (answer != fact.answer) return objectTo(fact, answer.has_value());
      if (std::optional<Objection> objection = compareNewThings()) return objection;
    }
    return std::nullopt;
  }

 private:
  const Evidence::ClassEntry& classEntry(int64_t id) const { return evidence_.classes[Inquiry::indexOf(id)]; }

  std::optional<int64_t> ask(const Fact& fact) {
    if (fact.question.kind != Kind::SeenClass) return inquiry_.answer(fact.question, evidence_.names);
    const HeapScope scope(thread_);
    Class* klass = the<LoadedClasses>().byFingerprint.find(classEntry(fact.answer).fingerprint,
                                                           inquiry_[Inquiry::kRoot]->holder->loader);
    if (klass == nullptr) return std::nullopt;
    return std::to_underlying(inquiry_.idOf(klass));
  }

  // Each must be what it was before another question is asked about it.
  std::optional<Objection> compareNewThings() {
    for (const Class* klass : inquiry_.classes().subspan(comparedClasses_)) {
      if (comparedClasses_ == evidence_.classes.size() ||
          inquiry_.fingerprintOf(static_cast<ClassId>(comparedClasses_ + 1)) !=
              evidence_.classes[comparedClasses_].fingerprint) {
        return Objection{"changed-class", klass->javaName()};
      }
      ++comparedClasses_;
    }
    for (const Method* method : inquiry_.methods().subspan(comparedMethods_)) {
      if (!isNext(evidence_.methods, comparedMethods_, fingerprintOf(*method)))
        return Objection{"changed-link", method->fullName()};
    }
    for (const Field* field : inquiry_.fields().subspan(comparedFields_)) {
      if (!isNext(evidence_.fields, comparedFields_, fingerprintOf(*field)))
        return Objection{"changed-link", nameOf(*field)};
    }
    return std::nullopt;
  }

  static bool isNext(const std::vector<uint64_t>& expected, size_t& next, uint64_t fingerprint) {
    if (next == expected.size()) return false;
    return expected[next++] == fingerprint;
  }

  static std::string nameOf(const Field& field) {
    return field.holder->javaName().append(".").append(field.name());
  }

  Objection objectTo(const Fact& fact, bool isAnswered) {
    const Question& question = fact.question;
    switch (question.kind) {
      case Kind::NotOverridden:
      case Kind::ExactClass: return {"new-subclass", subjectOf(fact)};
      case Kind::NotRewritten: return {"changed-constant", nameOf(*inquiry_[FieldId{question.operands[0]}])};
      // These change as a program runs, and may yet come to what they were.
      case Kind::CallSiteTarget:
      case Kind::MethodOfHandle: return {Objection::kNotYetKnown, subjectOf(fact)};
      default: break;
    }
    if (!isAnswered) return {Objection::kNotYetKnown, subjectOf(fact)};
    if (!isRead(question) && question.kind != Kind::Length) return {"changed-link", subjectOf(fact)};
    const Field* field = readsReference(question) ? nullptr : staticFieldBehind(question);
    return {"changed-constant", field != nullptr ? nameOf(*field) : subjectOf(fact), field};
  }

  std::string subjectOf(const Fact& fact) {
    const auto [subject, second, third] = fact.question.operands;
    if (fact.question.kind == Kind::SeenClass) return classEntry(fact.answer).name;
    if (fact.question.kind == Kind::ClassNamed) return classfile::dottedName(evidence_.names[second]);
    if (fact.question.isOfMethod()) return inquiry_[MethodId{subject}]->fullName();
    if (fact.question.isOfClass()) return inquiry_[ClassId{subject}]->javaName();
    if (fact.question.kind >= Kind::PrimitiveArrayOf) return "";
    const HeapScope scope(thread_);
    return inquiry_[ObjectId{subject}]->klass()->javaName();
  }

  // Where the chain of reads that ends in this question starts. Method handles are worth compiling anew in
  // each run, and the hidden classes behind them share their bytes but not their constants.
  const Field* staticFieldBehind(Question question) {
    const HeapScope scope(thread_);
    while (true) {
      const uint32_t id = question.operands[0];
      const Ref object = inquiry_[ObjectId{id}].get();
      if (object->klass()->name.starts_with("java/lang/invoke/")) return nullptr;
      if (object->klass()->shape == Shape::Mirror) {
        const Class* holder = classOfMirror(object);
        return holder->isHidden ? nullptr : findFieldAt(holder, question.operands[1], true);
      }
      const auto source = std::ranges::find_if(evidence_.facts, [&](const Fact& fact) {
        return readsReference(fact.question) && fact.answer == id && fact.question.operands[0] < id;
      });
      if (source == evidence_.facts.end()) return nullptr;
      question = source->question;
    }
  }

  Thread& thread_;
  const Evidence& evidence_;
  Inquiry& inquiry_;
  size_t comparedClasses_ = 0;
  size_t comparedMethods_ = 0;
  size_t comparedFields_ = 0;
};

}  // namespace

Evidence evidenceOf(const VmFacts& facts) {
  const Inquiry& inquiry = facts.inquiry();
  Evidence evidence{.names = facts.names(), .facts = {facts.record().begin(), facts.record().end()}};
  for (const Class* klass : inquiry.classes()) {
    evidence.classes.push_back(
        {.fingerprint = inquiry.fingerprintOf(static_cast<ClassId>(evidence.classes.size() + 1)),
         .name = klass->isHidden ? classfile::dottedName(klass->file->name) : klass->javaName()});
  }
  for (const Method* method : inquiry.methods()) {
    evidence.methods.push_back(fingerprintOf(*method));
  }
  for (const Field* field : inquiry.fields()) {
    evidence.fields.push_back(fingerprintOf(*field));
  }
  for (const auto& [question, answer] : evidence.facts) {
    if (question.kind != Kind::IsInitialized) continue;
    evidence.classes[Inquiry::indexOf(question.operands[0])].leastState = ClassState::Initialized;
  }
  return evidence;
}

std::optional<Objection> validate(Thread& thread, const Evidence& evidence, Inquiry& inquiry) {
  return Validation(thread, evidence, inquiry).run();
}

size_t firstAwaitedClass(const Evidence& evidence, size_t start) {
  const auto isReady = [](const Evidence::ClassEntry& entry) {
    const auto isFarEnough = [&](const Class* klass) { return klass->state >= entry.leastState; };
    return the<LoadedClasses>().byFingerprint.find(entry.fingerprint, isFarEnough) != nullptr;
  };
  return std::find_if_not(evidence.classes.begin() + start, evidence.classes.end(), isReady) -
         evidence.classes.begin();
}

}  // namespace jkiln::jit
