#pragma once

#include <functional>
#include <optional>

#include "runtime/code/stack_walk.h"
#include "runtime/core/concurrency/frozen_frames.h"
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

  // On whose stack the frames are. Null if they are frozen, and then there is no walk.
  Thread* thread() const { return thread_; }
  const StackWalk& walk() const { return *walk_; }
  const FrozenFrame& frozen() const { return frozen_.back(); }

 private:
  Thread* thread_ = nullptr;
  std::optional<StackWalk> walk_;
  std::vector<FrozenFrame> frozen_;  // Oldest first.
};

// Holds as few threads as it can while `use` runs, which must not collect.
jvmtiError withFrames(Thread& thread, Handle threadObject, const std::function<jvmtiError(FrameCursor)>& use);

}  // namespace jkiln::jvmti
