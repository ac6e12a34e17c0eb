#include "runtime/code/frame_roots.h"

#include "runtime/code/compiled_method.h"
#include "runtime/code/frames.h"
#include "runtime/model/argument_types.h"

namespace jkiln {
namespace {

using classfile::SlotKind;

void visitArguments(Frame& frame, RootVisitor& visitor) {
  Slot* slot = frame.locals;
  for (const classfile::Type type : argumentTypesOf(frame.method())) {
    if (type == classfile::Type::Reference) visitor.visit(slot->object);
    slot += classfile::slotCount(type);
  }
}

void visitSlots(Slot* slots, std::span<const SlotKind> kinds, RootVisitor& visitor) {
  for (size_t index = 0; index < kinds.size(); ++index) {
    if (kinds[index] == SlotKind::Reference) visitor.visit(slots[index].object);
  }
}

// Operands from `calleeLocals` up have become a newer frame's locals, which may hold anything by now.
void visitInterpreted(Frame& frame, const Slot* calleeLocals, RootVisitor& visitor) {
  if (frame.pc == nullptr) {
    visitArguments(frame, visitor);
    return;
  }
  const classfile::FrameKinds kinds = frame.body->referenceMap().at(frame.bci());
  visitSlots(frame.locals, kinds.locals, visitor);
  if (frame.hasEmptyStack) return;
  const size_t depth = std::min<size_t>(kinds.stack.size(), calleeLocals - frame.operands());
  visitSlots(frame.operands(), kinds.stack.first(depth), visitor);
}

// The table lists the derived pointers first. They are kept as distances while their bases move.
void visitCompiled(const CompiledFrame& frame, RootVisitor& visitor) {
  const SafepointTable& table = frame.code->safepoints;
  bool hasDerived = false;
  table.forEachReference(*frame.safepoint, [&](ReferenceSlot slot) {
    if (slot.derived == slot.base) return visitor.visit(frame.slot<Object*>(slot.base));
    frame.slot<uintptr_t>(slot.derived) -= frame.slot<uintptr_t>(slot.base);
    hasDerived = true;
  });
  if (hasDerived) addBasesToDerived(frame);
}

}  // namespace

void FrameRoots::visitThread(Thread& thread, RootVisitor& visitor) {
  const Slot* calleeLocals = freeSlots(thread);
  for (PhysicalFrames frames(thread); !frames.done(); frames.next()) {
    if (frames.isCompiled()) {
      visitCompiled(frames.compiled(), visitor);
    } else {
      visitInterpreted(*frames.interpreted(), calleeLocals, visitor);
      calleeLocals = frames.interpreted()->locals;
    }
  }
}

}  // namespace jkiln
