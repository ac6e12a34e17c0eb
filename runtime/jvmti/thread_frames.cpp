#include "runtime/jvmti/thread_frames.h"

#include "runtime/core/concurrency/continuations.h"
#include "runtime/jvmti/ids.h"
#include "runtime/library/thread_object.h"
#include "runtime/library/virtual_thread_object.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jvmti {
namespace {

FrameCursor ofPlatform(Thread& thread) { return {thread, StackWalk::ofCarrier(thread)}; }

}  // namespace

FrameCursor::FrameCursor(std::vector<FrozenFrame> frozen) : frozen_(std::move(frozen)) {
  std::ranges::reverse(frozen_);
}

FrameCursor FrameCursor::of(const StoppedWorld& world, Ref threadObject) {
  if (!VirtualThreadObject::isOne(threadObject)) {
    ThreadControl* control = ThreadObject(threadObject).control();
    return control != nullptr ? ofPlatform(control->thread) : FrameCursor();
  }
  const Ref continuation = VirtualThreadObject(threadObject).continuation();
  for (Thread* carrier : world.threads()) {
    if (isRunning(*carrier, continuation)) return ofCurrent(*carrier);
  }
  return FrameCursor(StackChunk::of(continuation).frames());
}

jvmtiError FrameCursor::skip(jint depth) {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  for (; depth > 0 && !done(); --depth) {
    next();
  }
  return done() ? JVMTI_ERROR_NO_MORE_FRAMES : kOk;
}

int32_t FrameCursor::height() const {
  if (!walk_) return static_cast<int32_t>(frozen_.size());
  int32_t count = 0;
  for (StackWalk walk = *walk_; !walk.done(); walk.next()) {
    ++count;
  }
  return count;
}

jvmtiFrameInfo FrameCursor::describe() const {
  return {.method = idOf(body()), .location = locationOf(body(), bci())};
}

jvmtiError withFrames(Thread& thread, Handle threadObject,
                      const std::function<jvmtiError(FrameCursor)>& use) {
  if (threadObject.get() == thread.currentObject) return use(FrameCursor::ofCurrent(thread));
  // Any carrier might mount it.
  if (VirtualThreadObject::isOne(threadObject.get())) {
    const StoppedWorld world(thread);
    return use(FrameCursor::of(world, threadObject.get()));
  }
  const ThreadListLock list(thread);
  jvmtiError outcome = JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (ThreadControl* control = ThreadObject(threadObject.get()).control()) {
    handshake(list, control->thread, [&](Thread& held) {
      if (threadObject.get() == held.object) outcome = use(ofPlatform(held));
    });
  }
  return outcome;
}

}  // namespace jkiln::jvmti
