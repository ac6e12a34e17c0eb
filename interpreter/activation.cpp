#include "interpreter/activation.h"

#include <algorithm>

#include "runtime/execution/adapters.h"
#include "runtime/execution/compiled_method.h"
#include "runtime/execution/exceptions.h"
#include "runtime/execution/native_frames.h"
#include "runtime/execution/stack_limits.h"
#include "runtime/execution/stubs.h"
#include "runtime/execution/tiers.h"
#include "runtime/jdk/natives.h"
#include "runtime/linking/linking.h"
#include "runtime/loading/loading.h"
#include "runtime/threads/continuations.h"
#include "runtime/threads/monitors.h"

namespace jkiln::interpreter {
namespace {

Next returned(const Method* method, Slot* arguments, Slot result) {
  return {.action = Next::Action::Return,
          .sp = arguments,
          .result = result,
          .resultSlots = slotCount(method->returnType)};
}

Next threw(Thrown /*thrown*/, Slot* arguments) { return {.action = Next::Action::Return, .sp = arguments}; }

Next interpret(Slot* sp) { return {.action = Next::Action::Interpret, .sp = sp}; }

Next afterCompiled(Thread& thread, CompiledOutcome outcome, const Method* method, Slot* arguments,
                   Caller caller) {
  return outcome.frames ? unpack(thread, std::move(outcome.frames), arguments, caller)
                        : returned(method, arguments, outcome.result);
}

Cell* cellsOf(Method* method) {
  MethodProfile& profile = method->profile;
  Cell* cells = profile.cells.load(std::memory_order_acquire);
  if (cells != nullptr) return cells;
  profile.maxLocals = std::max(method->code->maxLocals, method->argumentSlots);
  profile.maxStack = method->code->maxStack;
  profile.entersSlowly = method->isSynchronized() || frameSlotsOf(*method) > kUsualFrameSlots;
  Cell* fresh = arenaOf(method->holder).allocateArray<Cell>(method->code->size()).data();
  return profile.cells.compare_exchange_strong(cells, fresh) ? fresh : cells;
}

Frame* pushBytecodeFrame(Thread& thread, Method* method, Slot* locals, Caller caller) {
  cellsOf(method);
  return pushFrame(thread, method, locals, method->profile.maxLocals, caller);
}

// The callee's frame is already there to hold its arguments.
Throws<> checkStacks(Thread& thread, const Frame* frame) {
  TRY(checkStackLimits(thread, __builtin_frame_address(0), reinterpret_cast<const Slot*>(frame)));
  return thread.needsAttention() ? thread.attend() : Throws<>();
}

Throws<Slot> runNative(Thread& thread, Frame& frame) {
  TRY(checkStacks(thread, &frame));
  Method* method = frame.method;
  NativeFunction body = method->native.load(std::memory_order_acquire);
  if (body == nullptr) body = TRY(bindNative(thread, method));
  if (!method->isSynchronized()) return body(thread, method, frame.locals);
  enterMethodMonitor(thread, frame);
  const Throws<Slot> result = body(thread, method, frame.locals);
  TRY(exitMonitors(thread));
  return result;
}

Next callNative(Thread& thread, Method* method, Slot* arguments, Caller caller) {
  Frame* frame = pushFrame(thread, method, arguments, method->argumentSlots, caller);
  const Throws<Slot> result = runNative(thread, *frame);
  leaveNativeFrame(thread, *frame);
  return returned(method, arguments, result.value());
}

// Installing code zeroes the limit, and that must not be overwritten: so look for code after storing it.
void reportCalls(Thread& thread, Method* method) {
  MethodProfile& profile = method->profile;
  if (profile.calls < profile.callLimit) return;
  Compiler* compiler = tiers().compiler;
  profile.callLimit = compiler == nullptr ? UINT32_MAX : compiler->reportCalls(thread, method);
  if (method->compiled != nullptr) profile.callLimit = 0;
}

void reportLoops(Thread& thread, Method* method, uint32_t headerBci) {
  MethodProfile& profile = method->profile;
  if (profile.loops < profile.nextLoopReport) return;
  Compiler* compiler = tiers().compiler;
  profile.nextLoopReport =
      compiler == nullptr ? UINT32_MAX : compiler->reportLoops(thread, method, headerBci);
  profile.loopLimit = profile.nextLoopReport;
  if (method->firstOsr != nullptr) profile.loopLimit = 0;
}

Next startFrame(Thread& thread, Frame& frame) {
  if (frame.method->isSynchronized()) enterMethodMonitor(thread, frame);
  frame.pc = cellsOf(frame.method);
  return interpret(frame.operands());
}

Next callBytecode(Thread& thread, Method* method, Slot* arguments, Caller caller) {
  if (method->compiled.load(std::memory_order_acquire) == nullptr) {
    if (!fitsValueStack(thread, arguments + frameSlotsOf(*method)))
      return threw(throwStackOverflow(thread), arguments);
    Frame* frame = pushBytecodeFrame(thread, method, arguments, caller);
    if (checkStacks(thread, frame).threw()) return interpret(frame->operands());
    reportCalls(thread, method);
    if (method->compiled.load(std::memory_order_acquire) == nullptr) return startFrame(thread, *frame);
    thread.topFrame = frame->caller;
  }
  // Code that has just been retired is still good until the next safepoint.
  CompiledMethod* code = method->compiled.load(std::memory_order_acquire);
  if (code == nullptr) return callBytecode(thread, method, arguments, caller);
  awaken(*code);
  return afterCompiled(thread, callCompiled(thread, method, code->entry, arguments), method, arguments,
                       caller);
}

JKILN_HANDLER(returnToCpp) { return *sp; }

}  // namespace

Next beginCall(Thread& thread, Method* method, Slot* arguments, Caller caller) {
  // The entry is all that a call needs, and the rest of the code's record is seldom in the cache.
  if (const void* entry = method->entry.load(std::memory_order_acquire);
      entry != addressOf(jkilnInterpreterEntry) && method->kind == MethodKind::Bytecode) {
    return afterCompiled(thread, callCompiled(thread, method, entry, arguments), method, arguments, caller);
  }
  switch (method->kind) {
    case MethodKind::Bytecode: return callBytecode(thread, method, arguments, caller);
    case MethodKind::Native: return callNative(thread, method, arguments, caller);
    case MethodKind::Abstract:
    case MethodKind::ConflictingDefaults:
    case MethodKind::Inaccessible:
      return threw(throwUncallable(thread, method, arguments[0].object->klass()), arguments);
    default: break;
  }
  Method* target = methodHandleTarget(method, arguments);
  if (target == nullptr) return threw(throwNullPointer(thread), arguments);
  ++target->profile.calls;
  return beginCall(thread, target, arguments, caller);
}

void enterMethodMonitor(Thread& thread, Frame& frame) {
  const Handle object =
      frame.method->isStatic() ? frame.method->holder->mirrorHandle() : frame.locals->asHandle();
  if (!tryThinEnter(thread, object.get().get())) enterMonitorOfFrame(thread, object);
  thread.interpreterLocks.push_back(object.get().get());
  ++frame.lockCount;
}

Throws<> exitMonitors(Thread& thread) {
  Frame& frame = *thread.topFrame;
  bool isBalanced = frame.lockCount == (frame.method->isSynchronized() ? 1 : 0);
  for (; frame.lockCount != 0; --frame.lockCount) {
    Object* object = thread.interpreterLocks.back();
    thread.interpreterLocks.pop_back();
    if (!tryThinExit(thread, object) && !exitMonitor(thread, object)) isBalanced = false;
  }
  if (!isBalanced) return throwIllegalMonitorState(thread);
  return {};
}

Next passLoopHeader(Thread& thread, Slot* sp) {
  Frame* frame = thread.topFrame;
  if (thread.needsAttention() && thread.attend().threw()) return interpret(sp);
  Method* method = frame->method;
  CompiledMethod* code = findOsrCode(method, frame->bci());
  if (code == nullptr) {
    reportLoops(thread, method, frame->bci());
    code = findOsrCode(method, frame->bci());
  }
  if (code == nullptr) return interpret(sp);
  Slot* locals = frame->locals;
  const auto caller = static_cast<Caller>(frame->returnsToCpp);
  return afterCompiled(thread, replaceFrame(thread, *code, sp), method, locals, caller);
}

Next unpack(Thread& thread, std::unique_ptr<DeoptimizedFrames> frames, Slot* locals, Caller caller) {
  if (frames->frames.empty()) return threw({}, locals);
  Slot* sp = locals;
  Frame* frame = nullptr;
  const Slot* value = frames->values.data();
  for (const DeoptimizedFrames::Shape& shape : frames->frames) {
    Method* method = shape.method;
    frame = pushBytecodeFrame(thread, method, sp, std::exchange(caller, Caller::Interpreter));
    for (; frame->lockCount < shape.lockCount; ++frame->lockCount) {
      thread.interpreterLocks.push_back(value++->object);
    }
    std::fill(std::copy_n(value, shape.localCount, sp), sp + method->profile.maxLocals, Slot(0));
    sp = std::copy_n(value + shape.localCount, shape.stackCount, frame->operands());
    value += shape.localCount + shape.stackCount;
    frame->pc = cellsOf(method) + shape.bci;
    prepareReturnPoint(static_cast<classfile::Op>(method->code->bytes[shape.bci]), frame->pc);
  }
  const Resume resume = frames->resume;
  frames.reset();  // A continuation may yield from here on, and then no destructor runs.
  if (resume == Resume::MethodEntry) {
    frame->pc = nullptr;
    if (thread.exception == nullptr) return startFrame(thread, *frame);
  } else if (resume == Resume::AfterCall && thread.exception == nullptr) {
    frame->pc += kCellsToReturnPoint;
  }
  return interpret(sp);
}

Continuation continuationOf(Thread& thread, const Next& next, Caller caller) {
  Continuation continuation{.handler = unwind, .pc = nullptr, .sp = next.sp, .locals = nullptr};
  if (next.action == Next::Action::Return) {
    *next.sp = next.result;
    if (caller == Caller::Cpp) {
      continuation.handler = returnToCpp;
      return continuation;
    }
  }
  if (thread.exception != nullptr) return continuation;
  continuation.pc = thread.topFrame->pc;
  continuation.locals = thread.topFrame->locals;
  if (next.action == Next::Action::Return) {
    continuation.pc += kCellsToReturnPoint;
    continuation.sp += next.resultSlots;
  }
  continuation.handler = handlerAt(continuation.pc);
  return continuation;
}

}  // namespace jkiln::interpreter
