#include "interpreter/activation.h"

#include <algorithm>

#include "runtime/code/code_registry.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/hooks.h"
#include "runtime/code/tiers.h"
#include "runtime/core/concurrency/continuations.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/adapters.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/native_frames.h"
#include "runtime/core/execution/polling.h"
#include "runtime/core/execution/stack_limits.h"
#include "runtime/core/execution/stubs.h"
#include "runtime/core/linking/linking.h"
#include "runtime/services/natives/natives.h"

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

// The callee's frame is already there to hold its arguments.
Throws<> checkStacks(Thread& thread, const Frame* frame) {
  TRY(checkStackLimits(thread, __builtin_frame_address(0), reinterpret_cast<const Slot*>(frame)));
  return thread.needsAttention() ? attend(thread) : Throws<>();
}

Throws<Slot> callWatching(Thread& thread, const Frame& frame, NativeFunction function) {
  if (thread.watch == Watch::None) return function(thread, frame.method(), frame.locals);
  Hooks& hooks = *the<HookSwitch>().hooks;
  hooks.methodEntered(thread);
  const Throws<Slot> outcome = function(thread, frame.method(), frame.locals);
  Slot result = outcome.value();
  hooks.methodLeft(thread, outcome.threw() ? nullptr : &result);
  return outcome.threw() ? outcome : result;
}

Throws<Slot> runNative(Thread& thread, Frame& frame) {
  TRY(checkStacks(thread, &frame));
  Method* method = frame.method();
  NativeFunction function = method->native.load(std::memory_order_acquire);
  if (function == nullptr) function = TRY(bindNative(thread, method));
  if (!method->isSynchronized()) return callWatching(thread, frame, function);
  enterMethodMonitor(thread, frame);
  const Throws<Slot> result = callWatching(thread, frame, function);
  TRY(exitMonitors(thread));
  return result;
}

Next callNative(Thread& thread, Method* method, Slot* arguments, Caller caller) {
  Frame* frame = pushFrame(thread, bodyOf(*method), arguments, caller);
  const Throws<Slot> result = runNative(thread, *frame);
  leaveNativeFrame(thread, *frame);
  return returned(method, arguments, result.value());
}

// Installing code zeroes the limit, and that must not be overwritten: so look for code after storing it.
// A report may wait or start a thread, and this one may be suspended meanwhile.
void reportCalls(Thread& thread, Method* method) {
  MethodProfile& profile = method->profile;
  if (profile.calls < profile.callLimit) return;
  Compiler* compiler = tiers().compiler.get();
  profile.callLimit = compiler == nullptr ? UINT32_MAX : compiler->reportCalls(thread, method);
  if (method->compiled != nullptr) profile.callLimit = 0;
  thread.stopIfSuspended();
}

void reportLoops(Thread& thread, Method* method, uint32_t headerBci) {
  MethodProfile& profile = method->profile;
  if (profile.loops < profile.nextLoopReport) return;
  Compiler* compiler = tiers().compiler.get();
  profile.nextLoopReport =
      compiler == nullptr ? UINT32_MAX : compiler->reportLoops(thread, method, headerBci);
  profile.loopLimit = profile.nextLoopReport;
  if (method->firstOsr != nullptr) profile.loopLimit = 0;
  thread.stopIfSuspended();
}

Next startFrame(Thread& thread, Frame& frame) {
  if (frame.method()->isSynchronized()) enterMethodMonitor(thread, frame);
  frame.pc = frame.body->cells();
  if (thread.watch != Watch::None) the<HookSwitch>().hooks->methodEntered(thread);
  return interpret(frame.operands());
}

bool mustInterpret(const Thread& thread, const Method& method) {
  return method.compiled.load(std::memory_order_acquire) == nullptr || thread.watch != Watch::None;
}

