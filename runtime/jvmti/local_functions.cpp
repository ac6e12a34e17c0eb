// The functions of JVMTI that read and write local variables, in frames of any tier.

#include "classfile/debug_tables.h"
#include "runtime/code/compiled_method.h"
#include "runtime/core/execution/deoptimization.h"
#include "runtime/core/execution/frame_edits.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/jvmti/function_table.h"
#include "runtime/jvmti/thread_frames.h"
#include "runtime/jvmti/thread_record.h"
#include "runtime/jvmti/type_check.h"

namespace jkiln::jvmti {
namespace {

using classfile::SlotKind;

// A local variable of one frame of a thread that is held.
class Variable {
 public:
  Variable(const FrameCursor& frame, uint32_t slot) : frame_(frame), slot_(slot) {}

  // The descriptor that the class file gives it here, or else empty.
  std::string_view declaredType() const {
    const classfile::Code& code = frame_.body().code;
    const uint32_t bci = code.originalBci(frame_.bci());
    for (const classfile::LocalVariable row :
         classfile::LocalVariables::from(code.attributes.content("LocalVariableTable"))) {
      if (row.slot == slot_ && bci >= row.startBci && bci < row.endBci())
        return code.attributes.pool().utf8(row.descriptorIndex);
    }
    return {};
  }

  jvmtiError check(SlotKind wanted) const {
    if (frame_.isNative()) return JVMTI_ERROR_OPAQUE_FRAME;
    const SlotKind kind = frame_.body().referenceMap().at(frame_.bci()).local(slot_);
    if (kind == SlotKind::Dead) return JVMTI_ERROR_INVALID_SLOT;
    return kind == wanted ? kOk : JVMTI_ERROR_TYPE_MISMATCH;
  }

  // The objects that compiled code has removed, if one of them is the value and nobody has rebuilt them yet.
  std::vector<VirtualObject> objectsToRebuild() const {
    if (!isCompiled() || lastWrite() != nullptr || stateValue().kind != StateValue::Kind::VirtualObject)
      return {};
    return edits() != nullptr && !edits()->objects.empty() ? std::vector<VirtualObject>() : state().objects;
  }
  const CompiledFrame& compiled() const { return frame_.walk().physical().compiled(); }

  void adopt(std::vector<Global> objects) const {
    fillObjects(compiled(), state(), objects);
    beginEdits(*frame_.thread(), compiled()).objects = std::move(objects);
  }

  // Nothing if compiled code has dropped it, as it does with one that has no name and is not read again.
  std::optional<Slot> read() const {
    if (frame_.thread() == nullptr) return frame_.frozenLocal(slot_);
    if (!isCompiled()) return frame_.walk().physical().interpreted()->locals[slot_];
    if (const KeptValue* written = lastWrite()) return written->get();
    if (stateValue().kind == StateValue::Kind::Dead) return std::nullopt;
    return readValue(compiled(), stateValue(),
                     edits() != nullptr ? std::span(edits()->objects) : std::span<Global>());
  }

  jvmtiError write(Slot value, bool isReference) const {
    if (frame_.thread() == nullptr) return JVMTI_ERROR_OPAQUE_FRAME;
    if (isCompiled()) {
      beginEdits(*frame_.thread(), compiled())
          .writes.push_back({frame_.walk().inlineDepth(), slot_, KeptValue(value, isReference)});
    } else {
      frame_.walk().physical().interpreted()->locals[slot_] = value;
    }
    return kOk;
  }

 private:
  bool isCompiled() const { return frame_.thread() != nullptr && frame_.walk().isCompiled(); }
  DeoptState state() const { return compiled().code->safepoints.state(*compiled().safepoint); }
  FrameEdits* edits() const { return findEdits(*frame_.thread(), compiled()); }

  StateValue stateValue() const {
    const std::vector<StateValue> locals = std::move(state().frames[frame_.walk().inlineDepth()].locals);
    return slot_ < locals.size() ? locals[slot_] : StateValue();
  }

  const KeptValue* lastWrite() const {
    const KeptValue* last = nullptr;
    for (const FrameEdits::LocalWrite& write :
         edits() != nullptr ? std::span(edits()->writes) : std::span<FrameEdits::LocalWrite>()) {
      if (write.slot == slot_ && write.inlineDepth == frame_.walk().inlineDepth()) last = &write.value;
    }
    return last;
  }

