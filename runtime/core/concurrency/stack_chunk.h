#pragma once

#include <functional>
#include <vector>

#include "runtime/base/throws.h"
#include "runtime/code/frozen_stack.h"
#include "runtime/code/stack_walk.h"
#include "runtime/core/concurrency/monitor.h"
#include "runtime/library/known.h"

namespace jkiln {

// One Java frame of a continuation that has yielded.
struct FrozenFrame {
  const MethodBody* body;
  uint32_t bci;
  // These two are good until the next safepoint.
  std::vector<Object*> monitors;  // Oldest first.
  std::vector<Slot> locals;       // Zero where compiled code has dropped a value or removed an object.
};

// A view of a jdk.internal.vm.StackChunk, which holds all that a continuation keeps between its runs.
class StackChunk {
 public:
  // It is null until the continuation has yielded.
  static StackChunk of(Ref continuation) { return StackChunk(getField(continuation, kOfContinuation)); }
  // Sees that the continuation has one, whose frames may end at `top`.
  static Throws<> makeRoom(Thread& thread, Handle continuation, FrozenExtent top);

  explicit operator bool() const { return static_cast<bool>(object_); }
  Ref words() const { return object_ ? getField(object_, kWords) : nullptr; }
  Ref references() const { return object_ ? getField(object_, kReferences) : nullptr; }
  FrozenStack stack() const { return {words(), references()}; }
  bool hasRoom(FrozenExtent top) const;
  // Newest first, and none while it runs. Its continuation cannot start to run meanwhile.
  std::vector<FrozenFrame> frames() const;
  // Hands `use` a walk of the same frames. It is suspended.
  void walk(const std::function<void(StackWalk)>& use) const;
  bool isSuspended() const { return object_ && field<int32_t>(kSp) != 0; }

  // The library takes a chunk for empty unless this is set, as it is from a yield to the next run.
  void setSuspended(bool isSuspended) const { field<int32_t>(kSp) = isSuspended ? 1 : 0; }
  // What the largest interpreted frame that it has held takes of the value stack.
  uint32_t& largestFrameSlots() const { return field<uint32_t>(kSize); }
  // Zero unless the frames hold monitors.
  uint32_t& lockWord() const { return field<uint32_t>(kLockWord); }
  // It owns that, or is null.
  Monitor::UnmountedWait*& wait() const { return field<Monitor::UnmountedWait*>(kWait); }

 private:
  static constexpr std::string_view kName = "jdk/internal/vm/StackChunk";
  static inline constinit const KnownClass kClass{kName};
  static inline constinit const KnownField kOfContinuation{"jdk/internal/vm/Continuation", "tail",
                                                           "Ljdk/internal/vm/StackChunk;"};
  static inline constinit const KnownField kWords{kName, "vmwords", "[J"};
  static inline constinit const KnownField kReferences{kName, "vmreferences", "[Ljava/lang/Object;"};
  static inline constinit const KnownField kSp{kName, "sp", "I"};
  static inline constinit const KnownField kSize{kName, "size", "I"};
  static inline constinit const KnownField kLockWord{kName, "vmlockword", "I"};
  static inline constinit const KnownField kWait{kName, "vmwait", "J"};

  explicit StackChunk(Ref object) : object_(object) {}

  template <typename T>
  T& field(const KnownField& known) const {
    return *object_->address<T>(known.offset());
  }

  Ref object_;
};

}  // namespace jkiln
