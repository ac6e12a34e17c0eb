// The events that the recorder makes of what it witnesses.
#include "classfile/opcodes.h"
#include "runtime/code/compiled_method.h"
#include "runtime/core/concurrency/continuations.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/library/thread_object.h"
#include "runtime/services/management/compilation_figures.h"
#include "runtime/services/management/pools.h"
#include "runtime/services/recorder/recorder.h"
#include "runtime/services/recorder/tape.h"
#include "runtime/services/recorder/vm_event.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jfr {

namespace {

// How the format says that a time does not apply.
constexpr int64_t kNoTime = INT64_MIN;

const Class* classOrNull(Ref object) { return object ? object->klass() : nullptr; }
uintptr_t addressOf(Ref object) { return reinterpret_cast<uintptr_t>(object.get()); }

std::string_view compilerName(Level level) { return level == Level::Llvm ? "llvm" : "quick"; }

void writeMonitorEnter(const Stall& stall) {
  if (const VmEvent event{"jdk.JavaMonitorEnter", stall.startNanos, stall.endNanos}) {
    event.write({{"monitorClass", classOrNull(stall.monitor)},
                 {"previousOwner", tape().javaIdOf(stall.otherLockWord, stall.startNanos)},
                 {"address", addressOf(stall.monitor)}});
  }
}

void writeMonitorWait(const Stall& stall) {
  const VmEvent event("jdk.JavaMonitorWait", stall.startNanos, stall.endNanos);
  // The recorder's own waits are of no interest.
  if (!event || (stall.monitor && stall.monitor->klass()->name.starts_with("jdk/jfr/internal/"))) return;
  event.write({{"monitorClass", classOrNull(stall.monitor)},
               {"notifier", tape().javaIdOf(stall.otherLockWord, stall.startNanos)},
               {"timeout", stall.deadline.requestedNanos / os::kNanosPerMillisecond},
               {"timedOut", stall.otherLockWord == 0 && stall.deadline.hasPassed()},
               {"address", addressOf(stall.monitor)}});
}

void writePark(const Thread& thread, const Stall& stall) {
  const VmEvent event("jdk.ThreadPark", stall.startNanos, stall.endNanos);
  if (!event) return;
  const Ref blocker = ThreadObject(thread.currentObject).parkBlocker();
  const Deadline& deadline = stall.deadline;
  event.write({{"parkedClass", classOrNull(blocker)},
               {"timeout", deadline.requestedNanos != 0 ? deadline.requestedNanos : kNoTime},
               {"until", deadline.isWallClock ? deadline.nanos / os::kNanosPerMillisecond : kNoTime},
               {"address", addressOf(blocker)}});
}

// A virtual thread stalls only where it could not unmount. Older releases report that themselves.
void writePinning(const Thread& thread, const Stall& stall) {
  constexpr std::array kOperations = {"Contended monitor enter", "Object.wait", "LockSupport.park",
                                      "Thread.sleep"};
  if (const VmEvent event{"jdk.VirtualThreadPinned", stall.startNanos, stall.endNanos}) {
    const bool isCritical = presentPinning(thread) == Pinning::CriticalSection;
    event.write({{"blockingOperation", kOperations[std::to_underlying(stall.kind)]},
                 {"pinnedReason", isCritical ? "In critical section" : "Native or VM frame on stack"},
                 {"carrierThread", Ref(thread.object)}});
  }
}

void writeHeapSummary(uint32_t id, std::string_view when, int64_t nanos, const PoolUsages& pools) {
  const MemoryUsage heap = pools.heap();
  VmEvent("jdk.GCHeapSummary", nanos)
      .write({{"gcId", id},
              {"when", when},
              {"heapSpace.committedEnd", heap.committedBytes},
              {"heapSpace.committedSize", heap.committedBytes},
              {"heapSpace.reservedEnd", heap.maxBytes},
              {"heapSpace.reservedSize", heap.maxBytes},
              {"heapUsed", heap.usedBytes}});
  VmEvent("jdk.G1HeapSummary", nanos)
      .write({{"gcId", id},
              {"when", when},
              {"edenUsedSize", pools.of(Pool::Eden).usedBytes},
              {"edenTotalSize", pools.of(Pool::Eden).committedBytes},
              {"survivorUsedSize", pools.of(Pool::Survivor).usedBytes},
              {"oldGenUsedSize", pools.of(Pool::Old).usedBytes}});
  const MemoryUsage metadata = pools.of(Pool::Metadata);
  VmEvent("jdk.MetaspaceSummary", nanos)
      .write({{"gcId", id},
              {"when", when},
              {"metaspace.committed", metadata.committedBytes},
              {"metaspace.used", metadata.usedBytes},
              {"metaspace.reserved", metadata.committedBytes}});
}

}  // namespace

