#include "runtime/services/recorder/event_writers.h"

#include <algorithm>
#include <thread>

#include "runtime/core/objects/objects.h"
#include "runtime/library/release.h"
#include "runtime/library/string_object.h"
#include "runtime/library/thread_object.h"
#include "runtime/services/recorder/jvm_natives.h"
#include "runtime/services/recorder/recorder.h"
#include "runtime/services/recorder/tape.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jfr {

namespace {

constexpr size_t kBufferBytes = 16 * kKiB;

struct WriterClass {
  constexpr explicit WriterClass(std::string_view className)
      : klass(className),
        threadId(className, "threadID", "J"),
        start(className, "startPosition", "J"),
        next(className, "currentPosition", "J"),
        end(className, "maxPosition", "J"),
        isValid(className, "valid", "Z") {}

  KnownClass klass;
  KnownField threadId;
  KnownField start;
  KnownField next;
  KnownField end;
  KnownField isValid;
};

constexpr std::string_view kOldWriter = "jdk/jfr/internal/EventWriter";
constexpr std::string_view kNewWriter = "jdk/jfr/internal/event/EventWriter";
constinit const WriterClass oldWriter(kOldWriter);
constinit const WriterClass newWriter(kNewWriter);
constinit const KnownField committedAddress(kOldWriter, "startPositionAddress", "J");
constinit const KnownField isNotified(kOldWriter, "notified", "Z");
constinit const KnownField isExcluded(kNewWriter, "excluded", "Z");
constinit const KnownField pinsVirtualThread(kNewWriter, "pinVirtualThread", "Z");

constinit const KnownClass stringPool("jdk/jfr/internal/StringPool");
constinit const KnownField poolGeneration("jdk/jfr/internal/StringPool", "generation", "S");

const WriterClass& writerClass() { return jdkRelease().hasEventHandlers ? oldWriter : newWriter; }

// A carrier's writer serves each virtual thread that it carries.
Ref getWriter(Thread& thread) {
  RecordedThread* recorded = thread.control->recorded;
  if (recorded == nullptr || !recorded->writer.get()) return {};
  const int64_t id = ThreadObject(thread.currentObject).id();
  if (std::exchange(recorded->writerThreadId, id) != id) {
    tape().idOf("java.lang.Thread", &thread);
    setField<int64_t>(recorded->writer, writerClass().threadId, id);
    if (jdkRelease().unmountsWithMonitors)
      setField<bool>(recorded->writer, pinsVirtualThread, thread.currentObject != thread.object);
  }
  if (!jdkRelease().hasEventHandlers) setField<bool>(recorded->writer, isExcluded, tape().isExcluded(id));
  return recorded->writer.get();
}

void renewBuffer(RecordedThread& recorded, size_t unfinished, size_t wanted) {
  tape().renewBuffer(recorded, unfinished, std::max(kBufferBytes, 2 * unfinished + wanted));
  const char* start = recorded.buffer.data();
  setField<const char*>(recorded.writer, writerClass().start, start);
  setField<const char*>(recorded.writer, writerClass().next, start + unfinished);
  setField<const char*>(recorded.writer, writerClass().end, start + recorded.buffer.size());
}

Throws<Ref> createWriter(Thread& thread) {
  const Ref writer = TRY(newBareInstance(thread, writerClass().klass));
  RecordedThread& recorded = tape().recordedOf(thread);
  recorded.writer = Global(writer);
  recorded.writerThreadId = 0;
  renewBuffer(recorded, 0, 0);
  setField<bool>(recorded.writer, writerClass().isValid, true);
  if (jdkRelease().hasEventHandlers) {
    setField<const void*>(recorded.writer, committedAddress, &recorded.committed);
    // In that release a writer resets the pool of strings, and this may be the epoch's first.
    setField<bool>(recorded.writer, isNotified, true);
  }
  return getWriter(thread);
}

// The buffer is full. The result asks for no second call at the event's end.
bool flushWriter(Thread& thread, Handle /*writer*/, int32_t unfinished, int32_t wanted) {
  renewBuffer(*thread.control->recorded, unfinished, static_cast<uint32_t>(wanted));
  tape().relieve(thread);
  return false;
}

// Any other result than `end` is where the event is to be written again.
int64_t commit(Thread& thread, int64_t end) {
  RecordedThread& recorded = *thread.control->recorded;
  if (std::exchange(recorded.isOfOldEpoch, false)) return std::bit_cast<int64_t>(recorded.committed.load());
  recorded.committed.store(std::bit_cast<const char*>(end), std::memory_order_release);
  return end;
}

bool addText(Thread& /*thread*/, int64_t id, Handle text) {
  tape().addText(id, toStandardUtf8(text.get()));
  return true;
}

int64_t classId(Thread& /*thread*/, Class* klass) {
  return static_cast<int64_t>(tape().idOf("java.lang.Class", klass));
}

int64_t threadId(Thread& /*thread*/, Handle object) {
  return static_cast<int64_t>(tape().idOf("java.lang.Thread", object.get()));
}

int64_t filteredStackTraceId(Thread& thread, int32_t skippedFrames, int64_t filterId) {
  StackWalk walk(thread);
  for (; skippedFrames > 0 && !walk.done(); --skippedFrames) {
    walk.next();
  }
  return static_cast<int64_t>(the<Recorder>().idOfStack(walk, filterId));
}

int64_t stackTraceId(Thread& thread, int32_t skippedFrames) {
  return filteredStackTraceId(thread, skippedFrames, 0);
}

// The oldest library may poll between two steps that must lie in one epoch. Its writer looks for a new epoch
// and then commits, and its pool of strings lets other threads use an id before it hands the VM the text.
bool mayBeCommitting(const Thread& thread) {
  constexpr int kMostFrames = 12;
  if (!jdkRelease().hasEventHandlers || thread.control->recorded == nullptr) return false;
  StackWalk walk(thread);
  for (int depth = 0; depth < kMostFrames && !walk.done(); ++depth, walk.next()) {
    const Method& method = *walk.method();
    if (method.name() == "endEvent" && method.holder->name == kOldWriter) return true;
    if (method.name() == "storeString" && method.holder->name.starts_with(stringPool.name())) return true;
  }
  return false;
}

constexpr std::array kNatives = {
    jvmNative<getWriter>("getEventWriter"),
    jvmNative<createWriter>("newEventWriter"),
    jvmNative<flushWriter>("flush", "(Ljdk/jfr/internal/EventWriter;II)Z"),
    jvmNative<flushWriter>("flush", "(Ljdk/jfr/internal/event/EventWriter;II)V"),
    jvmNative<commit>("commit"),
    jvmNative<addText>("addStringConstant"),
    jvmNative<classId>("getClassId"),
    jvmNative<threadId>("getThreadId"),
    jvmNative<stackTraceId>("getStackTraceId", "(I)J"),
    jvmNative<filteredStackTraceId>("getStackTraceId", "(IJ)J"),
};
const NativeTable table(kNatives);

}  // namespace

