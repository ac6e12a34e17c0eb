// The natives by which the library controls the recorder.
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/base/machine.h"
#include "runtime/base/process_limits.h"
#include "runtime/base/warning.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/known.h"
#include "runtime/library/string_object.h"
#include "runtime/library/thread_object.h"
#include "runtime/services/commands/command.h"
#include "runtime/services/logging/logs.h"
#include "runtime/services/recorder/jvm_natives.h"
#include "runtime/services/recorder/periodic_events.h"
#include "runtime/services/recorder/recorder.h"
#include "runtime/services/recorder/tape.h"

namespace jkiln::jfr {

namespace {

constinit const KnownField enumName("java/lang/Enum", "name", "Ljava/lang/String;");
constinit const KnownField tagLevel("jdk/jfr/internal/LogTag", "tagSetLevel", "I");

Throws<> open(Thread& thread) {
  if (the<Recorder>().open()) return {};
  return throwNew(thread, "java/lang/UnsatisfiedLinkError",
                  "jkiln cannot read this JDK's Flight Recorder types");
}

bool create(Thread& /*thread*/, bool simulatesFailure) { return !simulatesFailure; }

void begin(Thread& thread) { the<Recorder>().start(thread); }
void end(Thread& thread) { the<Recorder>().stop(thread); }
bool isRecording(Thread& /*thread*/) { return tape().isRunning(); }

void setOutput(Thread& thread, Handle path) {
  tape().setOutput(thread, path ? std::optional(toStandardUtf8(path.get())) : std::nullopt);
}

void flush(Thread& thread) { tape().flush(thread); }
void markChunkLast(Thread& /*thread*/) { tape().markChunkLast(); }
int64_t chunkStartNanos(Thread& /*thread*/) { return tape().lastOutputNanos(); }
void storeMetadata(Thread& thread, Handle bytes) { tape().setMetadata(thread, textOfBytes(bytes.get())); }
void noteLoss(Thread& /*thread*/, int64_t bytes) { tape().noteLoss(bytes); }

// The library asks every second.
bool shouldRotate(Thread& thread) {
  tape().relieve(thread);
  return tape().isChunkFull();
}

void setMaxChunkBytes(Thread& /*thread*/, int64_t bytes) { tape().maxChunkBytes = bytes; }
void setMemoryBytes(Thread& /*thread*/, int64_t bytes) { tape().memoryBytes = std::max<size_t>(bytes, kMiB); }

void setStackDepth(Thread& /*thread*/, int32_t depth) {
  constexpr int32_t kMostFrames = 2048;
  the<Recorder>().stackDepth = std::clamp(depth, 1, kMostFrames);
}

void setDumpPath(Thread& /*thread*/, Handle path) {
  the<Recorder>().dumpPath = path ? toStandardUtf8(path.get()) : ".";
}
Throws<Ref> dumpPath(Thread& thread) { return newString(thread, the<Recorder>().dumpPath); }

template <auto kSetting, typename T>
bool set(Thread& /*thread*/, int64_t typeId, T value) {
  const Type* type = the<Recorder>().schema().find(typeId);
  if (type != nullptr) type->settings.*kSetting = value;
  return type != nullptr;
}

void setEnabled(Thread& thread, int64_t typeId, bool isEnabled) {
  set<&EventSettings::isEnabled>(thread, typeId, isEnabled);
  the<Recorder>().reviewTopics();
}

// It is all that the library says of these events. 0 disables one.
void setSamplingPeriod(Thread& thread, int64_t typeId, int64_t millis) {
  set<&EventSettings::isEnabled>(thread, typeId, millis != 0);
  set<&EventSettings::periodNanos>(thread, typeId,
                                   std::min<int64_t>(millis, INT32_MAX) * os::kNanosPerMillisecond);
}

// A count below zero means no limit.
bool setThrottle(Thread& thread, int64_t typeId, int64_t count, int64_t millis) {
  const int64_t period = count > 0 ? millis * os::kNanosPerMillisecond / count : 0;
  return set<&EventSettings::periodNanos>(thread, typeId, count == 0 ? EventSettings::kNever : period);
}

Throws<bool> emit(Thread& thread, int64_t typeId, int64_t ticks) {
  const Type* type = the<Recorder>().schema().find(typeId);
  if (type != nullptr) writePeriodicEvent(thread, type->name, ticks + vmStartTime().monotonicNanos);
  return type != nullptr;
}

int64_t typeIdOfName(Thread& /*thread*/, Handle name) {
  const Type* type = the<Recorder>().schema().find(toModifiedUtf8(name.get()));
  return type != nullptr ? static_cast<int64_t>(type->id) : -1;
}

template <bool kIsExcluded>
void setExcluded(Thread& /*thread*/, Handle object) {
  tape().setExcluded(ThreadObject(object.get()).id(), kIsExcluded);
}
bool isExcluded(Thread& /*thread*/, Handle object) {
  return tape().isExcluded(ThreadObject(object.get()).id());
}

int64_t ticksNow(Thread& /*thread*/) { return ticksOf(os::monotonicNanos()); }
int64_t nanosNow(Thread& /*thread*/) { return os::wallClockNanos(); }
Throws<Ref> processId(Thread& thread) { return newString(thread, std::to_string(getpid())); }
int64_t hostMemoryBytes(Thread& /*thread*/) { return static_cast<int64_t>(Machine::host().memoryBytes); }

int64_t hostSwapBytes(Thread& /*thread*/) {
  struct sysinfo system{};
  sysinfo(&system);
  return static_cast<int64_t>(system.totalswap * system.mem_unit);
}

bool isContainerized(Thread& /*thread*/) { return isInLimitedContainer(); }

// The LogTag JFR_SYSTEM_PARSER goes by the longest set of tags that there is: "jfr,system".
void subscribeToLog(Thread& /*thread*/, Handle tag, int32_t number) {
  std::string tags = toModifiedUtf8(getField(tag.get(), enumName));
  std::ranges::transform(tags, tags.begin(),
                         [](char letter) { return letter == '_' ? ',' : std::tolower(letter); });
  if (tags == "jfr,start") tags = "jfr,startup";
  while (!findTagSet(tags) && tags.contains(',')) {
    tags.resize(tags.rfind(','));
  }
  std::vector<std::string>& all = the<Recorder>().logTags;
  all.resize(std::max<size_t>(all.size(), number + 1));
  all[number] = tags;
  setField<int32_t>(tag, tagLevel, std::to_underlying(the<Logs>().levelOf(tags)));
}

void log(Thread& /*thread*/, int32_t tag, int32_t level, Handle message) {
  if (message)
    the<Logs>().write(the<Recorder>().logTags.at(tag), toStandardUtf8(message.get()),
                      static_cast<LogLevel>(level));
}

void logEvent(Thread& /*thread*/, int32_t level, Handle lines, bool isOfSystem) {
  for (int32_t index = 0; index < lines->length(); ++index) {
    the<Logs>().write(isOfSystem ? "jfr,system" : "jfr,event", toStandardUtf8(lines->element(index)),
                      static_cast<LogLevel>(level));
  }
}

// The library asks for the process to end where it cannot make a chunk's file. The program matters more.
void reportFailure(Thread& /*thread*/, Handle message) {
  warn("the Flight Recorder has failed: {}", message ? toStandardUtf8(message.get()) : "");
}

void reportUncaught(Thread& /*thread*/, Handle object, Handle throwable) {
  warn("the Flight Recorder's thread {} has ended with {}", ThreadObject(object.get()).name(),
       throwable->klass()->javaName());
}

Ref refuseMethodTracing(Thread& /*thread*/, Handle classes) {
  if (classes->length() != 0) warn("the Flight Recorder's method timing and tracing are not supported");
  return {};
}

Ref giveNull(Thread& /*thread*/) { return {}; }

constexpr std::array kNatives = {
    jvmNative<open>("registerNatives"),
    jvmNative<constant<true>>("isAvailable"),
    jvmNative<constant<true>>("isProduct"),
    jvmNative<create>("createJFR"),
    jvmNative<constant<true>>("destroyJFR"),
    jvmNative<begin>("beginRecording"),
    jvmNative<end>("endRecording"),
    jvmNative<isRecording>("isRecording"),
    jvmNative<setOutput>("setOutput"),
    jvmNative<flush>("flush", "()V"),
    jvmNative<markChunkLast>("markChunkFinal"),
    jvmNative<chunkStartNanos>("getChunkStartNanos"),
    jvmNative<storeMetadata>("storeMetadataDescriptor"),
    jvmNative<noteLoss>("emitDataLoss"),
    jvmNative<shouldRotate>("shouldRotateDisk"),
    jvmNative<setMaxChunkBytes>("setFileNotification"),
    jvmNative<setMemoryBytes>("setMemorySize"),
    jvmNative<setStackDepth>("setStackDepth"),
    jvmNative<setDumpPath>("setDumpPath"),
    jvmNative<dumpPath>("getDumpPath"),
    jvmNative<setEnabled>("setEnabled"),
    jvmNative<set<&EventSettings::hasStackTrace, bool>>("setStackTraceEnabled"),
    jvmNative<set<&EventSettings::thresholdNanos, int64_t>>("setThreshold"),
    jvmNative<setSamplingPeriod>("setMethodSamplingPeriod"),
    jvmNative<setThrottle>("setThrottle"),
    jvmNative<emit>("emitEvent"),
    jvmNative<typeIdOfName>("getTypeId", "(Ljava/lang/String;)J"),
    jvmNative<setExcluded<true>>("exclude"),
    jvmNative<setExcluded<false>>("include"),
    jvmNative<isExcluded>("isExcluded", "(Ljava/lang/Thread;)Z"),
    jvmNative<ticksNow>("counterTime"),
    jvmNative<nanosNow>("nanosNow"),
    jvmNative<constant<os::kNanosPerSecond>>("getTicksFrequency"),
    jvmNative<constant<1.0>>("getTimeConversionFactor"),
    jvmNative<processId>("getPid"),
    jvmNative<hostMemoryBytes>("hostTotalMemory"),
    jvmNative<hostSwapBytes>("hostTotalSwapMemory"),
    jvmNative<isContainerized>("isContainerized"),
    jvmNative<subscribeToLog>("subscribeLogLevel"),
    jvmNative<log>("log"),
    jvmNative<logEvent>("logEvent"),
    jvmNative<reportFailure>("abort"),
    jvmNative<reportUncaught>("uncaughtException"),

    // The tape sizes its own buffers, always shortens numbers, and writes nothing at a crash.
    jvmNative<doNothing>("setGlobalBufferCount"),
    jvmNative<doNothing>("setGlobalBufferSize"),
    jvmNative<doNothing>("setThreadBufferSize"),
    jvmNative<doNothing>("setCompressedIntegers"),
    jvmNative<doNothing>("setSampleThreads"),
    jvmNative<doNothing>("setRepositoryLocation"),
    // Only for events that the VM does not give.
    jvmNative<constant<true>>("setCutoff"),
    jvmNative<doNothing>("setMiscellaneous"),
    jvmNative<doNothing>("emitOldObjectSamples"),
    jvmNative<doNothing>("setCPURate"),
    jvmNative<doNothing>("setCPUPeriod"),
    jvmNative<refuseMethodTracing>("setMethodTraceFilters"),
    jvmNative<giveNull>("drainStaleMethodTracerIds"),
};
const NativeTable table(kNatives);

}  // namespace

}  // namespace jkiln::jfr