  const FrameCursor& frame_;
  const uint32_t slot_;
};

struct Place {
  Handle thread;
  jint depth;
  jint slot;
  SlotKind kind;
};

jvmtiError withVariable(Thread& thread, const Place& place,
                        const std::function<jvmtiError(const Variable&)>& use) {
  return withFrames(thread, place.thread, [&](FrameCursor frames) {
    if (const jvmtiError error = frames.skip(place.depth); error != kOk) return error;
    const Variable variable(frames, place.slot);
    const jvmtiError error = variable.check(place.kind);
    return error != kOk ? error : use(variable);
  });
}

template <typename Number, SlotKind kKind>
jvmtiError getLocalNumber(Environment& /*environment*/, Thread& thread, LiveThread target, jint depth,
                          jint slot, Number& result) {
  return withVariable(thread, {target, depth, slot, kKind}, [&](const Variable& variable) {
    const std::optional<Slot> value = variable.read();
    if (!value) return JVMTI_ERROR_INVALID_SLOT;
    std::memcpy(&result, &value->bits, sizeof result);
    return kOk;
  });
}

template <typename Number, SlotKind kKind>
jvmtiError setLocalNumber(Environment& /*environment*/, Thread& thread, LiveThread target, jint depth,
                          jint slot, Number value) {
  return withVariable(thread, {target, depth, slot, kKind},
                      [&](const Variable& variable) { return variable.write(value, false); });
}

// No object can be made while a thread is held. So where some have to be rebuilt, it learns which, makes
// them, and looks again.
jvmtiError getLocalObject(Environment& /*environment*/, Thread& thread, LiveThread target, jint depth,
                          jint slot, jobject& result) {
  using Blueprint = std::pair<Class*, int32_t>;
  std::vector<Blueprint> made;
  std::vector<Global> objects;
  while (true) {
    std::vector<Blueprint> needed;
    std::vector<Global> mirrors;
    const jvmtiError error =
        withVariable(thread, {target, depth, slot, SlotKind::Reference}, [&](const Variable& variable) {
          for (const VirtualObject& object : variable.objectsToRebuild()) {
            needed.emplace_back(variable.compiled().code->classes[object.classIndex], object.length);
            mirrors.emplace_back(needed.back().first->mirror);
          }
          if (!needed.empty() && needed != made) return kOk;
          if (!std::exchange(needed, {}).empty()) variable.adopt(std::move(objects));
          const std::optional<Slot> value = variable.read();
          if (value) result = newLocalRef(thread, value->asRef());
          return value ? kOk : JVMTI_ERROR_INVALID_SLOT;
        });
    if (needed.empty()) return error;
    objects.clear();
    for (const auto& [klass, length] : needed) {
      const Throws<Ref> object =
          klass->isArray() ? allocateArray(thread, klass, length) : allocateInstance(thread, klass);
      if (object.threw()) return takeError(thread);
      objects.emplace_back(object.value());
    }
    made = std::move(needed);
  }
}

jvmtiError setLocalObject(Environment& /*environment*/, Thread& thread, LiveThread target, jint depth,
                          jint slot, Handle value) {
  return withVariable(thread, {target, depth, slot, SlotKind::Reference}, [&](const Variable& variable) {
    const std::string_view type = variable.declaredType();
    return type.empty() || fitsDescriptor(value.get(), type) ? variable.write(value, true)
                                                             : JVMTI_ERROR_TYPE_MISMATCH;
  });
}

jvmtiError getLocalInstance(Environment& environment, Thread& thread, LiveThread target, jint depth,
                            jobject& result) {
  bool isNative = false;
  const jvmtiError error = withFrames(thread, target, [&](FrameCursor frames) {
    if (const jvmtiError missing = frames.skip(depth); missing != kOk) return missing;
    if (frames.body().method->isStatic()) return JVMTI_ERROR_INVALID_SLOT;
    isNative = frames.isNative();
    if (isNative) result = newLocalRef(thread, frames.walk().physical().interpreted()->locals[0].asRef());
    return kOk;
  });
  return error != kOk || isNative ? error : getLocalObject(environment, thread, target, depth, 0, result);
}

}  // namespace

void addLocalFunctions(jvmtiInterface_1_& table) {
  bind<getLocalInstance, When::Live, Capability::AccessLocalVariables>(table.GetLocalInstance);
  bind<getLocalObject, When::Live, Capability::AccessLocalVariables>(table.GetLocalObject);
  bind<setLocalObject, When::Live, Capability::AccessLocalVariables>(table.SetLocalObject);
  bind<getLocalNumber<jint, SlotKind::Int>, When::Live, Capability::AccessLocalVariables>(table.GetLocalInt);
  bind<getLocalNumber<jlong, SlotKind::Long>, When::Live, Capability::AccessLocalVariables>(
      table.GetLocalLong);
  bind<getLocalNumber<jfloat, SlotKind::Float>, When::Live, Capability::AccessLocalVariables>(
      table.GetLocalFloat);
  bind<getLocalNumber<jdouble, SlotKind::Double>, When::Live, Capability::AccessLocalVariables>(
      table.GetLocalDouble);
  bind<setLocalNumber<jint, SlotKind::Int>, When::Live, Capability::AccessLocalVariables>(table.SetLocalInt);
  bind<setLocalNumber<jlong, SlotKind::Long>, When::Live, Capability::AccessLocalVariables>(
      table.SetLocalLong);
  bind<setLocalNumber<jfloat, SlotKind::Float>, When::Live, Capability::AccessLocalVariables>(
      table.SetLocalFloat);
  bind<setLocalNumber<jdouble, SlotKind::Double>, When::Live, Capability::AccessLocalVariables>(
      table.SetLocalDouble);
}

}  // namespace jkiln::jvmti
