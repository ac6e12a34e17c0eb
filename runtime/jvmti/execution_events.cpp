// The events of running code: steps, breakpoints, fields, methods and exceptions.

#include "classfile/instruction.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/jvmti/delivery.h"
#include "runtime/jvmti/ids.h"
#include "runtime/jvmti/thread_frames.h"
#include "runtime/jvmti/watching.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jvmti {
namespace {

using classfile::Op;
using classfile::Type;

bool isHidden(const Thread& thread) {
  return thread.currentObject == nullptr || thread.control->isInTransition;
}

bool returnsAt(const MethodBody& body, uint32_t bci) {
  return infoOf(static_cast<Op>(body.code.bytes[bci])).flow == classfile::Flow::Return;
}

// The environments that wait for the newest frame to end.
std::set<Environment*> takeFramePops(Thread& thread) {
  std::set<Environment*> waiting;
  if (!hasRecord(thread.currentObject)) return waiting;
  withRecord(thread.currentObject, [&](ThreadRecord& record) {
    for (auto& [environment, own] : record.byEnvironment) {
      if (own.framePopHeights.empty()) continue;
      const int32_t height = FrameCursor::ofCurrent(thread).height();
      if (own.framePopHeights.contains(height)) waiting.insert(environment);
      own.framePopHeights.erase(own.framePopHeights.lower_bound(height), own.framePopHeights.end());
    }
  });
  return waiting;
}

// One whose frame has ended in another way is dropped.
std::optional<FrameAction> takeAction(Thread& thread) {
  if (thread.watch != Watch::All || !hasRecord(thread.currentObject)) return std::nullopt;
  return withRecord(thread.currentObject, [&](ThreadRecord& record) -> std::optional<FrameAction> {
    const int32_t height = record.action ? FrameCursor::ofCurrent(thread).height() : 0;
    if (!record.action || height > record.action->height) return std::nullopt;
    std::optional<FrameAction> action = std::exchange(record.action, std::nullopt);
    return height == action->height ? std::move(action) : std::nullopt;
  });
}

// The frame's arguments become its caller's operands again.
void prepareRepeatedCall(Thread& thread) {
  takeFramePops(thread);
  const Frame& frame = *thread.topFrame;
  const classfile::FrameKinds now = frame.body->referenceMap().at(frame.bci());
  StackWalk caller(thread);
  caller.next();
  const classfile::Instruction invoke = classfile::decode(caller.body().code.bytes, caller.bci());
  const std::span kinds = caller.body()
                              .referenceMap()
                              .at(caller.bci())
                              .stack.last(stackEffect(invoke, caller.body().pool.symbols()).poppedSlots);
  std::vector<KeptValue> operands;
  for (uint32_t slot = 0; slot < kinds.size(); ++slot) {
    // The method may have used the slot for a value of another kind.
    if (now.local(slot) != kinds[slot]) frame.locals[slot] = 0;
    operands.emplace_back(frame.locals[slot], kinds[slot] == classfile::SlotKind::Reference);
  }
  if (caller.isCompiled())
    beginEdits(thread, caller.physical().compiled()).repeatedCall = std::move(operands);
}

void postFieldUse(Thread& thread, const MethodBody& body, uint32_t bci, const Slot* stackTop) {
  const Throws<Field*> resolved = resolveField(thread, body, bci);
  if (resolved.threw()) {
    takeException(thread);  // The instruction throws it again.
    return;
  }
  const Field& field = *resolved.value();
  const auto op = static_cast<Op>(body.code.bytes[bci]);
  const bool isWrite = op == Op::PutField || op == Op::PutStatic;
  const Slot* value = stackTop - (isWrite ? slotCount(field.type) : 0);
  const Handle object = field.isStatic() ? Handle() : value[-1].asHandle();
  if (!field.isStatic() && !object) return;
  post(thread, isWrite ? JVMTI_EVENT_FIELD_MODIFICATION : JVMTI_EVENT_FIELD_ACCESS, [&](const Delivery& to) {
    const auto isOwn = [&](const FieldWatch& watch) {
      return watch.field == &field && watch.isOfWrites == isWrite && watch.environment == &to.environment();
    };
    if (std::ranges::none_of(agents().fieldWatches, isOwn)) return;
    const auto send = [&]<typename Callback>(std::type_identity<Callback> /*callback*/, auto... more) {
      to.sendOfThread<Callback>(idOf(body), locationOf(body, bci), to.ref(field.holder.get()),
                                to.ref(object.get()), jkiln::idOf(&field), more...);
    };
    if (!isWrite) return send(std::type_identity<jvmtiEventFieldAccess>());
    const char letter = field.type == Type::Reference ? 'L' : field.descriptor().front();
    send(std::type_identity<jvmtiEventFieldModification>(), letter, valueOf(thread, *value, field.type));
  });
}

// Its method is null if no frame will catch it. The frames stay, for they are this thread's own.
jvmtiFrameInfo findCatcher(Thread& thread, Handle exception) {
  std::vector<std::pair<const MethodBody*, uint32_t>> frames;
  for (StackWalk walk(thread); !walk.done(); walk.next()) {
    frames.emplace_back(&walk.body(), walk.bci());
  }
  for (const auto& [body, bci] : frames) {
    for (const classfile::Handler& handler : body->method->kind == MethodKind::Bytecode
                                                 ? body->code.handlers
                                                 : std::span<const classfile::Handler>()) {
      if (!handler.covers(bci)) continue;
      const Throws<Class*> type =
          handler.catchType != 0 ? resolveClass(thread, body->pool, handler.catchType) : exception->klass();
      if (type.threw()) {
        takeException(thread);
      } else if (exception->klass()->isSubtypeOf(type.value())) {
        return {idOf(*body), locationOf(*body, handler.handlerBci)};
      }
    }
  }
  return {};
}

}  // namespace