Next callBytecode(Thread& thread, Method* method, Slot* arguments, Caller caller) {
  if (mustInterpret(thread, *method)) {
    const MethodBody& body = bodyOf(*method);
    if (!fitsValueStack(thread, arguments + body.frameSlots))
      return threw(throwStackOverflow(thread), arguments);
    Frame* frame = pushFrame(thread, body, arguments, caller);
    if (checkStacks(thread, frame).threw()) return interpret(frame->operands());
    reportCalls(thread, method);
    if (mustInterpret(thread, *method)) return startFrame(thread, *frame);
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
  if (const void* entry = compiledEntryFor(thread, *method)) {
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
      frame.method()->isStatic() ? frame.method()->holder->mirrorHandle() : frame.locals->asHandle();
  if (!tryThinEnter(thread, object.get().get())) enterMonitorOfFrame(thread, object);
  thread.interpreterLocks.push_back(object.get().get());
  ++frame.lockCount;
}

bool releaseMonitors(Thread& thread) {
  Frame& frame = *thread.topFrame;
  bool isBalanced = frame.lockCount == (frame.method()->isSynchronized() ? 1 : 0);
  for (; frame.lockCount != 0; --frame.lockCount) {
    Object* object = thread.interpreterLocks.back();
    thread.interpreterLocks.pop_back();
    if (!tryThinExit(thread, object) && !exitMonitor(thread, object)) isBalanced = false;
  }
  return isBalanced;
}

Throws<> exitMonitors(Thread& thread) {
  if (!releaseMonitors(thread)) return throwIllegalMonitorState(thread);
  return {};
}

Next passLoopHeader(Thread& thread, Slot* sp) {
  Frame* frame = thread.topFrame;
  if (thread.needsAttention() && attend(thread).threw()) return interpret(sp);
  const auto mayLeave = [&] { return frame->body->isCurrent() && watchOf(*frame->body) == Watch::None; };
  if (!mayLeave()) return interpret(sp);
  Method* method = frame->method();
  CompiledMethod* code = findOsrCode(method, frame->bci());
  if (code == nullptr) {
    reportLoops(thread, method, frame->bci());
    code = findOsrCode(method, frame->bci());
  }
  // Reporting may have stopped for a safepoint.
  if (code == nullptr || !mayLeave()) return interpret(sp);
  Slot* locals = frame->locals;
  const auto caller = static_cast<Caller>(frame->returnsToCpp);
  return afterCompiled(thread, replaceFrame(thread, *code, sp), method, locals, caller);
}

Next unpack(Thread& thread, std::unique_ptr<DeoptimizedFrames> frames, Slot* locals, Caller caller) {
  if (frames->frames.empty()) return threw({}, locals);
  Slot* sp = locals;
  Frame* frame = nullptr;
  const Slot* value = frames->values.data();
  for (const DeoptimizedFrames::Header& header : frames->frames) {
    const MethodBody& body = *header.body;
    frame = pushFrame(thread, body, sp, std::exchange(caller, Caller::Interpreter));
    for (; frame->lockCount < header.lockCount; ++frame->lockCount) {
      thread.interpreterLocks.push_back(value++->object);
    }
    std::fill(std::copy_n(value, header.localCount, sp), sp + body.maxLocals, Slot(0));
    sp = std::copy_n(value + header.localCount, header.stackCount, frame->operands());
    value += header.localCount + header.stackCount;
    frame->pc = body.cells() + header.bci;
    prepareReturnPoint(static_cast<classfile::Op>(body.code.bytes[header.bci]), frame->pc);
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

Resumption resumptionOf(Thread& thread, const Next& next, Caller caller) {
  Resumption resumption{.handler = unwind, .pc = nullptr, .sp = next.sp, .locals = nullptr};
  if (next.action == Next::Action::Return) {
    *next.sp = next.result;
    if (caller == Caller::Cpp) {
      resumption.handler = returnToCpp;
      return resumption;
    }
  }
  if (thread.exception != nullptr) return resumption;
  resumption.pc = thread.topFrame->pc;
  resumption.locals = thread.topFrame->locals;
  if (next.action == Next::Action::Return) {
    resumption.pc += kCellsToReturnPoint;
    resumption.sp += next.resultSlots;
  }
  resumption.handler = handlerAt(resumption.pc);
  return resumption;
}

}  // namespace jkiln::interpreter