void Recorder::classLoaded(const Class& klass, std::string_view /*source*/, int64_t startNanos) {
  VmEvent("jdk.ClassDefine").write({{"definedClass", &klass}, {"definingClassLoader", klass.loader}});
  VmEvent("jdk.ClassLoad", startNanos, os::monotonicNanos())
      .write({{"loadedClass", &klass},
              {"definingClassLoader", klass.loader},
              {"initiatingClassLoader", klass.loader}});
}

void Recorder::classUnloaded(const Class& klass) {
  VmEvent("jdk.ClassUnload").write({{"unloadedClass", &klass}, {"definingClassLoader", klass.loader}});
}

void Recorder::threadStarting(Thread& parent, Thread& child) {
  const VmEvent event("jdk.ThreadStart");
  if (!event) return;
  RecordedThread& recorded = tape_->recordedOf(child);
  recorded.startEpoch = tape_->epoch();
  recorded.parentId = tape_->idOf("java.lang.Thread", &parent);
  if (event.settings().hasStackTrace) recorded.parentStackId = idOfStack(StackWalk(parent));
}

void Recorder::threadBegan(Thread& thread) {
  tape_->introduce(thread);
  const RecordedThread& recorded = *thread.control->recorded;
  const bool knowsParent = recorded.startEpoch == tape_->epoch();
  VmEvent("jdk.ThreadStart")
      .write({{"thread", &thread},
              {"parentThread", knowsParent ? recorded.parentId : 0},
              {"stackTrace", knowsParent ? recorded.parentStackId : 0}});
}

void Recorder::threadEnded(Thread& thread) { VmEvent("jdk.ThreadEnd").write({{"thread", &thread}}); }

void Recorder::stalled(Thread& thread, const Stall& stall) {
  if (thread.object == nullptr) return;
  switch (stall.kind) {
    case Stall::Kind::Entering: writeMonitorEnter(stall); break;
    case Stall::Kind::Waiting: writeMonitorWait(stall); break;
    case Stall::Kind::Parking: writePark(thread, stall); break;
    case Stall::Kind::Sleeping:
      VmEvent("jdk.ThreadSleep", stall.startNanos, stall.endNanos)
          .write({{"time", stall.deadline.requestedNanos / os::kNanosPerMillisecond}});
      break;
  }
  if (thread.currentObject != thread.object) writePinning(thread, stall);
}

// A sample stands for all that its thread has allocated since the last.
void Recorder::allocating(Thread& thread, const Class& klass, size_t bytes) {
  RecordedThread* recorded = thread.control->recorded;
  if (recorded == nullptr) return;
  const int64_t now = os::monotonicNanos();
  const uint64_t allocated = allocatedBytes(thread);
  if (const VmEvent event{"jdk.ObjectAllocationInNewTLAB", now}) {
    const uint64_t since = allocated - std::exchange(recorded->bufferedBytes, allocated);
    event.write({{"objectClass", &klass}, {"allocationSize", bytes}, {"tlabSize", since}});
  }
  const VmEvent event("jdk.ObjectAllocationSample", now);
  if (!event) return;
  const int64_t period = event.settings().periodNanos;
  int64_t due = nextAllocationSampleNanos_;
  if (period == EventSettings::kNever || now < due ||
      !nextAllocationSampleNanos_.compare_exchange_strong(due, now + period))
    return;
  event.write(
      {{"objectClass", &klass}, {"weight", allocated - std::exchange(recorded->sampledBytes, allocated)}});
}

void Recorder::sampled(Thread& thread, const Sample& sample) {
  constexpr int64_t kNanosPerMicrosecond = 1000;
  RecordedThread* recorded = thread.control->recorded;
  const VmEvent event(sample.place == Sample::Place::Native ? "jdk.NativeMethodSample"
                                                            : "jdk.ExecutionSample");
  const int64_t period = event ? event.settings().periodNanos.load() : 0;
  if (recorded == nullptr || period == 0) return;
  recorded->unsampledNanos += sample.micros * kNanosPerMicrosecond;
  if (recorded->unsampledNanos < period) return;
  const std::vector<ProfiledFrame> frames = profileSample(thread, sample, stackDepth + 1);
  // A thread that has been long in one call has earned several.
  for (; recorded->unsampledNanos >= period; recorded->unsampledNanos -= period) {
    if (!frames.empty())
      event.write(
          {{"sampledThread", &thread}, {"stackTrace", withinDepth(frames)}, {"state", "STATE_RUNNABLE"}});
  }
}

