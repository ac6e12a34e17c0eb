#include "interpreter/activation.h"
#include "interpreter/fusion.h"
#include "runtime/execution/instructions.h"

// Calls. The operand is the number of slots that the arguments take. Once linked, the second cell says what
// to call, and the third is the profile. A handler passes the chosen method on in the free slot at `sp`.
namespace jkiln::interpreter {
namespace {

using classfile::Op;

Method* calleeAt(const Slot* sp) { return reinterpret_cast<Method*>(sp->bits); }
void setCallee(Slot* sp, const Method* method) { *sp = reinterpret_cast<uintptr_t>(method); }

[[gnu::noinline]] JKILN_HANDLER(enterSlowly) {
  Method* method = calleeAt(sp);
  const Continuation next =
      continuationOf(thread, beginCall(thread, method, sp - method->argumentSlots, Caller::Interpreter),
                     Caller::Interpreter);
  [[clang::musttail]] return next.handler(next.pc, next.sp, next.locals, thread);
}

// Only a method that has been interpreted before, and has no compiled code, has a limit above zero.
[[gnu::always_inline]] JKILN_HANDLER(enter) {
  Method* method = calleeAt(sp);
  MethodProfile& profile = method->profile;
  sync(pc, thread);
  if (++profile.calls >= profile.callLimit.load(std::memory_order_acquire) || profile.isSynchronized ||
      sp > thread.valueStackLimit || thread.needsAttention()) {
    JKILN_JUMP_TO(enterSlowly);
  }
  locals = sp - method->argumentSlots;
  Frame* frame = pushFrame(thread, method, locals, profile.maxLocals, Caller::Interpreter);
  JKILN_CONTINUE_AT(profile.cells.load(std::memory_order_relaxed), frame->operands());
}

template <bool kHasReceiver>
JKILN_HANDLER(invokeDirect) {
  if (kHasReceiver && sp[-operandOf(pc)].object == nullptr) JKILN_JUMP_TO(failNullCheck);
  ++pc[cell::kCallCount];
  setCallee(sp, pointerIn<Method>(pc[1]));
  JKILN_JUMP_TO(enter);
}

template <bool kIsFinal>
JKILN_HANDLER(invokeVirtual) {
  const Object* receiver = sp[-operandOf(pc)].object;
  if (receiver == nullptr) JKILN_JUMP_TO(failNullCheck);
  typeProfileAt(pc).record(receiver->klass());
  setCallee(sp, kIsFinal ? pointerIn<Method>(pc[1]) : receiver->klass()->vtable()[pc[1]].get());
  JKILN_JUMP_TO(enter);
}

JKILN_COLD_HANDLER(failReceiver) {
  recordFailure(sync(pc, thread), DeoptReason::CastCheck);
  std::ignore =
      throwBadReceiver(thread, *pointerIn<const CallLink>(pc[1]), sp[-operandOf(pc)].object->klass());
  JKILN_JUMP_TO(unwind);
}

// Any call, through its CallLink: interface calls, and those with an appendix or a test of the receiver.
template <bool kProfilesTypes>
JKILN_HANDLER(invokeLinked) {
  const CallLink& link = *pointerIn<const CallLink>(pc[1]);
  Method* method = link.method;
  if (link.hasReceiver) {
    const Object* receiver = sp[-operandOf(pc)].object;
    if (receiver == nullptr) JKILN_JUMP_TO(failNullCheck);
    Class* klass = receiver->klass();
    if (link.receiverType != nullptr && !klass->isSubtypeOf(link.receiverType)) JKILN_JUMP_TO(failReceiver);
    if constexpr (kProfilesTypes) typeProfileAt(pc).record(klass);
    method = link.select(klass);
  }
  if constexpr (!kProfilesTypes) ++pc[cell::kCallCount];
  if (link.appendix != nullptr) *sp++ = *link.appendix;
  setCallee(sp, method);
  JKILN_JUMP_TO(enter);
}

// Writes the cells after the first.
Handler prepare(const Frame& frame, const CallLink& link) {
  Cell* pc = frame.pc;
  const auto op = static_cast<Op>(frame.method->code->bytes[frame.bci()]);
  const bool profilesTypes = op == Op::InvokeVirtual || op == Op::InvokeInterface;
  if (profilesTypes) addTypeProfile(frame.method, pc);
  if (link.appendix != nullptr || link.receiverType != nullptr || link.dispatch == Dispatch::Interface) {
    pc[1] = cellOf(&link);
    return profilesTypes ? invokeLinked<true> : invokeLinked<false>;
  }
  if (link.dispatch == Dispatch::Virtual) {
    pc[1] = link.index;
    return invokeVirtual<false>;
  }
  pc[1] = link.method.address();
  if (profilesTypes) return invokeVirtual<true>;
  return link.hasReceiver ? invokeDirect<true> : invokeDirect<false>;
}

JKILN_COLD_HANDLER(link) {
  const Frame& frame = sync(pc, thread);
  const Throws<const CallLink*> linked = linkCall(thread, frame.method, frame.bci());
  if (linked.threw()) JKILN_JUMP_TO(unwind);
  const Method& method = *linked.value()->method;
  const Handler handler = prepare(frame, *linked.value());
  // Until the holder of a static method is initialized, every other thread must meet the barrier.
  if (!method.isStatic() || method.holder->isInitialized()) quicken(pc, handler);
  JKILN_JUMP_TO(handler);
}

JKILN_HANDLER(skipRestOfInvoke) { JKILN_CONTINUE_AT(pc + 2, sp); }

}  // namespace

void prepareReturnPoint(const classfile::Instruction& invoke, Cell* pc) {
  if (invoke.op == Op::InvokeInterface || invoke.op == Op::InvokeDynamic) {
    pc[kCellsToReturnPoint] = encode(skipRestOfInvoke);
  }
}

std::optional<Cell> decodeInvoke(const Site& site) {
  if (!isInvoke(site.instruction.op)) return std::nullopt;
  prepareReturnPoint(site.instruction, site.pc);
  return encode(link, stackEffect(site.instruction, site.method->holder->file->pool).poppedSlots);
}

std::span<const Fusion> invokeFusions() {
  return kFusionsWith<invokeDirect<false>, invokeDirect<true>, invokeVirtual<false>, invokeVirtual<true>>;
}

}  // namespace jkiln::interpreter
