#pragma once

#include <functional>
#include <optional>

#include "runtime/code/stack_walk.h"
#include "runtime/core/concurrency/stack_chunk.h"
#include "runtime/jvmti/environment.h"
#include "runtime/threads/stopping.h"

namespace jkiln::jvmti {

// The Java frames of a java.lang.Thread, from the newest, whether they are on a stack or frozen. It is good
// for as long as the thread is held.
class FrameCursor {
 public:
  // It has no frames.
  FrameCursor() = default;
  FrameCursor(Thread& thread, const StackWalk& walk) : thread_(&thread), walk_(walk) {}
  explicit FrameCursor(std::vector<FrozenFrame> frozen);
  // The world is stopped.
  static FrameCursor of(const StoppedWorld& world, Ref threadObject);
  static FrameCursor ofCurrent(Thread& thread) { return {thread, StackWalk(thread)}; }

  bool done() const { return walk_ ? walk_->done() : frozen_.empty(); }
  void next() { walk_ ? walk_->next() : frozen_.pop_back(); }
  // An error unless it then stands at a frame.
  jvmtiError skip(jint depth);
  // The number of frames from here on.
  int32_t height() const;

  const MethodBody& body() const { return walk_ ? walk_->body() : *frozen_.back().body; }
  uint32_t bci() const { return walk_ ? walk_->bci() : frozen_.back().bci; }
  bool isNative() const { return body().method->kind != MethodKind::Bytecode; }
  jvmtiFrameInfo describe() const;
  // Oldest first.
  std::vector<Object*> monitors() const { return walk_ ? walk_->monitors() : frozen_.back().monitors; }

  // On whose stack this frame is. Null if it is frozen.
  Thread* thread() const { return walk_ && walk_->isFrozen() ? nullptr : thread_; }
  const StackWalk& walk() const { return *walk_; }
  Slot frozenLocal(uint32_t slot) const {
    return walk_ ? walk_->locals()[slot].value : frozen_.back().locals[slot];
  }

 private:
  Thread* thread_ = nullptr;
  std::optional<StackWalk> walk_;
  std::vector<FrozenFrame> frozen_;  // Oldest first.
};

// Holds as few threads as it can while `use` runs, which must not collect.
jvmtiError withFrames(Thread& thread, Handle threadObject, const std::function<jvmtiError(FrameCursor)>& use);

}  // namespace jkiln::jvmti
