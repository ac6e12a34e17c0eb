#include "interpreter/activation.h"
#include "interpreter/steps.h"
#include "runtime/core/execution/instructions.h"
#include "runtime/core/execution/native_frames.h"

// Calls. The operand is the number of slots that the arguments take. Once linked, the second cell says what
// to call, and the third is the profile. A handler passes the chosen method on in the free slot at `sp`.
namespace jkiln::interpreter {
namespace {

using classfile::Op;

Method* calleeAt(const Slot* sp) { return reinterpret_cast<Method*>(sp->bits); }
void setCallee(Slot* sp, const Method* method) { *sp = reinterpret_cast<uintptr_t>(method); }

[[gnu::noinline]] JKILN_HANDLER(enterSlowly) {
  Method* method = calleeAt(sp);
  const Resumption next =
      resumptionOf(thread, beginCall(thread, method, sp - method->argumentSlots, Caller::Interpreter),
                   Caller::Interpreter);
  [[clang::musttail]] return next.handler(next.pc, next.sp, next.locals, thread);
}

[[gnu::noinline]] JKILN_HANDLER(enterNativeOrSlowly) {
  Method* method = calleeAt(sp);
  const NativeFunction function = directlyCallableFunction(thread, *method, sp);
  if (function == nullptr) JKILN_JUMP_TO(enterSlowly);
  sp -= method->argumentSlots;
  const Throws<Slot> result = runNativeFunction(thread, method, function, sp);
  if (result.threw()) JKILN_JUMP_TO(unwind);
  *sp = result.value();
  JKILN_CONTINUE_AT(pc + kCellsToReturnPoint, sp + slotCount(method->returnType));
}

// Only a method that has been interpreted before, and has no compiled code, has a limit above zero.
template <bool kCounts>
[[gnu::always_inline]] JKILN_HANDLER(enter) {
  Method* method = calleeAt(sp);
  MethodProfile& profile = method->profile;
  sync(pc, thread);
  const uint32_t calls = kCounts ? ++profile.calls : 0;
  if (calls >= profile.callLimit.load(std::memory_order_acquire) || sp > thread.valueStackLimit ||
      thread.needsAttention()) [[unlikely]] {
    JKILN_JUMP_TO(enterNativeOrSlowly);
  }
  const MethodBody& body = *method->body.load(std::memory_order_relaxed);
  if (body.entersSlowly) [[unlikely]] {
    JKILN_JUMP_TO(enterSlowly);
  }
  locals = sp - method->argumentSlots;
  Frame* frame = pushFrame(thread, body, locals, Caller::Interpreter);
  JKILN_CONTINUE_AT(body.cells(), frame->operands());
}

template <bool kHasReceiver, bool kCounts>
JKILN_HANDLER(invokeDirect) {
  if (kHasReceiver && sp[-operandOf(pc)].object == nullptr) JKILN_JUMP_TO(failNullCheck);
  if constexpr (kCounts) ++pc[cell::kCallCount];
  setCallee(sp, pointerIn<Method>(pc[1]));
  JKILN_JUMP_TO(enter<kCounts>);
}

template <bool kIsFinal, bool kCounts>
JKILN_HANDLER(invokeVirtual) {
  const Object* receiver = sp[-operandOf(pc)].object;
  if (receiver == nullptr) JKILN_JUMP_TO(failNullCheck);
  if constexpr (kCounts) typeProfileAt(pc).record(receiver->klass());
  setCallee(sp, kIsFinal ? pointerIn<Method>(pc[1]) : receiver->klass()->vtable()[pc[1]].get());
  JKILN_JUMP_TO(enter<kCounts>);
}

JKILN_COLD_HANDLER(failReceiver) {
  recordFailure(sync(pc, thread), DeoptReason::CastCheck);
  std::ignore =
      throwBadReceiver(thread, *pointerIn<const CallLink>(pc[1]), sp[-operandOf(pc)].object->klass());
  JKILN_JUMP_TO(unwind);
}

// For a link with no appendix, whose receiver must be of an interface.
template <bool kCounts>
JKILN_HANDLER(invokeInterface) {
  const CallLink& link = *pointerIn<const CallLink>(pc[1]);
  const Object* receiver = sp[-operandOf(pc)].object;
  if (receiver == nullptr) JKILN_JUMP_TO(failNullCheck);
  Class* klass = receiver->klass();
  if (klass->secondaryRow(link.receiverType).super != link.receiverType.get()) JKILN_JUMP_TO(failReceiver);
  if constexpr (kCounts) typeProfileAt(pc).record(klass);
  setCallee(sp, klass->secondaryRow(link.method->holder).methods.get()[link.index]);
  JKILN_JUMP_TO(enter<kCounts>);
}

// Any call, through its CallLink.
template <bool kProfilesTypes, bool kCounts>
JKILN_HANDLER(invokeLinked) {
  const CallLink& link = *pointerIn<const CallLink>(pc[1]);
  Method* method = link.method;
  if (link.hasReceiver) {
    const Object* receiver = sp[-operandOf(pc)].object;
    if (receiver == nullptr) JKILN_JUMP_TO(failNullCheck);
    Class* klass = receiver->klass();
    if (link.receiverType != nullptr && !klass->isSubtypeOf(link.receiverType)) JKILN_JUMP_TO(failReceiver);
    if constexpr (kCounts && kProfilesTypes) typeProfileAt(pc).record(klass);
    method = link.select(klass);
  }
  if constexpr (kCounts && !kProfilesTypes) ++pc[cell::kCallCount];
  if (link.appendix != nullptr) *sp++ = *link.appendix;
  setCallee(sp, method);
  JKILN_JUMP_TO(enter<kCounts>);
}

// Writes the cells after the first.
template <bool kCounts>
Handler prepare(const Frame& frame, const CallLink& link) {
  Cell* pc = frame.pc;
  const auto op = static_cast<Op>(frame.body->code.bytes[frame.bci()]);
  const bool profilesTypes = op == Op::InvokeVirtual || op == Op::InvokeInterface;
  if (kCounts && profilesTypes) addTypeProfile(*frame.body, pc);
  if (link.appendix != nullptr || link.receiverType != nullptr || link.dispatch == Dispatch::Interface) {
    pc[1] = cellOf(&link);
    if (op == Op::InvokeInterface && link.dispatch == Dispatch::Interface && link.receiverType != nullptr)
      return invokeInterface<kCounts>;
    return profilesTypes ? invokeLinked<true, kCounts> : invokeLinked<false, kCounts>;
  }
  if (link.dispatch == Dispatch::Virtual) {
    pc[1] = link.index;
    return invokeVirtual<false, kCounts>;
  }
  pc[1] = link.method.address();
  if (profilesTypes) return invokeVirtual<true, kCounts>;
  return link.hasReceiver ? invokeDirect<true, kCounts> : invokeDirect<false, kCounts>;
}

JKILN_COLD_HANDLER(link) {
  const Frame& frame = sync(pc, thread);
  const Throws<const CallLink*> linked = linkCall(thread, *frame.body, frame.bci());
  if (linked.threw()) JKILN_JUMP_TO(unwind);
  const Method& method = *linked.value()->method;
  const Handler handler = (keepsCounts() ? prepare<true> : prepare<false>)(frame, *linked.value());
  // Until the holder of a static method is initialized, every other thread must meet the barrier.
  if (!method.isStatic() || method.holder->isInitialized()) quicken(pc, handler);
  JKILN_JUMP_TO(handler);
}

JKILN_HANDLER(skipRestOfInvoke) { JKILN_CONTINUE_AT(pc + 2, sp); }

template <bool kCounts>
void addSequences(Sequences& sequences) {
  using AnyInvoke =
      EndingIn<invokeDirect<false, kCounts>, invokeDirect<true, kCounts>, invokeVirtual<false, kCounts>,
               invokeVirtual<true, kCounts>, invokeInterface<kCounts>>;
  sequences.add<AnyPush, AnyInvoke>();
  sequences.add<AnyLoad, AnyOf<AnyLoad, GetField<Narrow>>, AnyInvoke>();
  sequences.add<Load<1, 1>, GetField<Narrow>, AnyLoad, AnyInvoke>();
}

}  // namespace

void prepareReturnPoint(Op op, Cell* pc) {
  if (op == Op::InvokeInterface || op == Op::InvokeDynamic) {
    pc[kCellsToReturnPoint] = encode(skipRestOfInvoke);
  }
}

std::optional<Cell> decodeInvoke(const Site& site) {
  if (!isInvoke(site.instruction.op)) return std::nullopt;
  prepareReturnPoint(site.instruction.op, site.pc);
  // The link is needed next in any case, and is quicker to read than the descriptor.
  if (const CallLink* known = peekCall(site.body, site.instruction.bci))
    return encode(link, known->argumentSlots);
  return encode(link, stackEffect(site.instruction, site.body.pool.symbols()).poppedSlots);
}

void addInvokeSequences(Sequences& sequences) {
  keepsCounts() ? addSequences<true>(sequences) : addSequences<false>(sequences);
}

}  // namespace jkiln::interpreter
