#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "classfile/class_file.h"
#include "classfile/limits.h"
#include "classfile/verification/type_relations.h"
#include "classfile/verification/verification_type.h"
#include "classfile/verifier.h"

namespace jkiln::classfile {

// The types in a frame before or after one instruction.
struct TypeFrame {
  std::vector<VerificationType> locals;  // Those beyond the end are Top.
  std::vector<VerificationType> stack;
  bool thisIsUninitialized = false;

  VerificationType local(size_t slot) const {
    return slot < locals.size() ? locals[slot] : VerificationType();
  }
};

// Appends the one or two slots of a value.
inline void appendSlots(std::vector<VerificationType>& slots, VerificationType type) {
  slots.push_back(type);
  if (type.isTwoSlots()) slots.emplace_back(VerificationType::Kind::SecondHalf);
}

// One method under verification. The first failure sticks, and later ones are ignored: so a rule can go on to
// the end of its instruction with a made-up type, and only the loops ask whether all is still well.
class MethodContext {
 public:
  MethodContext(const ClassFile& file, const MethodInfo& method, TypeRelations& relations)
      : file_(file), method_(method), relations_(relations) {}

  const ClassFile& file() const { return file_; }
  const ConstantPool& pool() const { return file_.pool; }
  const MethodInfo& method() const { return method_; }
  TypeRelations& relations() const { return relations_; }
  VerificationType currentType() const { return VerificationType::ofClass(file_.name); }
  VerificationType caughtType(uint16_t catchType) const;
  TypeFrame entryFrame() const;

  // False after a failure, when no more classes may be loaded.
  bool isAssignable(VerificationType from, VerificationType to) const {
    return from == to || (!failed() && relations_.isAssignable(from, to));
  }

  // The instruction that failures are reported at, by its bci in the class file.
  void moveTo(uint32_t bci) { bci_ = bci; }
  void fail(std::string_view problem, std::string_view reason = {});
  void failFormat(std::string_view problem);
  // `place` is like "stack[0]".
  void failAssignment(std::string_view problem, VerificationType actual, std::string_view place,
                      std::string_view expected);

  // These fail once the method or its class has passed one of classfile/limits.h.
  void spend(size_t steps) {
    if (!relations_.budget().spend(steps)) failLimit("steps for this class", relations_.budget().total());
  }
  void keepSlots(size_t count) {
    keptSlots_ += count;
    if (keptSlots_ > kMaxKeptSlots) failLimit("slots in the frames at branch targets", kMaxKeptSlots);
  }
  void passInstruction(const TypeFrame& frame) {
    frameArea_ += frame.locals.size() + frame.stack.size();
    if (frameArea_ > kMaxFrameArea) failLimit("slots in the frames of all instructions", kMaxFrameArea);
    spend(1 + (frame.locals.size() + frame.stack.size()) / kSlotsPerStep);
  }

  bool failed() const { return error_.has_value() || relations_.hasFailed(); }
  std::expected<void, VerifyError> result() const;

 private:
  // Few instructions search their whole frame.
  static constexpr size_t kSlotsPerStep = 16;

  [[gnu::cold]] void failLimit(std::string_view what, size_t limit);

  const ClassFile& file_;
  const MethodInfo& method_;
  TypeRelations& relations_;
  uint32_t bci_ = 0;
  size_t keptSlots_ = 0;
  size_t frameArea_ = 0;
  std::optional<VerifyError> error_;
};

}  // namespace jkiln::classfile
