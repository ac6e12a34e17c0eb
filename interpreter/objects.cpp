#include <algorithm>
#include <vector>

#include "interpreter/handler.h"
#include "runtime/core/concurrency/continuations.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/instructions.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/threads/thread_control.h"

// Allocation, type tests, monitors and athrow. Once linked, the second cell is the instruction's class.
namespace jkiln::interpreter {
namespace {

using classfile::Op;

template <Handler kLinked>
JKILN_COLD_HANDLER(linkClass) {
  const Frame& frame = sync(pc, thread);
  const Throws<Class*> klass = linkClassOperand(thread, *frame.body, frame.bci());
  if (klass.threw()) JKILN_JUMP_TO(unwind);
  pc[1] = cellOf(klass.value());
  // Until the class of a `new` is initialized, every other thread must meet the barrier.
  const bool isNew = frame.body->code.bytes[frame.bci()] == std::to_underlying(Op::New);
  if (!isNew || klass.value()->isInitialized()) quicken(pc, kLinked);
  JKILN_JUMP_TO(kLinked);
}

// Another thread that is handed the object must see its header.
Slot published(Ref object) {
  std::atomic_thread_fence(std::memory_order_release);
  return object;
}

JKILN_HANDLER(newInstance) {
  auto* klass = pointerIn<Class>(pc[1]);
  Ref object = tryAllocate(thread, klass, klass->instanceBytes);
  if (!object) [[unlikely]] {
    sync(pc, thread);
    object = allocateInstance(thread, klass).value();
    if (!object) JKILN_JUMP_TO(unwind);
  }
  *sp = published(object);
  JKILN_CONTINUE_AT(pc + 3, sp + 1);
}

template <int kLength>
JKILN_HANDLER(newArray) {
  const Frame& frame = sync(pc, thread);
  if (sp[-1].asInt() < 0) recordFailure(frame, DeoptReason::NegativeSize);
  const Throws<Ref> array = allocateArray(thread, pointerIn<Class>(pc[1]), sp[-1].asInt());
  if (array.threw()) JKILN_JUMP_TO(unwind);
  sp[-1] = published(array.value());
  JKILN_CONTINUE_AT(pc + kLength, sp);
}

[[gnu::noinline]] Throws<Ref> allocateFromOperands(Thread& thread, Class* klass,
                                                   std::span<const Slot> operands) {
  std::vector<int32_t> lengths(operands.size());
  std::ranges::transform(operands, lengths.begin(), &Slot::asInt);
  return allocateMultiArray(thread, klass, lengths);
}

JKILN_HANDLER(newMultiArray) {
  sync(pc, thread);
  Slot* lengths = sp - operandOf(pc);
  const Throws<Ref> array = allocateFromOperands(thread, pointerIn<Class>(pc[1]), {lengths, sp});
  if (array.threw()) JKILN_JUMP_TO(unwind);
  *lengths = published(array.value());
  JKILN_CONTINUE_AT(pc + 4, lengths + 1);
}

JKILN_COLD_HANDLER(failCast) {
  recordFailure(sync(pc, thread), DeoptReason::CastCheck);
  std::ignore = throwClassCast(thread, sp[-1].object->klass(), pointerIn<Class>(pc[1]));
  JKILN_JUMP_TO(unwind);
}

template <bool kIsCast, bool kCounts>
JKILN_HANDLER(testType) {
  if (const Object* object = sp[-1].object; object == nullptr) {
    // Null is also instanceof's false.
    if constexpr (kCounts) ++typeProfileAt(pc).nullCount;
  } else {
    if constexpr (kCounts) typeProfileAt(pc).record(object->klass());
    const bool isInstance = object->klass()->isSubtypeOf(pointerIn<Class>(pc[1]));
    if constexpr (!kIsCast) sp[-1] = isInstance;
    if (kIsCast && !isInstance) JKILN_JUMP_TO(failCast);
  }
  JKILN_CONTINUE_AT(pc + 3, sp);
}

// Null passes without the class being resolved (JVMS 6.5).
template <Handler kTest>
JKILN_HANDLER(linkTypeTest) {
  if (sp[-1].object == nullptr) JKILN_JUMP_TO(kTest);
  JKILN_JUMP_TO(linkClass<kTest>);
}

template <bool kIsCast>
Cell encodeTypeTest(const Site& site) {
  if (!keepsCounts()) return encode(linkTypeTest<testType<kIsCast, false>>);
  addTypeProfile(site.body, site.pc);
  return encode(linkTypeTest<testType<kIsCast, true>>);
}

JKILN_HANDLER(enterMonitorOf) {
  if (sp[-1].object == nullptr) JKILN_JUMP_TO(failNullCheck);
  Frame& frame = sync(pc, thread);
  if (frame.lockCount == UINT16_MAX) {
    std::ignore = throwStackOverflow(thread);
    JKILN_JUMP_TO(unwind);
  }
  if (!tryThinEnter(thread, sp[-1].object)) enterMonitorOfFrame(thread, sp[-1].asHandle());
  thread.interpreterLocks.push_back(sp[-1].object);
  ++frame.lockCount;
  JKILN_CONTINUE_AT(pc + 1, sp - 1);
}

// A frame may leave only the monitors that it entered, but in any order.
[[gnu::noinline]] Throws<> exitOwnMonitor(Thread& thread, Frame& frame, Object* object) {
  std::vector<Object*>& locks = thread.interpreterLocks;
  const auto oldest = locks.rbegin() + frame.lockCount;
  const auto held = std::find(locks.rbegin(), oldest, object);
  if (held == oldest) return throwIllegalMonitorState(thread);
  locks.erase(std::next(held).base());
  --frame.lockCount;
  if (!tryThinExit(thread, object) && !exitMonitor(thread, object)) return throwIllegalMonitorState(thread);
  return {};
}

JKILN_HANDLER(exitMonitorOf) {
  if (sp[-1].object == nullptr) JKILN_JUMP_TO(failNullCheck);
  if (exitOwnMonitor(thread, sync(pc, thread), sp[-1].object).threw()) JKILN_JUMP_TO(unwind);
  JKILN_CONTINUE_AT(pc + 1, sp - 1);
}

JKILN_HANDLER(throwOperand) {
  if (sp[-1].object == nullptr) JKILN_JUMP_TO(failNullCheck);
  sync(pc, thread);
  thread.exception = sp[-1].object;
  thread.control->reportedException = nullptr;
  JKILN_JUMP_TO(unwind);
}

}  // namespace

std::optional<Cell> decodeObject(const Site& site) {
  switch (site.instruction.op) {
    case Op::New: return encode(linkClass<newInstance>);
    case Op::NewArray: return encode(linkClass<newArray<2>>);
    case Op::ANewArray: return encode(linkClass<newArray<3>>);
    case Op::MultiANewArray: return encode(linkClass<newMultiArray>, site.instruction.value);
    case Op::CheckCast: return encodeTypeTest<true>(site);
    case Op::InstanceOf: return encodeTypeTest<false>(site);
    case Op::MonitorEnter: return encode(enterMonitorOf);
    case Op::MonitorExit: return encode(exitMonitorOf);
    case Op::AThrow: return encode(throwOperand);
    default: return std::nullopt;
  }
}

}  // namespace jkiln::interpreter
