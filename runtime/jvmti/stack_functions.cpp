// The functions of JVMTI that read stacks, and the monitors of their frames.

#include <ranges>

#include "runtime/core/concurrency/continuations.h"
#include "runtime/jvmti/function_table.h"
#include "runtime/jvmti/thread_frames.h"
#include "runtime/jvmti/thread_state.h"
#include "runtime/library/release.h"
#include "runtime/library/thread_object.h"
#include "runtime/library/virtual_thread_object.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jvmti {
namespace {

jvmtiError getFrameCount(Environment& /*environment*/, Thread& thread, LiveThread target, jint& count) {
  return withFrames(thread, target, [&](const FrameCursor& frames) {
    count = frames.height();
    return kOk;
  });
}

jvmtiError getFrameLocation(Environment& /*environment*/, Thread& thread, LiveThread target, jint depth,
                            jmethodID& method, jlocation& location) {
  return withFrames(thread, target, [&](FrameCursor frames) {
    if (const jvmtiError error = frames.skip(depth); error != kOk) return error;
    const jvmtiFrameInfo frame = frames.describe();
    method = frame.method;
    location = frame.location;
    return kOk;
  });
}

std::vector<jvmtiFrameInfo> describe(FrameCursor frames, size_t mostFrames) {
  std::vector<jvmtiFrameInfo> described;
  for (; !frames.done() && described.size() < mostFrames; frames.next()) {
    described.push_back(frames.describe());
  }
  return described;
}

// A negative start counts from the oldest frame.
jvmtiError getStackTrace(Environment& /*environment*/, Thread& thread, LiveThread target, jint start,
                         jint mostFrames, jvmtiFrameInfo& buffer, jint& count) {
  if (mostFrames < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return withFrames(thread, target, [&](FrameCursor frames) {
    if (start != 0 && frames.skip(start < 0 ? frames.height() + start : start) != kOk)
      return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    count =
        static_cast<jint>(std::ranges::copy(describe(std::move(frames), mostFrames), &buffer).out - &buffer);
    return kOk;
  });
}

// The agent frees the stacks and their frames as one block.
jvmtiStackInfo* giveStacks(const StoppedWorld& world, std::span<const jthread> threads, size_t mostFrames) {
  std::vector<std::vector<jvmtiFrameInfo>> stacks;
  size_t bytes = threads.size() * sizeof(jvmtiStackInfo);
  for (const jthread each : threads) {
    stacks.push_back(describe(FrameCursor::of(world, handleOf(each).get()), mostFrames));
    bytes += stacks.back().size() * sizeof(jvmtiFrameInfo);
  }
  auto* infos = reinterpret_cast<jvmtiStackInfo*>(give<std::byte>(std::vector<std::byte>(bytes)));
  auto* frames = reinterpret_cast<jvmtiFrameInfo*>(infos + threads.size());
  for (size_t index = 0; index < threads.size(); ++index) {
    infos[index] = {.thread = threads[index],
                    .state = stateOf(handleOf(threads[index]).get()),
                    .frame_buffer = frames,
                    .frame_count = static_cast<jint>(stacks[index].size())};
    frames = std::ranges::copy(stacks[index], frames).out;
  }
  return infos;
}

jvmtiError getAllStackTraces(Environment& /*environment*/, Thread& thread, jint mostFrames,
                             jvmtiStackInfo*& result, jint& count) {
  if (mostFrames < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const StoppedWorld world(thread);
  const std::vector<jthread> threads = platformThreads(thread, world);
  count = static_cast<jint>(threads.size());
  result = giveStacks(world, threads, mostFrames);
  return kOk;
}

jvmtiError getThreadListStackTraces(Environment& /*environment*/, Thread& thread, jint count,
                                    const jthread& first, jint mostFrames, jvmtiStackInfo*& result) {
  if (count < 0 || mostFrames < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const std::span threads(&first, count);
  for (const jthread each : threads) {
    if (each == nullptr || checkThread(thread, each, /*mustBeAlive=*/false) != kOk)
      return JVMTI_ERROR_INVALID_THREAD;
  }
  result = giveStacks(StoppedWorld(thread), threads, mostFrames);
  return kOk;
}

// That which the thread waits on or is blocked on. Its frames list that too.
Ref awaitedMonitor(const FrameCursor& frames, Ref threadObject) {
  if (frames.thread() == nullptr)
    return VirtualThreadObject::isOne(threadObject)
               ? awaitedMonitorOf(VirtualThreadObject(threadObject).continuation())
               : Ref();
  return frames.thread()->currentObject == threadObject.get() ? frames.thread()->control->awaitedMonitor
                                                              : nullptr;
}

jvmtiError findOwnedMonitors(Thread& thread, Handle target, std::vector<jvmtiMonitorStackDepthInfo>& owned) {
  return withFrames(thread, target, [&](FrameCursor frames) {
    std::set<const Object*> seen = {nullptr, awaitedMonitor(frames, target.get()).get()};
    const auto add = [&](const std::vector<Object*>& monitors, jint depth) {
      for (Object* monitor : std::views::reverse(monitors)) {
        if (seen.insert(monitor).second) owned.push_back({newLocalRef(thread, monitor), depth});
      }
    };
    for (jint depth = 0; !frames.done(); frames.next(), ++depth) {
      add(frames.monitors(), depth);
    }
    if (frames.thread() != nullptr) add(frames.thread()->jniMonitors, -1);
    return kOk;
  });
}

jvmtiError getOwnedMonitorStackDepthInfo(Environment& /*environment*/, Thread& thread, LiveThread target,
                                         jint& count, jvmtiMonitorStackDepthInfo*& result) {
  std::vector<jvmtiMonitorStackDepthInfo> owned;
  const jvmtiError error = findOwnedMonitors(thread, target, owned);
  return error != kOk ? error : give(owned, count, result);
}

jvmtiError getOwnedMonitorInfo(Environment& /*environment*/, Thread& thread, LiveThread target, jint& count,
                               jobject*& result) {
  std::vector<jvmtiMonitorStackDepthInfo> owned;
  if (const jvmtiError error = findOwnedMonitors(thread, target, owned); error != kOk) return error;
  std::vector<jobject> monitors(owned.size());
  std::ranges::transform(owned, monitors.begin(), &jvmtiMonitorStackDepthInfo::monitor);
  return give(monitors, count, result);
}

jvmtiError getCurrentContendedMonitor(Environment& /*environment*/, Thread& thread, LiveThread target,
                                      jobject& result) {
  return withFrames(thread, target, [&](const FrameCursor& frames) {
    const bool counts =
        jdkRelease().contendsInWait || (stateOf(target.get()) & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) == 0;
    result = newLocalRef(thread, counts ? awaitedMonitor(frames, target.get()) : Ref());
    return kOk;
  });
}

}  // namespace

void addStackFunctions(jvmtiInterface_1_& table) {
  bind<getFrameCount, When::Live>(table.GetFrameCount);
  bind<getFrameLocation, When::Live>(table.GetFrameLocation);
  bind<getStackTrace, When::Live>(table.GetStackTrace);
  bind<getAllStackTraces, When::Live>(table.GetAllStackTraces);
  bind<getThreadListStackTraces, When::Live>(table.GetThreadListStackTraces);
  bind<getOwnedMonitorInfo, When::Live, Capability::GetOwnedMonitorInfo>(table.GetOwnedMonitorInfo);
  bind<getOwnedMonitorStackDepthInfo, When::Live, Capability::GetOwnedMonitorStackDepthInfo>(
      table.GetOwnedMonitorStackDepthInfo);
  bind<getCurrentContendedMonitor, When::Live, Capability::GetCurrentContendedMonitor>(
      table.GetCurrentContendedMonitor);
}

}  // namespace jkiln::jvmti
