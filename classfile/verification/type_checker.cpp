#include "classfile/verification/type_checker.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "classfile/debug_tables.h"
#include "classfile/verification/instruction_rules.h"
#include "classfile/verification/stack_map_table.h"

namespace jkiln::classfile {
namespace {

using Slots = std::span<const VerificationType>;

class TypeChecker {
 public:
  TypeChecker(MethodContext& context, const InstructionStarts& starts)
      : context_(context),
        code_(context.method().code),
        frame_(context.entryFrame()),
        table_(context, starts, frame_),
        rules_(context, code_, frame_) {
    for (const Handler& handler : code_.handlers) {
      waiting_.push_back(&handler);
    }
    std::ranges::sort(waiting_, std::greater(),
                      [](const Handler* row) { return std::pair(row->startBci, row); });
  }

  void run() {
    std::span<const StackMapTable::Frame> upcoming = table_.frames();
    bool reachedByFallingThrough = true;
    for (uint32_t bci = 0; bci < code_.size() && !context_.failed();) {
      context_.moveTo(bci);
      if (!upcoming.empty() && upcoming.front().bci == bci) {
        if (reachedByFallingThrough)
          checkFlow(bci, frame_.stack, "Instruction type does not match stack map at");
        adopt(upcoming.front());
        upcoming = upcoming.subspan(1);
      } else if (!reachedByFallingThrough) {
        context_.fail("Expecting a stack map frame", "Expected stackmap frame at this location.");
      }
      const Instruction instruction = decode(code_.bytes, bci);
      checkInstruction(instruction);
      reachedByFallingThrough = fallsThrough(instruction.flow());
      bci = instruction.nextBci();
    }
    if (reachedByFallingThrough) context_.fail("Control flow falls through code end");
  }

 private:
  void checkInstruction(const Instruction& instruction) {
    context_.passInstruction(frame_);
    findCoveringHandlers(instruction.bci);
    checkHandlers(instruction.bci);
    const bool thisWasUninitialized = frame_.thisIsUninitialized;
    rules_.apply(instruction);
    localsChanged_ = isLocalStore(instruction.op) || instruction.op == Op::New;
    if (!code_.handlers.empty() && rules_.callsConstructor(instruction)) {
      // A constructor call that throws has not initialized `this`.
      const bool thisIsUninitialized = std::exchange(frame_.thisIsUninitialized, thisWasUninitialized);
      localsChanged_ = true;
      checkHandlers(instruction.bci);
      frame_.thisIsUninitialized = thisIsUninitialized;
    }
    forEachTarget(code_.bytes, instruction, [&](uint32_t target) {
      checkFlow(target, frame_.stack, "Inconsistent stackmap frames at branch target");
    });
  }

  void findCoveringHandlers(uint32_t bci) {
    std::erase_if(covering_, [&](const Handler* handler) { return handler->endBci <= bci; });
    for (; !waiting_.empty() && waiting_.back()->startBci <= bci; waiting_.pop_back()) {
      covering_.insert(std::ranges::upper_bound(covering_, waiting_.back()), waiting_.back());
    }
  }

  // A handler sees only the locals, so it needs no new check while they stay the same.
  void checkHandlers(uint32_t bci) {
    for (const Handler* handler : covering_) {
      if (!localsChanged_ && bci != handler->startBci) continue;
      const VerificationType exception[] = {context_.caughtType(handler->catchType)};
      checkFlow(handler->handlerBci, exception, "Stack map does not match the one at exception handler");
    }
  }

  // Checks that the current locals, with `stack`, may flow to `bci`. The bci completes `problem`.
  void checkFlow(uint32_t bci, Slots stack, std::string_view problem) {
    if (context_.failed()) return;
    const StackMapTable::Frame* target = table_.frameAt(bci);
    if (target == nullptr) {
      return context_.fail(fmt::format("Expecting a stackmap frame at branch target {}", bci),
                           "Expected stackmap frame at this location.");
    }
    context_.spend(1 + target->locals.size + target->stack.size);
    if (const std::optional<std::string> reason = findMismatch(*target, stack)) {
      context_.fail(fmt::format("{} {}", problem, bci), *reason);
    }
  }

  std::optional<std::string> findMismatch(const StackMapTable::Frame& target, Slots stack) const {
    if (stack.size() != target.stack.size) return "Current frame's stack size doesn't match stackmap.";
    if (auto reason = findMismatch("locals", frame_.locals, table_.slots(target.locals))) return reason;
    if (auto reason = findMismatch("stack", stack, table_.slots(target.stack))) return reason;
    if (frame_.thisIsUninitialized && !target.thisIsUninitialized) {
      return "Current frame's flags are not assignable to stack map frame's.";
    }
    return std::nullopt;
  }

  std::optional<std::string> findMismatch(std::string_view part, Slots current, Slots declared) const {
    for (size_t slot = 0; slot < declared.size(); ++slot) {
      const VerificationType actual = slot < current.size() ? current[slot] : VerificationType();
      if (context_.isAssignable(actual, declared[slot])) continue;
      return fmt::format("Type {0} (current frame, {2}[{3}]) is not assignable to {1} (stack map, {2}[{3}])",
                         actual.toString(), declared[slot].toString(), part, slot);
    }
    return std::nullopt;
  }

  void adopt(const StackMapTable::Frame& declared) {
    const Slots locals = table_.slots(declared.locals);
    const Slots stack = table_.slots(declared.stack);
    context_.spend(locals.size() + stack.size());
    frame_.locals.assign(locals.begin(), locals.end());
    frame_.stack.assign(stack.begin(), stack.end());
    frame_.thisIsUninitialized = declared.thisIsUninitialized;
    localsChanged_ = true;
  }

  MethodContext& context_;
  const Code& code_;
  TypeFrame frame_;
  StackMapTable table_;
  InstructionRules rules_;
  std::vector<const Handler*> waiting_;   // Those whose ranges have not begun; the next is last.
  std::vector<const Handler*> covering_;  // In the order of the table.
  bool localsChanged_ = true;
};

// Old compilers were careless about this, so type inference does not ask it.
void checkLocalVariableRanges(MethodContext& context, const InstructionStarts& starts) {
  for (const Attribute attribute : context.method().code.attributes) {
    if (attribute.name != "LocalVariableTable") continue;
    for (const LocalVariable variable : LocalVariables::from(attribute.content)) {
      if (starts.contains(variable.startBci) && starts.endsRange(variable.endBci())) continue;
      context.failFormat(
          fmt::format("Illegal local variable table range {} to {}", variable.startBci, variable.endBci()));
    }
  }
}

}  // namespace

void verifyByTypeChecking(MethodContext& context, const InstructionStarts& starts) {
  checkLocalVariableRanges(context, starts);
  TypeChecker(context, starts).run();
}

}  // namespace jkiln::classfile
