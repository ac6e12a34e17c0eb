// The native methods of Thread, Object's monitor methods, and parking.

#include <sched.h>

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "runtime/core/concurrency/blocking.h"
#include "runtime/core/concurrency/continuations.h"
#include "runtime/core/concurrency/java_threads.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/natives/natives.h"
#include "runtime/threads/stopping.h"
#include "runtime/threads/thread_life.h"
#include "runtime/threads/thread_list.h"

namespace jkiln {
namespace {

Ref currentThread(Thread& thread) { return thread.currentObject; }

void yield(Thread& thread) {
  const NativeScope scope(thread);
  sched_yield();
}

Throws<bool> holdsLock(Thread& thread, Handle object) {
  if (!object) return throwNew(thread, "java/lang/NullPointerException");
  return holdsMonitor(thread, object.get());
}

// Linux ignores the priority of an ordinary thread, so it is only recorded.
void setPriority(Thread& /*thread*/, Handle self, int32_t priority) {
  ThreadObject(self.get()).setPriority(priority);
}

void interrupt(Thread& /*thread*/, Handle self) {
  if (ThreadControl* target = ThreadObject(self.get()).control()) wakeForInterrupt(*target);
}

// The event that it clears exists only on Windows.
void clearInterruptEvent(Thread& /*thread*/) {}

void resume(Thread& /*thread*/, Handle self) { resumeThread(self.get()); }

void setNativeName(Thread& thread, Handle self, Handle name) {
  if (self.get() == thread.object) setOsThreadName(toModifiedUtf8(name.get()));
}

Throws<Ref> newArray(Thread& thread, std::string_view arrayName, size_t length) {
  return allocateArray(thread, TRY(loadClass(thread, bootLoader(), arrayName)), static_cast<int32_t>(length));
}

Throws<Ref> getThreads(Thread& thread) {
  std::vector<Global> objects;
  {
    const ThreadListLock list(thread);
    for (const Thread* other : list.threads()) {
      if (Object* object = other->javaThread()) objects.emplace_back(object);
    }
  }
  const Ref array = TRY(newArray(thread, "[Ljava/lang/Thread;", objects.size()));
  for (size_t index = 0; index < objects.size(); ++index) {
    array->setElement(index, objects[index].get());
  }
  return array;
}

// A thread that is not alive has none.
std::vector<std::optional<StackSnapshot>> captureStacks(Thread& thread, Handle objects) {
  const ThreadListLock list(thread);
  std::unordered_multimap<const Object*, size_t> places;
  std::vector<Thread*> targets;
  for (int32_t index = 0; index < objects->length(); ++index) {
    const Ref object = objects->element(index);
    if (ThreadControl* control = object ? ThreadObject(object).control() : nullptr) {
      if (!places.contains(object.get())) targets.push_back(&control->thread);
      places.emplace(object.get(), index);
    }
  }
  std::vector<std::optional<StackSnapshot>> stacks(objects->length());
  handshake(list, targets, [&](const Thread& target) {
    for (auto [place, end] = places.equal_range(target.object); place != end; ++place) {
      stacks[place->second] = StackSnapshot(StackWalk::ofCarrier(target), {});
    }
  });
  return stacks;
}

Throws<Ref> dumpThreads(Thread& thread, Handle threads) {
  const auto stacks = captureStacks(thread, threads);
  const Local traces(thread, TRY(newArray(thread, "[[Ljava/lang/StackTraceElement;", stacks.size())));
  for (size_t index = 0; index < stacks.size(); ++index) {
    if (!stacks[index]) continue;
    const Ref trace = TRY(newStackTrace(thread, stacks[index]->entries()));
    traces->setElement(index, trace);
  }
  return traces.get();
}

template <bool kAll>
Throws<> notify(Thread& thread, Handle self) {
  return notifyMonitor(thread, self, kAll);
}

// An absolute time is in milliseconds and a relative one in nanoseconds, where 0 means for ever.
void unsafePark(Thread& thread, Handle /*unsafe*/, bool isAbsolute, int64_t time) {
  if (isAbsolute) {
    park(thread, Deadline::atEpochMillis(time));
  } else {
    park(thread, time == 0 ? Deadline() : Deadline::afterNanos(time));
  }
}

void unsafeUnpark(Thread& /*thread*/, Handle /*unsafe*/, Handle object) {
  if (ThreadControl* target = object ? ThreadObject(object.get()).control() : nullptr)
    target->parkPermit.give();
}

constexpr std::string_view kThread = "java/lang/Thread";
constexpr std::string_view kObject = "java/lang/Object";
constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

constexpr std::array kNatives = {
    native<currentThread>(kThread, "currentThread"),
    native<yield>(kThread, "yield"),
    native<sleepFor>(kThread, "sleep", "(J)V"),
    native<startJavaThread>(kThread, "start0"),
    native<holdsLock>(kThread, "holdsLock"),
    native<setPriority>(kThread, "setPriority0"),
    native<interrupt>(kThread, "interrupt0"),
    native<clearInterruptEvent>(kThread, "clearInterruptEvent"),
    native<stopThread>(kThread, "stop0"),
    native<suspendThread>(kThread, "suspend0"),
    native<resume>(kThread, "resume0"),
    native<setNativeName>(kThread, "setNativeName"),
    native<getThreads>(kThread, "getThreads"),
    native<getThreads>("sun/management/ThreadImpl", "getThreads"),
    native<dumpThreads>(kThread, "dumpThreads"),
    native<waitOrUnmount>(kObject, "wait", "(J)V"),
    native<notify<false>>(kObject, "notify"),
    native<notify<true>>(kObject, "notifyAll"),
    native<unsafePark>(kUnsafe, "park"),
    native<unsafeUnpark>(kUnsafe, "unpark"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
