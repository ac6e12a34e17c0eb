#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "classfile/verification/method_context.h"
#include "classfile/verification/static_constraints.h"

namespace jkiln::classfile {

// A method's StackMapTable (JVMS 4.7.4), decoded into slots.
class StackMapTable {
 public:
  // A run of the table's slots. Frames share the runs that the attribute does not change.
  struct Run {
    size_t start = 0;
    size_t size = 0;
  };

  struct Frame {
    uint32_t bci = 0;
    Run locals;
    Run stack;
    bool thisIsUninitialized = false;
  };

  // Reports a malformed attribute to `context`.
  StackMapTable(MethodContext& context, const InstructionStarts& starts, const TypeFrame& entry);

  // In the order of their bcis.
  std::span<const Frame> frames() const { return frames_; }
  // Null if there is none.
  const Frame* frameAt(uint32_t bci) const;
  std::span<const VerificationType> slots(Run run) const {
    return std::span(slots_).subspan(run.start, run.size);
  }

 private:
  uint32_t readFrame(Frame& frame);
  void checkFrame(const Frame& frame);
  void chop(Run& locals, uint32_t count);
  Run readTypes(Run prefix, uint32_t count);
  VerificationType readType();
  void fail(std::string_view problem);

  MethodContext& context_;
  const InstructionStarts& starts_;
  ByteReader reader_;
  std::vector<VerificationType> slots_;
  std::vector<Frame> frames_;
};

}  // namespace jkiln::classfile
