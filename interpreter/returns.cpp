#include "interpreter/activation.h"
#include "interpreter/steps.h"
#include "runtime/code/hooks.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/instructions.h"
#include "runtime/core/linking/linking.h"

// The two ways out of a frame: returning, and unwinding for an exception.
namespace jkiln::interpreter {
namespace {

using classfile::Type;

template <int kResultSlots>
[[gnu::always_inline]] JKILN_HANDLER(popFrame) {
  const Frame* frame = thread.topFrame;
  Frame* caller = frame->caller;
  const bool returnsToCpp = frame->returnsToCpp;
  const Slot result = kResultSlots == 0 ? Slot(0) : sp[-kResultSlots];
  thread.topFrame = caller;
  if (returnsToCpp) return result;
  // In a method with no locals this overwrites the frame, which a sample must no longer find.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if constexpr (kResultSlots != 0) *locals = result;
  sp = locals + kResultSlots;
  locals = caller->locals;
  JKILN_CONTINUE_AT(caller->pc + kCellsToReturnPoint, sp);
}

template <int kResultSlots>
[[gnu::noinline]] JKILN_HANDLER(unlockAndReturn) {
  sync(pc, thread);
  if (exitMonitors(thread).threw()) JKILN_JUMP_TO(unwind);
  JKILN_JUMP_TO(popFrame<kResultSlots>);
}

template <int kResultSlots>
[[gnu::always_inline]] JKILN_HANDLER(returnSlots) {
  if (thread.topFrame->lockCount != 0) [[unlikely]] {
    JKILN_JUMP_TO(unlockAndReturn<kResultSlots>);
  }
  JKILN_JUMP_TO(popFrame<kResultSlots>);
}

// ireturn narrows to the method's type (JVMS 6.5).
template <typename T>
JKILN_HANDLER(returnNarrowed) {
  sp[-1] = valueOf<T>(sp[-1]);
  JKILN_JUMP_TO(returnSlots<1>);
}

// The object's final fields are set before any other thread can be handed it.
JKILN_HANDLER(returnFromConstructor) {
  std::atomic_thread_fence(std::memory_order_release);
  JKILN_JUMP_TO(returnSlots<0>);
}

// The receiver is null after compiled code, which has registered it already.
JKILN_HANDLER(returnFromObjectConstructor) {
  if (Object* object = locals[0].object; object != nullptr && object->klass()->hasFinalizer) [[unlikely]] {
    sync(pc, thread);
    if (registerFinalizer(thread, object).threw()) JKILN_JUMP_TO(unwind);
  }
  JKILN_JUMP_TO(returnSlots<0>);
}

Handler returnHandlerFor(const Method& method) {
  if (method.info->isConstructor()) {
    return method.holder->super == nullptr ? returnFromObjectConstructor : returnFromConstructor;
  }
  switch (method.returnType) {
    case Type::Void: return returnSlots<0>;
    case Type::Boolean: return returnNarrowed<bool>;
    case Type::Byte: return returnNarrowed<int8_t>;
    case Type::Char: return returnNarrowed<uint16_t>;
    case Type::Short: return returnNarrowed<int16_t>;
    case Type::Long:
    case Type::Double: return returnSlots<2>;
    default: return returnSlots<1>;
  }
}

// If a handler's class cannot be resolved, that error takes the exception's place, and the search goes on.
bool catches(Thread& thread, const RuntimePool& pool, const classfile::Handler& handler) {
  if (handler.catchType == 0) return true;
  const Local exception(thread, takeException(thread));
  const Throws<Class*> type = resolveClass(thread, pool, handler.catchType);
  if (type.threw()) return false;
  thread.exception = exception.get().get();
  return exception->klass()->isSubtypeOf(type.value());
}

// Pops frames until one handles the pending exception, and leaves its pc at the handler. False if the oldest
// frame of this run has been popped.
[[gnu::noinline]] bool findHandler(Thread& thread) {
  while (true) {
    Frame& frame = *thread.topFrame;
    frame.hasEmptyStack = true;
    if (frame.pc != nullptr) {
      reportThrow(thread);
      recordFailure(frame, DeoptReason::Exception);
      const uint32_t bci = frame.bci();
      for (const classfile::Handler& handler : frame.body->code.handlers) {
        if (!handler.covers(bci) || !catches(thread, frame.body->pool, handler)) continue;
        frame.pc += static_cast<ptrdiff_t>(handler.handlerBci) - static_cast<ptrdiff_t>(bci);
        if (Hooks* hooks = hooksFor(Hook::Catches)) hooks->exceptionCaught(thread);
        frame.hasEmptyStack = false;
        return true;
      }
    }
    if (frame.pc != nullptr && watchOf(*frame.body) != Watch::None)
      the<HookSwitch>().hooks->methodLeft(thread, nullptr);
    // If this throws, its exception replaces the one in flight (JVMS 6.5, athrow).
    if (frame.lockCount != 0) std::ignore = exitMonitors(thread);
    thread.topFrame = frame.caller;
    if (frame.returnsToCpp) return false;
  }
}

}  // namespace

JKILN_COLD_HANDLER(unwind) {
  if (!findHandler(thread)) return 0;
  Frame& frame = *thread.topFrame;
  locals = frame.locals;
  *frame.operands() = takeException(thread);
  JKILN_CONTINUE_AT(frame.pc, frame.operands() + 1);
}

JKILN_COLD_HANDLER(returnEarly) {
  releaseMonitors(thread);
  std::atomic_thread_fence(std::memory_order_release);  // It may be a constructor.
  const uint32_t resultSlots = slotCount(thread.topFrame->method()->returnType);
  sp = thread.topFrame->operands() + resultSlots;
  if (resultSlots == 0) JKILN_JUMP_TO(popFrame<0>);
  JKILN_JUMP_TO(resultSlots == 1 ? popFrame<1> : popFrame<2>);
}

// The arguments are still where the caller's operands were. A compiled caller has been told by its
// FrameEdits.
JKILN_COLD_HANDLER(repeatCall) {
  releaseMonitors(thread);
  if (thread.topFrame->returnsToCpp) JKILN_JUMP_TO(popFrame<0>);
  const Frame& caller = *thread.topFrame->caller;
  thread.topFrame = thread.topFrame->caller;
  const classfile::Instruction invoke = classfile::decode(caller.body->code.bytes, caller.bci());
  sp = locals + stackEffect(invoke, caller.body->pool.symbols()).poppedSlots;
  locals = caller.locals;
  JKILN_CONTINUE_AT(caller.pc, sp);
}

JKILN_COLD_HANDLER(failNullCheck) {
  recordFailure(sync(pc, thread), DeoptReason::NullCheck);
  std::ignore = throwNullPointer(thread);
  JKILN_JUMP_TO(unwind);
}

JKILN_COLD_HANDLER(failZeroDivisor) {
  recordFailure(sync(pc, thread), DeoptReason::ZeroDivisor);
  std::ignore = throwDivisionByZero(thread);
  JKILN_JUMP_TO(unwind);
}

std::optional<Cell> decodeReturn(const Site& site) {
  if (site.instruction.flow() != classfile::Flow::Return) return std::nullopt;
  return encode(returnHandlerFor(*site.body.method));
}

void addReturnSequences(Sequences& sequences) {
  sequences.add<AnyPush, EndingIn<returnSlots<1>, returnNarrowed<bool>>>();
  sequences.add<AnyWideLoad, EndingIn<returnSlots<2>>>();
  sequences.add<Load<1, 1>, AnyOf<GetField<uint32_t>, GetField<Narrow>>, EndingIn<returnSlots<1>>>();
  sequences.add<Load<1, 1>, GetField<uint64_t>, EndingIn<returnSlots<2>>>();
}

}  // namespace jkiln::interpreter
