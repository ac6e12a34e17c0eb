#include "runtime/services/recorder/vm_event.h"

#include "runtime/library/thread_object.h"
#include "runtime/services/recorder/recorder.h"
#include "runtime/services/recorder/tape.h"

namespace jkiln::jfr {

VmEvent::VmEvent(std::string_view name, int64_t startNanos, int64_t endNanos)
    : type_(the<Recorder>().schema().find(name)), startNanos_(startNanos), endNanos_(endNanos) {
  if (type_ != nullptr && (!settings().isEnabled || endNanos - startNanos < settings().thresholdNanos))
    type_ = nullptr;
}

void VmEvent::write(std::initializer_list<Entry> entries) const {
  if (type_ == nullptr) return;
  const Thread* thread = Thread::current();
  const bool isJava = thread != nullptr && thread->object != nullptr && thread->state == ThreadState::Java;
  if (isJava && tape().isExcluded(ThreadObject(thread->currentObject).id())) return;

  std::vector<ProfiledFrame> frames;
  if (isJava && type_->recordsStackTrace && settings().hasStackTrace)
    frames = profileStack(StackWalk(*thread), the<Recorder>().stackDepth + 1);
  std::vector<Entry> all = entries;
  all.insert(all.end(), {{"startTime", ticksOf(startNanos_)},
                         {"duration", endNanos_ - startNanos_},
                         {"eventThread", thread},
                         {"stackTrace", withinDepth(frames)}});
  tape().write(*type_, all);
}

Frames withinDepth(std::span<const ProfiledFrame> frames) {
  const size_t depth = the<Recorder>().stackDepth;
  return {frames.first(std::min(frames.size(), depth)), frames.size() > depth};
}

}  // namespace jkiln::jfr
