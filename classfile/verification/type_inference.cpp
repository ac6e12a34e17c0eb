#include "classfile/verification/type_inference.h"

#include <set>
#include <utility>

#include <fmt/core.h>

#include "classfile/control_flow.h"
#include "classfile/scratch_arena.h"
#include "classfile/subroutines.h"
#include "classfile/verification/instruction_rules.h"

namespace jkiln::classfile {
namespace {

using Kind = VerificationType::Kind;
using Slots = std::span<const VerificationType>;

class TypeInference {
 public:
  TypeInference(MethodContext& context, const Code& code, const ControlFlow& flow)
      : context_(context),
        code_(code),
        flow_(flow),
        entryFrames_(flow.blocks().size()),
        frame_(context.entryFrame()),
        rules_(context, code, frame_) {}

  void run() {
    flowInto(0, {});
    while (!pending_.empty() && !context_.failed()) {
      const BlockId id = flow_.reversePostOrder()[*pending_.begin()];
      pending_.erase(pending_.begin());
      frame_ = *entryFrames_[id];
      context_.spend(frame_.locals.size() + frame_.stack.size());
      visit(flow_.block(id));
    }
  }

 private:
  void visit(const BasicBlock& block) {
    bool localsChanged = true;
    for (uint32_t bci = block.startBci; bci < block.endBci && !context_.failed();) {
      context_.moveTo(code_.originalBci(bci));
      const Instruction instruction = decode(code_.bytes, bci);
      context_.passInstruction(frame_);
      if (localsChanged) flowIntoHandlers(block);
      rules_.apply(instruction);
      localsChanged = isLocalStore(instruction.op) || instruction.op == Op::New;
      if (rules_.callsConstructor(instruction)) flowIntoHandlers(block);
      bci = instruction.nextBci();
      if (bci == code_.size() && fallsThrough(instruction.flow()))
        context_.fail("Falling off the end of the code");
    }
    for (const BlockId successor : block.successors) {
      flowInto(successor, frame_.stack);
    }
  }

  void flowIntoHandlers(const BasicBlock& block) {
    for (const HandlerEdge& handler : block.handlers) {
      if (code_.maxStack == 0)
        context_.fail("Operand stack overflow", "There is no room for a caught exception.");
      const VerificationType exception[] = {context_.caughtType(handler.catchType)};
      flowInto(handler.block, exception);
    }
  }

  // Merges the current locals, with `stack`, into a block's entry.
  void flowInto(BlockId id, Slots stack) {
    if (context_.failed()) return;
    std::optional<TypeFrame>& entry = entryFrames_[id];
    bool changed = true;
    context_.spend(1 + (entry ? entry->locals : frame_.locals).size() + stack.size());
    if (entry) {
      changed = mergeStack(*entry, stack);
      changed |= mergeLocals(*entry);
    } else {
      context_.keepSlots(frame_.locals.size() + stack.size());
      entry = {.locals = frame_.locals,
               .stack = {stack.begin(), stack.end()},
               .thisIsUninitialized = frame_.thisIsUninitialized};
    }
    if (changed) pending_.insert(flow_.block(id).order);
  }

  bool mergeStack(TypeFrame& entry, Slots stack) {
    if (entry.stack.size() != stack.size()) {
      context_.fail(fmt::format("Inconsistent stack height {} != {}", stack.size(), entry.stack.size()));
      return false;
    }
    bool changed = false;
    for (size_t slot = 0; slot < stack.size() && !context_.failed(); ++slot) {
      const VerificationType earlier = entry.stack[slot];
      changed |= widen(entry.stack[slot], stack[slot]);
      if (entry.stack[slot].is(Kind::Top)) {
        context_.failAssignment("Mismatched stack types", stack[slot], fmt::format("stack[{}]", slot),
                                earlier.toString());
      }
    }
    return changed;
  }

  bool mergeLocals(TypeFrame& entry) {
    bool changed = frame_.thisIsUninitialized && !entry.thisIsUninitialized;
    entry.thisIsUninitialized |= frame_.thisIsUninitialized;
    for (size_t slot = 0; slot < entry.locals.size() && !context_.failed(); ++slot) {
      changed |= widen(entry.locals[slot], frame_.local(slot));
    }
    return changed;
  }

  bool widen(VerificationType& type, VerificationType incoming) {
    const VerificationType merged = context_.relations().merge(type, incoming);
    return std::exchange(type, merged) != merged;
  }

  MethodContext& context_;
  const Code& code_;
  const ControlFlow& flow_;
  std::vector<std::optional<TypeFrame>> entryFrames_;
  std::set<uint32_t> pending_;  // Positions in reverse post order.
  TypeFrame frame_;
  InstructionRules rules_;
};

}  // namespace

void verifyByTypeInference(MethodContext& context) {
  context.moveTo(0);
  const Code& original = context.method().code;
  ScratchArena arena;
  const auto code = usesSubroutines(original) ? inlineSubroutines(original, arena.allocator()) : original;
  if (!code) return context.fail(code.error());
  const ControlFlow flow(*code);
  TypeInference(context, *code, flow).run();
}

}  // namespace jkiln::classfile
