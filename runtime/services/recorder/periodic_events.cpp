#include "runtime/services/recorder/periodic_events.h"

#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <numeric>

#include <fmt/format.h>

#include "runtime/base/text.h"
#include "runtime/code/tiers.h"
#include "runtime/core/concurrency/java_threads.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/management/loader_figures.h"
#include "runtime/services/management/management.h"
#include "runtime/services/management/thread_dump.h"
#include "runtime/services/recorder/recorder.h"
#include "runtime/services/recorder/tape.h"
#include "runtime/services/recorder/vm_event.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jfr {

namespace {

std::string_view property(std::string_view name) { return vmOptions().property(name).value_or(""); }

double shareOf(int64_t part, int64_t whole) {
  return whole > 0 ? std::clamp(static_cast<double>(part) / static_cast<double>(whole), 0.0, 1.0) : 0.0;
}

void writeVm(Thread& /*thread*/, const VmEvent& event) {
  event.write({{"jvmName", property("java.vm.name")},
               {"jvmVersion", fmt::format("{} ({})", property("java.vm.name"), property("java.vm.version"))},
               {"jvmArguments", fmt::to_string(fmt::join(vmOptions().arguments, " "))},
               {"javaArguments", property("sun.java.command")},
               {"jvmStartTime", vmStartTime().wallClockMillis},
               {"pid", getpid()}});
}

void writeProperties(Thread& /*thread*/, const VmEvent& event) {
  for (const Property& each : vmOptions().properties) {
    event.write({{"key", each.name}, {"value", each.value}});
  }
}

template <typename T>
void writeFlags(Thread& /*thread*/, const VmEvent& event) {
  for (const Flag& flag : allFlags()) {
    if (const T* value = std::get_if<T>(&flag.value))
      event.write({{"name", flag.name}, {"value", *value}, {"origin", flag.originText()}});
  }
}

void writeSystem(Thread& /*thread*/, const VmEvent& event) {
  utsname system{};
  uname(&system);
  event.write({{"osVersion", fmt::format("uname: {} {} {} {}", system.sysname, system.release, system.version,
                                         system.machine)}});
}

void writeProcessors(Thread& /*thread*/, const VmEvent& event) {
  utsname system{};
  uname(&system);
  event.write({{"cpu", system.machine}, {"description", system.machine}, {"hwThreads", get_nprocs()}});
}

void writeMemory(Thread& /*thread*/, const VmEvent& event) {
  struct sysinfo system{};
  sysinfo(&system);
  event.write({{"totalSize", system.totalram * system.mem_unit},
               {"usedSize", (system.totalram - system.freeram) * system.mem_unit}});
}

void writeResidentSet(Thread& /*thread*/, const VmEvent& event) {
  const ResidentSet resident = residentSet();
  event.write({{"size", resident.bytes}, {"peak", resident.peakBytes}});
}

// The first line of /proc/stat has the ticks of all processors, of which the fourth and fifth are idle.
ProcessorUse measureProcessorUse() {
  constexpr size_t kKindCount = 8;
  std::vector<int64_t> ticks;
  const std::string text = os::readFile("/proc/stat").value_or("");
  for (const std::string& word : split(splitOnce(text, '\n').first, ' ')) {
    if (int64_t number = 0; parseNumber(number, word)) ticks.push_back(number);
  }
  ticks.resize(kKindCount);
  const int64_t all = std::reduce(ticks.begin(), ticks.end());
  return {os::monotonicNanos(), os::processTime(), all, all - ticks[3] - ticks[4]};
}

// Each is of the time since the last.
void writeLoad(Thread& thread, const VmEvent& event) {
  const ThreadListLock list(thread);
  const ProcessorUse now = measureProcessorUse();
  const ProcessorUse last = std::exchange(the<Recorder>().lastProcessorUse, now);
  if (last.nanos == 0) return;
  const int64_t capacity = (now.nanos - last.nanos) * get_nprocs();
  const double user = shareOf(now.process.userNanos - last.process.userNanos, capacity);
  const double system = shareOf(now.process.systemNanos - last.process.systemNanos, capacity);
  const double machine = shareOf(now.busyTicks - last.busyTicks, now.allTicks - last.allTicks);
  event.write(
      {{"jvmUser", user}, {"jvmSystem", system}, {"machineTotal", std::clamp(user + system, machine, 1.0)}});
}

void writeThreadLoads(Thread& thread, const VmEvent& event) {
  const StoppedWorld world(thread);
  const int64_t now = os::monotonicNanos();
  for (const Thread* each : world.threads()) {
    const ThreadControl& control = *each->control;
    if (control.recorded == nullptr || each->object == nullptr) continue;
    const RecordedThread::Use use{now, control.cpuNanos(), control.cpuNanos(/*userOnly=*/true)};
    const RecordedThread::Use last = std::exchange(control.recorded->lastUse, use);
    const int64_t capacity = (now - std::max(last.nanos, control.startNanos)) * get_nprocs();
    const int64_t all = use.cpuNanos - last.cpuNanos;
    const int64_t user = use.userNanos - last.userNanos;
    if (all < os::kNanosPerMillisecond) continue;
    event.write({{"eventThread", Ref(each->object)},
                 {"user", shareOf(user, capacity)},
                 {"system", shareOf(all - user, capacity)}});
  }
}

void writeThreadAllocations(Thread& thread, const VmEvent& event) {
  const ThreadListLock list(thread);
  for (const Thread* each : list.threads()) {
    if (const Ref object = each->javaThread())
      event.write({{"allocated", allocatedBytes(*each)}, {"thread", object}});
  }
}

void writeThreadCounts(Thread& /*thread*/, const VmEvent& event) {
  const ThreadCounts counts = the<JavaThreads>().census.counts();
  event.write({{"activeCount", counts.live},
               {"daemonCount", counts.daemons},
               {"accumulatedCount", counts.started},
               {"peakCount", counts.peak}});
}

void writeThreadDump(Thread& thread, const VmEvent& event) {
  event.write({{"result", describeAllThreads(thread, {})}});
}

void writeClassCounts(Thread& /*thread*/, const VmEvent& event) {
  event.write({{"loadedClassCount", the<LoadedClasses>().loadedCount.load()},
               {"unloadedClassCount", the<LoadedClasses>().unloadedCount.load()}});
}

void writeLoaders(Thread& thread, const VmEvent& event) {
  const StoppedWorld world(thread);
  for (const auto& [loader, named, hidden] : measureLoaders(world)) {
    event.write({{"classLoader", loader},
                 {"parentClassLoader", loader->parent()},
                 {"classLoaderData", reinterpret_cast<uintptr_t>(loader)},
                 {"classCount", named.classCount},
                 {"chunkSize", named.bytes},
                 {"blockSize", named.bytes},
                 {"hiddenClassCount", hidden.classCount},
                 {"hiddenChunkSize", hidden.bytes},
                 {"hiddenBlockSize", hidden.bytes}});
  }
}

void writeCompilations(Thread& /*thread*/, const VmEvent& event) {
  const CompilationFigures figures = the<Management>().compilations.figures();
  const int64_t nanos = tiers().compiler != nullptr ? tiers().compiler->compileNanos() : 0;
  event.write({{"compileCount", figures.count},
               {"bailoutCount", figures.failedCount},
               {"osrCompileCount", figures.osrCount},
               {"standardCompileCount", figures.count - figures.osrCount},
               {"osrBytesCompiled", figures.osrBytecodeBytes},
               {"standardBytesCompiled", figures.bytecodeBytes - figures.osrBytecodeBytes},
               {"nmethodsSize", figures.codeBytes},
               {"nmethodCodeSize", figures.codeBytes},
               {"peakTimeSpent", figures.longestNanos / os::kNanosPerMillisecond},
               {"totalTimeSpent", nanos / os::kNanosPerMillisecond}});
}

void writeCollectors(Thread& /*thread*/, const VmEvent& event) {
  const HeapOptions& heap = vmOptions().heap;
  event.write({{"youngCollector", "G1New"},
               {"oldCollector", "G1Old"},
               {"parallelGCThreads", heap.mostWorkers()},
               {"concurrentGCThreads", 1},
               {"usesDynamicGCThreads", true},
               {"isExplicitGCConcurrent", heap.collectsExplicitlyBesideProgram},
               {"isExplicitGCDisabled", !heap.explicitCollections},
               {"pauseTarget", heap.pauseGoalMillis}});
}

void writeHeapSettings(Thread& /*thread*/, const VmEvent& event) {
  constexpr int kReferenceBits = 32;
  const MemoryUsage heap = poolUsages().heap();
  event.write({{"minSize", heap.initialBytes},
               {"maxSize", heap.maxBytes},
               {"initialSize", heap.initialBytes},
               {"usesCompressedOops", true},
               {"objectAlignment", 1U << vmOptions().heap.alignmentShift},
               {"heapAddressBits", kReferenceBits}});
}

void writeUsage(const VmEvent& event, const MemoryUsage& usage, std::string_view name = {}) {
  event.write({{"name", name},
               {"used", usage.usedBytes},
               {"committed", usage.committedBytes},
               {"max", usage.maxBytes}});
}

void writeHeapUsage(Thread& /*thread*/, const VmEvent& event) { writeUsage(event, poolUsages().heap()); }

void writePoolUsages(Thread& /*thread*/, const VmEvent& event) {
  const PoolUsages pools = poolUsages();
  for (const Pool pool : {Pool::Eden, Pool::Survivor, Pool::Old}) {
    writeUsage(event, pools.of(pool), poolName(pool));
  }
}

struct PeriodicEvent {
  std::string_view name;
  void (*write)(Thread& thread, const VmEvent& event);
};

constexpr auto kEvents = std::to_array<PeriodicEvent>({
    {"jdk.JVMInformation", writeVm},
    {"jdk.InitialSystemProperty", writeProperties},
    {"jdk.BooleanFlag", writeFlags<bool>},
    {"jdk.LongFlag", writeFlags<int64_t>},
    {"jdk.DoubleFlag", writeFlags<double>},
    {"jdk.StringFlag", writeFlags<std::string>},
    {"jdk.OSInformation", writeSystem},
    {"jdk.CPUInformation", writeProcessors},
    {"jdk.PhysicalMemory", writeMemory},
    {"jdk.ResidentSetSize", writeResidentSet},
    {"jdk.CPULoad", writeLoad},
    {"jdk.ThreadCPULoad", writeThreadLoads},
    {"jdk.ThreadAllocationStatistics", writeThreadAllocations},
    {"jdk.JavaThreadStatistics", writeThreadCounts},
    {"jdk.ThreadDump", writeThreadDump},
    {"jdk.ClassLoadingStatistics", writeClassCounts},
    {"jdk.ClassLoaderStatistics", writeLoaders},
    {"jdk.CompilerStatistics", writeCompilations},
    {"jdk.GCConfiguration", writeCollectors},
    {"jdk.GCHeapConfiguration", writeHeapSettings},
    {"jdk.GCHeapMemoryUsage", writeHeapUsage},
    {"jdk.GCHeapMemoryPoolUsage", writePoolUsages},
});

}  // namespace

void writePeriodicEvent(Thread& thread, std::string_view name, int64_t monotonicNanos) {
  const auto* known = std::ranges::find(kEvents, name, &PeriodicEvent::name);
  if (const VmEvent event{name, monotonicNanos}; event && known != kEvents.end()) known->write(thread, event);
}

}  // namespace jkiln::jfr