void interruptWriter(const StoppedWorld& /*world*/, RecordedThread& recorded) {
  recorded.writerThreadId = 0;
  recorded.isOfOldEpoch = true;
  if (jdkRelease().hasEventHandlers && recorded.writer.get())
    setField<bool>(recorded.writer, isNotified, true);
}

void ageStringPool(const StoppedWorld& /*world*/) {
  const Class* pool = stringPool.ifLoaded();
  if (jdkRelease().hasEventHandlers || pool == nullptr || pool->mirror == nullptr) return;
  setField<uint16_t>(pool->mirrorHandle(), poolGeneration,
                     getField<uint16_t>(pool->mirror, poolGeneration) + 1);
}

// It gives up on a thread that stays there, as one that a debugger has suspended does.
std::unique_ptr<StoppedWorld> stopBetweenEpochs(Thread& thread) {
  constexpr int kMostAttempts = 200;
  for (int attempt = 1;; ++attempt) {
    {
      auto world = std::make_unique<StoppedWorld>(thread, "JFRCheckpoint");
      const auto isInTheWay = [](const Thread* each) { return mayBeCommitting(*each); };
      if (attempt == kMostAttempts || std::ranges::none_of(world->threads(), isInTheWay)) return world;
    }
    const NativeScope scope(thread);
    std::this_thread::sleep_for(std::chrono::microseconds(attempt));
  }
}

}  // namespace jkiln::jfr