void Recorder::compiled(Thread& /*thread*/, const CompilationReport& report) {
  VmEvent("jdk.Compilation", report.startNanos, report.endNanos)
      .write({{"compileId", report.id},
              {"compiler", compilerName(report.level)},
              {"method", &report.method},
              {"compileLevel", hotSpotLevelOf(report.level)},
              {"succeded", report.failure.empty()},
              {"isOsr", report.isOsr},
              {"codeSize", report.codeBytes},
              {"inlinedBytes", report.inlinedBytes}});
  if (!report.failure.empty())
    VmEvent("jdk.CompilationFailure").write({{"failureMessage", report.failure}, {"compileId", report.id}});
}

void Recorder::deoptimized(Thread& /*thread*/, const CompiledMethod& code, const DeoptFrame& site,
                           std::string_view reason) {
  const VmEvent event("jdk.Deoptimization");
  if (!event) return;
  const MethodBody& body = *code.bodies[site.methodIndex];
  event.write({{"compileId", code.id},
               {"compiler", compilerName(code.level)},
               {"method", body.method.get()},
               {"lineNumber", body.code.lineAt(site.bci)},
               {"bci", site.bci},
               {"instruction", classfile::nameOf(static_cast<classfile::Op>(body.code.bytes[site.bci]))},
               {"reason", reason},
               {"action", "reinterpret"}});
}

void Recorder::collected(const CollectionRecord& record) {
  constexpr std::array kNames = {"G1New", "G1Full", "G1Old"};  // By Collection.
  const int64_t pauseNanos = record.endNanos - record.startNanos;
  // The collection that ends a marking lasts from its start.
  const int64_t startNanos = record.kind == Collection::Old && record.markingStartNanos != 0
                                 ? record.markingStartNanos
                                 : record.startNanos;
  VmEvent("jdk.GarbageCollection", startNanos, record.endNanos)
      .write({{"gcId", record.id},
              {"name", kNames[std::to_underlying(record.kind)]},
              {"cause", record.cause},
              {"sumOfPauses", pauseNanos},
              {"longestPause", pauseNanos}});
  VmEvent(record.kind == Collection::Young ? "jdk.YoungGarbageCollection" : "jdk.OldGarbageCollection",
          startNanos, record.endNanos)
      .write({{"gcId", record.id}, {"tenuringThreshold", 1}});
  VmEvent("jdk.GCPhasePause", record.startNanos, record.endNanos)
      .write({{"gcId", record.id}, {"name", "GC Pause"}});
  if (startNanos != record.startNanos) {
    VmEvent("jdk.GCPhaseConcurrent", startNanos, record.startNanos)
        .write({{"gcId", record.id}, {"name", "Concurrent Mark"}});
  }
  VmEvent("jdk.GCCPUTime", record.endNanos)
      .write({{"gcId", record.id},
              {"userTime", record.processorTime.userNanos},
              {"systemTime", record.processorTime.systemNanos},
              {"realTime", pauseNanos}});
  if (record.cause == kExplicitCause) {
    VmEvent("jdk.SystemGC", record.startNanos, record.endNanos)
        .write({{"invokedConcurrent", record.kind != Collection::Full}});
  }
  writeHeapSummary(record.id, "Before GC", record.startNanos, record.before);
  writeHeapSummary(record.id, "After GC", record.endNanos, record.after);
}

void Recorder::safepointEnded(const StoppedWorld& world) {
  const uint64_t id = ++safepointCount_;
  const int64_t stoppedNanos = world.startNanos() + world.stoppingNanos();
  const int64_t now = os::monotonicNanos();
  VmEvent("jdk.SafepointBegin", world.startNanos(), stoppedNanos)
      .write({{"safepointId", id}, {"totalThreadCount", world.threads().size()}});
  VmEvent("jdk.ExecuteVMOperation", stoppedNanos, now)
      .write({{"operation", world.purpose()},
              {"safepoint", true},
              {"blocking", true},
              {"caller", Thread::current()},
              {"safepointId", id}});
  VmEvent("jdk.SafepointEnd", now).write({{"safepointId", id}});
}

}  // namespace jkiln::jfr
