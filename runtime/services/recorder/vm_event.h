#pragma once

#include <initializer_list>

#include "runtime/base/os.h"
#include "runtime/services/recorder/constants.h"

namespace jkiln::jfr {

// One of the VM's own events, on the calling thread. It is true if a recording wants it.
//
//   if (const VmEvent event{"jdk.ThreadPark", startNanos, endNanos}) event.write({{"timeout", nanos}});
class VmEvent {
 public:
  // The times are on the monotonic clock.
  VmEvent(std::string_view name, int64_t startNanos, int64_t endNanos);
  explicit VmEvent(std::string_view name, int64_t nanos = os::monotonicNanos())
      : VmEvent(name, nanos, nanos) {}

  explicit operator bool() const { return type_ != nullptr; }
  const EventSettings& settings() const { return type_->settings; }

  // It adds the times, the thread and its stack, unless the entries have them. It does nothing if it is
  // false.
  void write(std::initializer_list<Entry> entries) const;

 private:
  const Type* type_;
  int64_t startNanos_;
  int64_t endNanos_;
};

// Of a stack that has been read to one frame beyond the recorder's depth.
Frames withinDepth(std::span<const ProfiledFrame> frames);

}  // namespace jkiln::jfr
