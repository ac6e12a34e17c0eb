// The functions of JVMTI that stop a program at a place, or change where it goes on.

#include "classfile/instruction.h"
#include "runtime/core/linking/linking.h"
#include "runtime/jvmti/function_table.h"
#include "runtime/jvmti/thread_frames.h"
#include "runtime/jvmti/thread_record.h"
#include "runtime/jvmti/type_check.h"
#include "runtime/jvmti/watching.h"

namespace jkiln::jvmti {
namespace {

using classfile::Type;

bool startsInstruction(const classfile::Code& code, jlocation location) {
  jlocation bci = 0;
  while (bci < location && bci < code.size()) {
    bci += classfile::checkedLength(code.bytes, bci);
  }
  return bci == location && bci < code.size();
}

template <bool kSets>
jvmtiError changeBreakpoint(Environment& environment, Thread& thread, MethodVersion version,
                            jlocation location) {
  Method* method = version.method;
  if (version.isObsolete) return JVMTI_ERROR_INVALID_METHODID;
  const Local mirror(thread, method->holder->mirror);
  if (linkClass(thread, method->holder).threw()) return takeError(thread);
  const StoppedWorld world(thread);
  if (!startsInstruction(method->holder->currentPool.load()->infoOf(*method).code, location))
    return JVMTI_ERROR_INVALID_LOCATION;
  const Breakpoint breakpoint{jkiln::idOf(method), static_cast<uint32_t>(location), &environment};
  if (kSets && !agents().breakpoints.insert(breakpoint).second) return JVMTI_ERROR_DUPLICATE;
  if (!kSets && agents().breakpoints.erase(breakpoint) == 0) return JVMTI_ERROR_NOT_FOUND;
  reviewMethods(world, std::array{method});
  return kOk;
}

template <bool kSets, bool kIsOfWrites>
jvmtiError changeFieldWatch(Environment& environment, Thread& thread, Class* /*klass*/, Field* field) {
  const StoppedWorld world(thread);
  const FieldWatch watch{field, std::string(field->name()), std::string(field->descriptor()), kIsOfWrites,
                         &environment};
  std::vector<FieldWatch>& all = agents().fieldWatches;
  if (kSets && std::ranges::count(all, watch) != 0) return JVMTI_ERROR_DUPLICATE;
  if (!kSets && std::erase(all, watch) == 0) return JVMTI_ERROR_NOT_FOUND;
  if (kSets) all.push_back(watch);
  reviewAllMethods(world);
  return kOk;
}

// `change(frames, record)` is for a thread that is suspended, or is the caller.
template <typename Change>
jvmtiError changeFrames(Thread& thread, Handle target, Change change) {
  const StoppedWorld world(thread);
  if (target.get() != thread.currentObject && !isSuspendedByAgent(target.get()))
    return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  const FrameCursor frames = FrameCursor::of(world, target.get());
  const jvmtiError error =
      withRecord(target.get(), [&](ThreadRecord& record) { return change(frames, record); });
  if (error == kOk) reviewAllThreads(world);
  return error;
}

jvmtiError notifyFramePop(Environment& environment, Thread& thread, LiveThread target, jint depth) {
  return changeFrames(thread, target, [&](FrameCursor frames, ThreadRecord& record) {
    if (const jvmtiError error = frames.skip(depth); error != kOk) return error;
    if (frames.isNative()) return JVMTI_ERROR_OPAQUE_FRAME;
    return record.byEnvironment[&environment].framePopHeights.insert(frames.height()).second
               ? kOk
               : JVMTI_ERROR_DUPLICATE;
  });
}

jvmtiError clearAllFramePops(Environment& environment, Thread& thread, LiveThread target) {
  return changeFrames(thread, target, [&](const FrameCursor& /*frames*/, ThreadRecord& record) {
    record.byEnvironment[&environment].framePopHeights.clear();
    return kOk;
  });
}

// Whether the caller's instruction made the call, and the callee has all of its operands.
bool canRepeatCall(const StackWalk& callee) {
  StackWalk caller = callee;
  caller.next();
  if (caller.isFrozen() || caller.method()->kind != MethodKind::Bytecode) return false;
  const classfile::Instruction invoke = classfile::decode(caller.body().code.bytes, caller.bci());
  if (!isInvoke(invoke.op) ||
      stackEffect(invoke, caller.body().pool.symbols()).poppedSlots > callee.method()->argumentSlots)
    return false;
  // The VM may have called it while it linked the instruction.
  const CallLink* link = peekCall(caller.body(), caller.bci());
  return link != nullptr &&
         (link->method->name() == callee.method()->name() || link->method->kind >= MethodKind::InvokeBasic);
}

jvmtiError popFrame(Environment& /*environment*/, Thread& thread, LiveThread target) {
  return changeFrames(thread, target, [&](const FrameCursor& frames, ThreadRecord& record) {
    if (frames.height() < 2) return JVMTI_ERROR_NO_MORE_FRAMES;
    if (frames.thread() == nullptr || frames.isNative() || record.action || !canRepeatCall(frames.walk()))
      return JVMTI_ERROR_OPAQUE_FRAME;
    record.action = {.height = frames.height()};
    return kOk;
  });
}

// As ireturn does (JVMS 6.5).
Slot narrowed(Slot value, Type type) {
  switch (type) {
    case Type::Boolean: return value.asInt() & 1;
    case Type::Byte: return static_cast<int8_t>(value.bits);
    case Type::Char: return static_cast<uint16_t>(value.bits);
    case Type::Short: return static_cast<int16_t>(value.bits);
    default: return value;
  }
}

jvmtiError returnEarly(Thread& thread, Handle target, Type type, const KeptValue& value) {
  return changeFrames(thread, target, [&](const FrameCursor& frames, ThreadRecord& record) {
    if (frames.done()) return JVMTI_ERROR_NO_MORE_FRAMES;
    if (frames.thread() == nullptr || frames.isNative() || record.action) return JVMTI_ERROR_OPAQUE_FRAME;
    const Method& method = *frames.body().method;
    if (classfile::stackType(method.returnType) != type) return JVMTI_ERROR_TYPE_MISMATCH;
    if (type == Type::Reference &&
        !fitsDescriptor(value.get().asRef(), classfile::returnDescriptor(method.descriptor())))
      return JVMTI_ERROR_TYPE_MISMATCH;
    record.action = {frames.height(),
                     KeptValue(narrowed(value.get(), method.returnType), type == Type::Reference)};
    return kOk;
  });
}

jvmtiError returnObject(Environment& /*environment*/, Thread& thread, LiveThread target, Handle value) {
  return returnEarly(thread, target, Type::Reference, {value, true});
}

template <typename Number, Type kType>
jvmtiError returnNumber(Environment& /*environment*/, Thread& thread, LiveThread target, Number value) {
  return returnEarly(thread, target, kType, {value, false});
}

jvmtiError returnNothing(Environment& /*environment*/, Thread& thread, LiveThread target) {
  return returnEarly(thread, target, Type::Void, {0, false});
}

}  // namespace

void addControlFunctions(jvmtiInterface_1_& table) {
  bind<changeBreakpoint<true>, When::Live, Capability::BreakpointEvents>(table.SetBreakpoint);
  bind<changeBreakpoint<false>, When::Live, Capability::BreakpointEvents>(table.ClearBreakpoint);
  bind<changeFieldWatch<true, false>, When::Live, Capability::FieldAccessEvents>(table.SetFieldAccessWatch);
  bind<changeFieldWatch<false, false>, When::Live, Capability::FieldAccessEvents>(
      table.ClearFieldAccessWatch);
  bind<changeFieldWatch<true, true>, When::Live, Capability::FieldModificationEvents>(
      table.SetFieldModificationWatch);
  bind<changeFieldWatch<false, true>, When::Live, Capability::FieldModificationEvents>(
      table.ClearFieldModificationWatch);
  bind<notifyFramePop, When::Live, Capability::FramePopEvents>(table.NotifyFramePop);
  bind<clearAllFramePops, When::Live, Capability::FramePopEvents>(rowOf<jthread>(table, 67));
  bind<popFrame, When::Live, Capability::PopFrame>(table.PopFrame);
  bind<returnObject, When::Live, Capability::ForceEarlyReturn>(table.ForceEarlyReturnObject);
  bind<returnNumber<jint, Type::Int>, When::Live, Capability::ForceEarlyReturn>(table.ForceEarlyReturnInt);
  bind<returnNumber<jlong, Type::Long>, When::Live, Capability::ForceEarlyReturn>(table.ForceEarlyReturnLong);
  bind<returnNumber<jfloat, Type::Float>, When::Live, Capability::ForceEarlyReturn>(
      table.ForceEarlyReturnFloat);
  bind<returnNumber<jdouble, Type::Double>, When::Live, Capability::ForceEarlyReturn>(
      table.ForceEarlyReturnDouble);
  bind<returnNothing, When::Live, Capability::ForceEarlyReturn>(table.ForceEarlyReturnVoid);
}

}  // namespace jkiln::jvmti
