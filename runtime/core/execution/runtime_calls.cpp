#include "classfile/instruction.h"
#include "runtime/abi/runtime_call.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/tiers.h"
#include "runtime/core/concurrency/continuations.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/deoptimization_stress.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/exits.h"
#include "runtime/core/execution/instructions.h"
#include "runtime/core/execution/polling.h"
#include "runtime/core/execution/stack_limits.h"
#include "runtime/core/execution/stubs.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/model/argument_types.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {
namespace {

// A call of the resolver costs some 50 ns. A compilation costs some 10 ms by LLVM, and else a fiftieth of
// that.
uint32_t resolverCallsBeforeRecompiling(Level level) { return level == Level::Llvm ? 100'000 : 2000; }

template <typename T>
T* pointerIn(Slot slot) {
  return reinterpret_cast<T*>(slot.bits);
}

Slot slotOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

Throws<Slot> resolveTarget(Thread& thread, const MethodBody& from, uint32_t bci, Ref receiverRef) {
  // The class is all that is needed, and it does not move.
  Class* receiver = receiverRef ? receiverRef->klass() : nullptr;
  const CallLink& link = *TRY(linkCall(thread, from, bci));
  if (!link.hasReceiver) return slotOf(link.method.get());
  if (receiver == nullptr) return throwNullPointer(thread);
  if (link.receiverType != nullptr && !receiver->isSubtypeOf(link.receiverType)) {
    return throwBadReceiver(thread, link, receiver);
  }
  return slotOf(link.select(receiver));
}

Throws<Slot> resolve(Thread& thread, const CompiledFrame& frame, RuntimeCall call, Slot argument) {
  CompiledMethod* code = frame.code;
  if (++code->resolverCalls == resolverCallsBeforeRecompiling(code->level))
    the<CodeRegistry>().retire(code, "resolved");
  const Scope& scope = code->safepoints.scope(frame.safepoint->scope);
  const MethodBody& from = *code->bodies[scope.methodIndex];
  switch (call) {
    case RuntimeCall::ResolveClass: return slotOf(TRY(linkClassOperand(thread, from, scope.bci)));
    case RuntimeCall::ResolveField: return slotOf(TRY(linkField(thread, from, scope.bci)));
    case RuntimeCall::ResolveCall: return resolveTarget(thread, from, scope.bci, argument.asRef());
    case RuntimeCall::ResolveAppendix: return Handle(TRY(resolveCall(thread, from, scope.bci))->appendix);
    default:
      return *TRY(resolveConstant(thread, from.pool, classfile::decode(from.code.bytes, scope.bci).index));
  }
}

Throws<Slot> newMultiArray(Thread& thread, Class* arrayClass, Ref lengths) {
  const std::span<int32_t> elements = lengths->elements<int32_t>();
  const std::vector<int32_t> unmoving(elements.begin(), elements.end());
  return TRY(allocateMultiArray(thread, arrayClass, unmoving));
}

void reportCalls(Thread& thread, const CompiledFrame& frame) {
  Method* method = frame.code->method;
  method->profile.nextCallReport = tiers().compiler->reportCalls(thread, method);
  thread.stopIfSuspended();
}

void reportLoops(Thread& thread, const CompiledFrame& frame) {
  Method* method = frame.code->method;
  const uint32_t headerBci = frame.code->safepoints.scope(frame.safepoint->scope).bci;
  method->profile.nextLoopReport = tiers().compiler->reportLoops(thread, method, headerBci);
  thread.stopIfSuspended();
}

Throws<Slot> catchExpected(Thread& thread, const Class* expected, const Throws<Slot>& outcome) {
  JKILN_CHECK(outcome.threw());
  if (thread.exception->klass() != expected) return Thrown{};
  return takeException(thread);
}

Throws<Slot> callStatic(Thread& thread, Method* method, std::span<const uint64_t> arguments) {
  const std::array<Slot, 2> slots = {arguments[0], arguments[1]};
  return callMethod(thread, method, std::span(slots).first(argumentTypesOf(method).size()));
}

Throws<Slot> perform(Thread& thread, const Exit& exit, const Transfer& transfer, RuntimeCall call,
                     std::span<const uint64_t> arguments) {
  const Slot first = arguments[0];
  const Slot second = arguments[1];
  switch (call) {
    case RuntimeCall::Deoptimize: break;
    case RuntimeCall::CheckStack: TRY(checkStackLimits(thread, &transfer.record)); [[fallthrough]];
    case RuntimeCall::Poll: TRY(attend(thread)); break;
    case RuntimeCall::ReportCalls: reportCalls(thread, exit.caller()); break;
    case RuntimeCall::ReportLoops: reportLoops(thread, exit.caller()); break;
    case RuntimeCall::NewInstance: return TRY(allocateInstance(thread, pointerIn<Class>(first)));
    case RuntimeCall::NewArray: return TRY(allocateArray(thread, pointerIn<Class>(first), second.asInt()));
    case RuntimeCall::NewArrayToFill:
      return TRY(allocateArray(thread, pointerIn<Class>(first), second.asInt(),
                               static_cast<uint32_t>(second.bits >> 32)));
    case RuntimeCall::NewMultiArray: return newMultiArray(thread, pointerIn<Class>(first), second.asRef());
    case RuntimeCall::ArrayClassOf: return slotOf(TRY(arrayClassOf(thread, pointerIn<Class>(first))));
    case RuntimeCall::Initialize: TRY(initialize(thread, pointerIn<Class>(first))); break;
    case RuntimeCall::EnterMonitor: enterMonitorOfFrame(thread, Local(thread, first.asRef())); break;
    case RuntimeCall::RegisterFinalizer: TRY(registerFinalizer(thread, first.asRef())); break;
    case RuntimeCall::ThrowAnew: thread.control->reportedException = nullptr; [[fallthrough]];
    case RuntimeCall::Throw: return throwObject(thread, first.asRef());
    case RuntimeCall::ThrowNullPointer: return throwNullPointer(thread);
    case RuntimeCall::ThrowIndexOutOfBounds:
      return throwIndexOutOfBounds(thread, first.asInt(), second.asInt());
    case RuntimeCall::ThrowDivisionByZero: return throwDivisionByZero(thread);
    case RuntimeCall::ThrowClassCast:
      return throwClassCast(thread, first.object->klass(), pointerIn<Class>(second));
    case RuntimeCall::ThrowArrayStore: return throwArrayStore(thread, first.object->klass());
    case RuntimeCall::ThrowIllegalMonitorState: return throwIllegalMonitorState(thread);
    case RuntimeCall::CatchThrow:
      return catchExpected(
          thread, pointerIn<Class>(first),
          perform(thread, exit, transfer, static_cast<RuntimeCall>(second.asInt()), arguments.subspan(2)));
    case RuntimeCall::CatchCall:
      return catchExpected(thread, pointerIn<Class>(first),
                           callStatic(thread, pointerIn<Method>(second), arguments.subspan(2)));
    case RuntimeCall::ResolveClass:
    case RuntimeCall::ResolveField:
    case RuntimeCall::ResolveCall:
    case RuntimeCall::ResolveAppendix:
    case RuntimeCall::ResolveConstant: return resolve(thread, exit.caller(), call, first);
  }
  return 0;
}

}  // namespace

void jkilnOnRuntimeCall(Transfer& transfer) {
  Thread& thread = Exit::threadOf(transfer);
  Exit exit(thread, transfer);
  const auto call = static_cast<RuntimeCall>(transfer.registers.integers[1]);
  if (call == RuntimeCall::Deoptimize) return exit.deoptimizeCaller(Exit::Cause::FailedGuard);
  stressDeoptimization(thread);
  const Throws<Slot> result =
      perform(thread, exit, transfer, call, std::span(transfer.registers.integers).subspan(2));
  call == RuntimeCall::Throw ? exit.passOn() : exit.finish(result);
}

void jkilnOnPreservingCall(Transfer& transfer) {
  const auto call = static_cast<RuntimeCall>(transfer.registers.integers[1]);
  jkilnOnRuntimeCall(transfer);
  if (transfer.target != nullptr) return;
  // The saved registers are part of the frame's state, and would be gone after the return.
  if (transfer.record.returnAddress == addressOf(jkilnDivertedReturn)) {
    Exit(Exit::threadOf(transfer), transfer).deoptimizeCaller(Exit::Cause::Diverted);
  } else if (allocates(call)) {
    transfer.registers.integers[cpu::kPreservedResultRegister] = transfer.result;
  }
}

}  // namespace jkiln
