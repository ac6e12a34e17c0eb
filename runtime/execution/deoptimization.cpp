#include "runtime/execution/deoptimization.h"

#include <algorithm>

#include "classfile/instruction.h"
#include "runtime/execution/compiled_method.h"
#include "runtime/execution/exceptions.h"
#include "runtime/execution/stubs.h"
#include "runtime/heap/allocation.h"
#include "runtime/threads/monitors.h"

namespace jkiln {
namespace {

using classfile::Type;

// The type of the value that the frame's call leaves for the interpreter.
Type resultType(const CompiledMethod& code, const DeoptState& state) {
  if (state.resume != Resume::AfterCall) return Type::Void;
  const Method* method = code.methods[state.frames.back().methodIndex];
  const classfile::Instruction invoke = classfile::decode(method->code->bytes, state.frames.back().bci);
  JKILN_CHECK(classfile::isInvoke(invoke.op));
  return classfile::returnType(method->holder->file->pool.descriptorOf(invoke.index));
}

Throws<> allocateObjects(Thread& thread, const CompiledMethod& code, const DeoptState& state,
                         std::vector<Global>& objects) {
  for (const VirtualObject& object : state.objects) {
    Class* klass = code.classes[object.classIndex];
    objects.emplace_back(TRY(klass->isArray() ? allocateArray(thread, klass, object.length)
                                              : allocateInstance(thread, klass)));
  }
  return {};
}

void storeField(Ref object, const VirtualObject::Field& field, Slot value) {
  switch (field.type) {
    case Type::Boolean:
    case Type::Byte: object->store<uint8_t>(field.offset, value.bits); break;
    case Type::Char:
    case Type::Short: object->store<uint16_t>(field.offset, value.bits); break;
    case Type::Int:
    case Type::Float: object->store<uint32_t>(field.offset, value.bits); break;
    case Type::Long:
    case Type::Double: object->store<uint64_t>(field.offset, value.bits); break;
    case Type::Reference: object->storeRef(field.offset, value.asRef()); break;
    case Type::Void: fatal("a removed object has a field of no type");
  }
}

void fillObjects(const CompiledFrame& frame, const DeoptState& state, std::span<const Global> objects) {
  for (size_t index = 0; index < objects.size(); ++index) {
    for (const VirtualObject::Field& field : state.objects[index].fields) {
      storeField(objects[index].get(), field, readValue(frame, field.value, objects));
    }
  }
  // The constructors' own fences were removed with the objects.
  std::atomic_thread_fence(std::memory_order_release);
}

DeoptimizedFrames::Values readFrame(Thread& thread, const CompiledFrame& frame, const FrameState& state,
                                    std::span<const Global> objects) {
  const auto readAll = [&](std::span<const StateValue> values) {
    std::vector<Slot> slots;
    slots.reserve(values.size());
    for (const StateValue& value : values) {
      slots.push_back(readValue(frame, value, objects));
    }
    return slots;
  };
  std::vector<Object*> monitors;
  for (const LockState& lock : state.locks) {
    monitors.push_back(readValue(frame, lock.object, objects).object);
    if (lock.elided) JKILN_CHECK(tryEnterMonitor(thread, monitors.back()));
  }
  return {.method = frame.code->methods[state.methodIndex],
          .bci = state.bci,
          .locals = readAll(state.locals),
          .stack = readAll(state.stack),
          .monitors = std::move(monitors)};
}

void exitMonitors(Thread& thread, const CompiledFrame& frame, const DeoptState& state) {
  for (const FrameState& inlined : state.frames) {
    for (const LockState& lock : inlined.locks) {
      if (!lock.elided) JKILN_CHECK(exitMonitor(thread, readValue(frame, lock.object, {}).object));
    }
  }
}

}  // namespace

Slot readValue(const CompiledFrame& frame, StateValue value, std::span<const Global> objects) {
  switch (value.kind) {
    case StateValue::Kind::Dead: return 0;
    case StateValue::Kind::Constant: return value.payload;
    case StateValue::Kind::Stack32: return frame.slot<int32_t>(static_cast<int32_t>(value.payload));
    case StateValue::Kind::Stack64: return frame.slot<int64_t>(static_cast<int32_t>(value.payload));
    case StateValue::Kind::HeapConstant: return frame.code->constants[value.payload];
    case StateValue::Kind::VirtualObject: return objects[value.payload].get();
  }
  return 0;
}

std::unique_ptr<DeoptimizedFrames> copyOutFrames(Thread& thread, const CompiledFrame& frame,
                                                 const DeoptState& state, const Registers& registers) {
  const Local exception(thread, takeException(thread));
  const Type type = exception ? Type::Void : resultType(*frame.code, state);
  Slot result = type == Type::Float || type == Type::Double ? registers.floats[0] : registers.integers[0];
  const Local resultObject(thread, type == Type::Reference ? result.asRef() : Ref());

  auto copy = std::make_unique<DeoptimizedFrames>();
  std::vector<Global> objects;
  if (allocateObjects(thread, *frame.code, state, objects).threw()) {
    exitMonitors(thread, frame, state);
    return copy;
  }

  // Nothing collects from here on, so the frame's references stay good once read.
  fillObjects(frame, state, objects);
  copy->resume = state.resume;
  for (const FrameState& inlined : state.frames) {
    copy->frames.push_back(readFrame(thread, frame, inlined, objects));
  }
  if (type == Type::Reference) result = resultObject;
  std::vector<Slot>& stack = copy->frames.back().stack;
  stack.insert(stack.end(), classfile::slotCount(type), result);
  thread.exception = exception.get().get();
  return copy;
}

void divert(Thread& thread, const CompiledFrame& frame) {
  if (frame.isDiverted) return;
  thread.divertedReturns.push_back(
      {.framePointer = frame.framePointer(), .address = frame.callee->returnAddress});
  frame.callee->returnAddress = addressOf(jkilnDivertedReturn);
}

void forgetDiversion(Thread& thread, const CompiledFrame& frame) {
  std::erase_if(thread.divertedReturns, [&](const DivertedReturn& diverted) {
    return diverted.framePointer == frame.framePointer();
  });
}

}  // namespace jkiln
