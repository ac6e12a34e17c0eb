#include "runtime/services/natives/live_frames.h"

#include "runtime/core/execution/calls.h"
#include "runtime/core/objects/objects.h"
#include "runtime/library/known.h"

namespace jkiln {
namespace {

constexpr std::string_view kLiveFrame = "java/lang/LiveStackFrameInfo";
constexpr std::string_view kObjects = "[Ljava/lang/Object;";
constexpr int32_t kInterpretedMode = 1;
constexpr int32_t kCompiledMode = 2;

constinit const KnownField frameMonitors(kLiveFrame, "monitors", kObjects);
constinit const KnownField frameLocals(kLiveFrame, "locals", kObjects);
constinit const KnownField frameOperands(kLiveFrame, "operands", kObjects);
constinit const KnownField frameMode(kLiveFrame, "mode", "I");
constinit const KnownMethod asPrimitive(kLiveFrame, "asPrimitive",
                                        "(J)Ljava/lang/LiveStackFrame$PrimitiveSlot;");

Throws<Ref> newSlotArray(Thread& thread, const std::vector<StackWalk::TypedSlot>& slots) {
  std::vector<Global> objects;
  objects.reserve(slots.size());
  for (const auto& [isReference, value] : slots) {
    objects.emplace_back(isReference ? value.asRef() : Ref());
  }
  const Local array(thread, TRY(newReferenceArray(thread, kObjectClass, slots.size())));
  for (size_t index = 0; index < slots.size(); ++index) {
    const auto& [isReference, value] = slots[index];
    setElement(array, index,
               isReference ? objects[index].get() : TRY(call(thread, asPrimitive, value.asLong())).asRef());
  }
  return array.get();
}

std::vector<StackWalk::TypedSlot> monitorsOf(const StackWalk& walk) {
  std::vector<StackWalk::TypedSlot> slots;
  for (Object* monitor : walk.monitors()) {
    slots.push_back({true, monitor});
  }
  return slots;
}

}  // namespace

Throws<> fillInLiveFrame(Thread& thread, Handle frame, const StackWalk& walk) {
  setField<int32_t>(frame, frameMode, walk.isCompiled() ? kCompiledMode : kInterpretedMode);
  setField(frame, frameMonitors, TRY(newSlotArray(thread, monitorsOf(walk))));
  setField(frame, frameLocals, TRY(newSlotArray(thread, walk.locals())));
  setField(frame, frameOperands, TRY(newSlotArray(thread, walk.operands())));
  return {};
}

}  // namespace jkiln
