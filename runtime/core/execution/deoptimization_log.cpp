#include "runtime/core/execution/deoptimization_log.h"

#include <fmt/format.h>

#include "classfile/instruction.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/method_events.h"
#include "runtime/heap/object.h"
#include "runtime/model/method_body.h"
#include "runtime/model/runtime_pool.h"

namespace jkiln {

namespace {

using classfile::Op;

// The object whose class the instruction depends on, if it has yet to run. Else null.
Ref testedObject(const CompiledFrame& frame, const DeoptState& state, const MethodBody& body) {
  const DeoptFrame& site = state.frames.back();
  const classfile::Instruction instruction = classfile::decode(body.code.bytes, site.bci);
  size_t depth = 0;
  if (instruction.op == Op::InvokeVirtual || instruction.op == Op::InvokeInterface) {
    depth = classfile::stackEffect(instruction, body.pool.symbols()).poppedSlots;
  } else if (instruction.op == Op::CheckCast || instruction.op == Op::InstanceOf) {
    depth = 1;
  }
  if (state.resume != Resume::Reexecute || depth == 0 || depth > site.stack.size()) return {};
  const StateValue value = site.stack[site.stack.size() - depth];
  return value.kind != StateValue::Kind::VirtualObject ? readValue(frame, value).asRef() : Ref();
}

std::string classesSeenAt(const MethodBody& body, uint32_t bci) {
  std::vector<std::string> names;
  if (const TypeProfile* profile = body.types(bci)) {
    for (const TypeProfile::Row& row : profile->rows) {
      if (const Class* klass = row.klass) names.push_back(klass->javaName());
    }
  }
  return fmt::to_string(fmt::join(names, " "));
}

}  // namespace

void logDeoptimization(const CompiledFrame& frame, const DeoptState& state, DeoptReason reason) {
  const CompiledMethod& code = *frame.code;
  const DeoptFrame& site = state.frames.back();
  Event event = methodEvent(EventKind::Deoptimized, *code.method);
  event.add("id", code.id).add("reason", nameOf(reason));
  addMethod(event, "at", *code.methods[site.methodIndex]);
  event.add("bci", site.bci);
  const MethodBody& body = *code.bodies[site.methodIndex];
  const bool isOfClass = reason == DeoptReason::ClassGuess || reason == DeoptReason::ContextGuess ||
                         reason == DeoptReason::CastCheck;
  if (const Ref object = isOfClass ? testedObject(frame, state, body) : Ref()) {
    event.add("found", object->klass()->javaName()).add("seen", classesSeenAt(body, site.bci));
  }
  event.emit();
}

}  // namespace jkiln
