#include "runtime/core/execution/deoptimization.h"

#include <algorithm>
#include <cstring>

#include "classfile/instruction.h"
#include "runtime/abi/cached_boxes.h"
#include "runtime/code/compiled_method.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/frame_edits.h"
#include "runtime/core/execution/stack_limits.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/boxes.h"
#include "runtime/heap/typed_access.h"

namespace jkiln {
namespace {

using classfile::Type;

// The type of the value that the frame's call leaves for the interpreter.
Type resultType(const CompiledMethod& code, const DeoptState& state) {
  if (state.resume != Resume::AfterCall) return Type::Void;
  const MethodBody& body = *code.bodies[state.frames.back().methodIndex];
  const classfile::Instruction invoke = classfile::decode(body.code.bytes, state.frames.back().bci);
  JKILN_CHECK(classfile::isInvoke(invoke.op));
  return classfile::returnType(body.pool.symbols().descriptorOf(invoke.index));
}

// Those that a debugger has seen take the place of the others.
std::span<const Global> objectsToUse(const FrameEdits* edits, std::span<const Global> rebuilt) {
  return edits != nullptr && !edits->objects.empty() ? edits->objects : rebuilt;
}

// The last `count` values are the locals of the frame at that depth. Returns their new number.
size_t applyWrites(std::vector<Slot>& values, size_t count, const FrameEdits& edits, size_t inlineDepth) {
  const size_t start = values.size() - count;
  for (const FrameEdits::LocalWrite& write : edits.writes) {
    if (write.inlineDepth != inlineDepth) continue;
    values.resize(std::max(values.size(), start + write.slot + 1), Slot(0));
    values[start + write.slot] = write.value.get();
  }
  return values.size() - start;
}

Throws<> checkRoomToUnpack(Thread& thread, const CompiledMethod& code, const DeoptState& state) {
  size_t slots = 0;
  for (const DeoptFrame& inlined : state.frames) {
    slots += code.bodies[inlined.methodIndex]->frameSlots;
  }
  if (fitsValueStack(thread, freeSlots(thread) + slots)) return {};
  return throwStackOverflow(thread);
}

void exitMonitors(Thread& thread, const CompiledFrame& frame, const DeoptState& state) {
  for (const DeoptFrame& inlined : state.frames) {
    for (const LockState& lock : inlined.locks) {
      if (!lock.elided) JKILN_CHECK(exitMonitor(thread, readValue(frame, lock.object, {}).object));
    }
  }
}

}  // namespace

void fillObjects(const CompiledFrame& frame, const DeoptState& state, std::span<const Global> objects) {
  for (size_t index = 0; index < objects.size(); ++index) {
    for (const VirtualObject::Field& field : state.objects[index].fields) {
      if (field.value.kind == StateValue::Kind::StackVector) {
        const Ref array = objects[index].get();
        std::memcpy(array->address<char>(field.offset),
                    &frame.slot<char>(static_cast<int32_t>(field.value.payload)),
                    static_cast<size_t>(array->length()) << array->klass()->elementShift);
        continue;
      }
      storeValue(objects[index].get(), field.offset, field.type, readValue(frame, field.value, objects));
    }
  }
  // The constructors' own fences were removed with the objects.
  std::atomic_thread_fence(std::memory_order_release);
}

Throws<> allocateRemovedObjects(Thread& thread, const CompiledFrame& frame, const DeoptState& state,
                                std::vector<Global>& objects) {
  for (const VirtualObject& object : state.objects) {
    Class* klass = frame.code->classes[object.classIndex];
    if (object.length == kMayBeCachedBox) {
      const VirtualObject::Field& content = object.fields.front();
      if (const Ref cached = cachedBox(content.type, readValue(frame, content.value))) {
        objects.emplace_back(cached);
        continue;
      }
    }
    objects.emplace_back(TRY(klass->isArray() ? allocateArray(thread, klass, object.length)
                                              : allocateInstance(thread, klass)));
  }
  return {};
}

void appendFrames(const Thread& thread, DeoptimizedFrames& copy, const CompiledFrame& frame,
                  const DeoptState& state, std::span<const Global> objects) {
  fillObjects(frame, state, objects);
  const FrameEdits* edits = findEdits(thread, frame);
  objects = objectsToUse(edits, objects);
  const auto append = [&](StateValue value) { copy.values.push_back(readValue(frame, value, objects)); };
  for (const DeoptFrame& inlined : state.frames) {
    copy.frames.push_back({.body = frame.code->bodies[inlined.methodIndex],
                           .bci = inlined.bci,
                           .lockCount = static_cast<uint16_t>(inlined.locks.size()),
                           .localCount = static_cast<uint16_t>(inlined.locals.size()),
                           .stackCount = static_cast<uint32_t>(inlined.stack.size())});
    std::ranges::for_each(inlined.locks, append, &LockState::object);
    std::ranges::for_each(inlined.locals, append);
    if (edits != nullptr)
      copy.frames.back().localCount =
          applyWrites(copy.values, inlined.locals.size(), *edits, &inlined - state.frames.data());
    std::ranges::for_each(inlined.stack, append);
  }
  copy.resume = state.resume;
  if (edits == nullptr || !edits->repeatedCall) return;
  copy.resume = Resume::Reexecute;
  for (const KeptValue& operand : *edits->repeatedCall) {
    copy.push(operand.get());
  }
}

void enterElidedMonitors(Thread& thread, const CompiledFrame& frame, const DeoptState& state,
                         std::span<const Global> objects) {
  objects = objectsToUse(findEdits(thread, frame), objects);
  for (const DeoptFrame& inlined : state.frames) {
    for (const LockState& lock : inlined.locks) {
      if (lock.elided) JKILN_CHECK(tryEnterMonitor(thread, readValue(frame, lock.object, objects).object));
    }
  }
}

std::unique_ptr<DeoptimizedFrames> copyOutFrames(Thread& thread, const CompiledFrame& frame,
                                                 const DeoptState& state, const Registers& registers) {
  const Local exception(thread, takeException(thread));
  const Type type = exception ? Type::Void : resultType(*frame.code, state);
  Slot result = type == Type::Float || type == Type::Double ? registers.floats[0] : registers.integers[0];
  const Local resultObject(thread, type == Type::Reference ? result.asRef() : Ref());

  auto copy = std::make_unique<DeoptimizedFrames>();
  std::vector<Global> objects;
  if (checkRoomToUnpack(thread, *frame.code, state).threw() ||
      allocateRemovedObjects(thread, frame, state, objects).threw()) {
    exitMonitors(thread, frame, state);
    return copy;
  }

  // Nothing collects from here on, so the frame's references stay good once read.
  appendFrames(thread, *copy, frame, state, objects);
  enterElidedMonitors(thread, frame, state, objects);
  if (type == Type::Reference) result = resultObject;
  for (uint32_t slot = 0; copy->resume == Resume::AfterCall && slot < classfile::slotCount(type); ++slot) {
    copy->push(result);
  }
  thread.exception = exception.get().get();
  return copy;
}

}  // namespace jkiln