void Agents::methodEntered(Thread& thread) {
  const MethodBody& body = *thread.topFrame->body;
  if (body.method->kind == MethodKind::Bytecode && watchOf(body) < thread.watch) {
    const StoppedWorld world(thread);
    watchBody(world, body, thread.watch);
  }
  post(thread, JVMTI_EVENT_METHOD_ENTRY,
       [&](const Delivery& to) { to.sendOfThread<jvmtiEventMethodEntry>(idOf(body)); });
}

bool Agents::watches(const MethodBody& body, uint32_t bci) {
  const Watch watch = watchOf(body);
  if (watch == Watch::All || (watch == Watch::Returns && returnsAt(body, bci))) return true;
  return body.method->isWatched && (hasBreakpoint(body, bci) || mayUseWatchedField(body, bci));
}

// The thread may be suspended in each event, and a debugger may then have asked to end the frame.
WatchVerdict Agents::beforeInstruction(Thread& thread, Slot* stackTop) {
  if (isHidden(thread)) return WatchVerdict::Run;
  thread.stopIfSuspended();
  const MethodBody& body = *thread.topFrame->body;
  const uint32_t bci = thread.topFrame->bci();
  const auto postHere = [&](const Delivery& to) {
    to.sendOfThread<jvmtiEventSingleStep>(idOf(body), locationOf(body, bci));
  };
  const std::array<std::function<void()>, 4> steps = {
      [&] {
        if (thread.watch == Watch::All) post(thread, JVMTI_EVENT_SINGLE_STEP, postHere);
      },
      [&] {
        if (!body.method->isWatched) return;
        post(thread, JVMTI_EVENT_BREAKPOINT, [&](const Delivery& to) {
          if (hasBreakpoint(body, bci, &to.environment())) postHere(to);
        });
      },
      [&] {
        if (body.method->isWatched && mayUseWatchedField(body, bci))
          postFieldUse(thread, body, bci, stackTop);
      },
      [&] {
        if (returnsAt(body, bci)) methodLeft(thread, stackTop - slotCount(body.method->returnType));
      },
  };
  std::optional<FrameAction> action = takeAction(thread);
  for (size_t step = 0; !action && step < steps.size(); ++step) {
    steps[step]();
    action = takeAction(thread);
  }
  if (!action) return WatchVerdict::Run;
  reviewOwnThread(thread);
  if (!action->result) {
    prepareRepeatedCall(thread);
    return WatchVerdict::RepeatCall;
  }
  Slot result = action->result->get();
  methodLeft(thread, &result);
  *thread.topFrame->operands() = result;
  return WatchVerdict::ReturnEarly;
}

void Agents::methodLeft(Thread& thread, Slot* result) {
  if (isHidden(thread)) return;
  const MethodBody& body = *thread.topFrame->body;
  const Type type = result != nullptr ? body.method->returnType : Type::Void;
  const Local object(thread, type == Type::Reference ? result->asRef() : Ref());
  const auto byException = static_cast<jboolean>(result == nullptr);
  post(thread, JVMTI_EVENT_METHOD_EXIT, [&](const Delivery& to) {
    const Slot value = type == Type::Reference ? Slot(object) : type != Type::Void ? *result : Slot(0);
    to.sendOfThread<jvmtiEventMethodExit>(idOf(body), byException, valueOf(thread, value, type));
  });
  const std::set<Environment*> waiting = takeFramePops(thread);
  if (!waiting.empty()) {
    post(thread, JVMTI_EVENT_FRAME_POP, [&](const Delivery& to) {
      if (waiting.contains(&to.environment())) to.sendOfThread<jvmtiEventFramePop>(idOf(body), byException);
    });
  }
  if (type == Type::Reference) *result = object;
}

void Agents::exceptionThrown(Thread& thread) {
  if (isHidden(thread)) return;
  const Local exception(thread, thread.exception);
  post(thread, JVMTI_EVENT_EXCEPTION, [&](const Delivery& to) {
    const jvmtiFrameInfo catcher = findCatcher(thread, exception);
    const jvmtiFrameInfo thrower = FrameCursor::ofCurrent(thread).describe();
    to.sendOfThread<jvmtiEventException>(thrower.method, thrower.location, to.ref(exception.get()),
                                         catcher.method, catcher.location);
  });
  // The agents' own exceptions have taken its place.
  thread.control->reportedException = thread.exception;
}

void Agents::exceptionCaught(Thread& thread) {
  if (isHidden(thread)) return;
  const Local exception(thread, thread.exception);
  post(thread, JVMTI_EVENT_EXCEPTION_CATCH, [&](const Delivery& to) {
    const jvmtiFrameInfo catcher = FrameCursor::ofCurrent(thread).describe();
    to.sendOfThread<jvmtiEventExceptionCatch>(catcher.method, catcher.location, to.ref(exception.get()));
  });
}

}  // namespace jkiln::jvmti
