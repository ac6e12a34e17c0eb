// The natives of ThreadMXBean. Where one takes a single id, 0 means the calling thread, or all threads.
#include <algorithm>
#include <array>
#include <atomic>

#include "runtime/base/os.h"
#include "runtime/core/concurrency/deadlocks.h"
#include "runtime/core/concurrency/java_threads.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/objects.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/services/management/management.h"
#include "runtime/services/management/thread_info.h"
#include "runtime/services/natives/natives.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {
namespace {

constexpr std::string_view kVm = "sun/management/VMManagementImpl";
constexpr std::string_view kBean = "sun/management/ThreadImpl";

constinit const KnownClass threadClass("java/lang/Thread");

using Switch = std::atomic<bool> Management::*;

template <Switch kSwitch>
bool getSetting(Thread& /*thread*/) {
  return the<Management>().*kSwitch;
}

template <Switch kSwitch>
void setSetting(Thread& /*thread*/, bool value) {
  the<Management>().*kSwitch = value;
}

template <auto kCount>
auto countThreads(Thread& /*thread*/) {
  return the<JavaThreads>().census.counts().*kCount;
}

void resetPeak(Thread& /*thread*/) { the<JavaThreads>().census.resetPeak(); }

std::vector<int64_t> idsIn(Handle array) {
  return {array->elements<int64_t>().begin(), array->elements<int64_t>().end()};
}

using Measure = int64_t (*)(const Thread& target);

int64_t cpuNanos(const Thread& target) { return target.control->cpuNanos(); }
int64_t userNanos(const Thread& target) { return target.control->cpuNanos(/*userOnly=*/true); }
int64_t allocation(const Thread& target) { return allocatedBytes(target); }

// -1 for a thread that is not alive. Only its allocation is the thread's own to keep: the system has its
// times.
std::vector<int64_t> measureAll(Thread& thread, const std::vector<int64_t>& ids, Measure measure) {
  const ThreadListLock list(thread);
  std::vector<int64_t> figures(ids.size(), -1);
  if (measure == allocation) {
    handshakeById(list, ids, [&](const Thread& held, size_t index) { figures[index] = measure(held); });
  } else {
    std::ranges::transform(threadsWithIds(list, ids), figures.begin(),
                           [&](const Thread* target) { return target != nullptr ? measure(*target) : -1; });
  }
  return figures;
}

template <Measure kMeasure>
int64_t measureOne(Thread& thread, int64_t id) {
  return id == 0 ? kMeasure(thread) : measureAll(thread, {id}, kMeasure).front();
}

template <Measure kMeasure>
void measureMany(Thread& thread, Handle ids, Handle results) {
  const std::vector<int64_t> figures = measureAll(thread, idsIn(ids), kMeasure);
  std::ranges::copy(figures, results->elements<int64_t>().begin());
}

int64_t totalAllocation(Thread& thread) { return the<Heap>().totalAllocatedBytes(thread); }

void resetStallTimes(Thread& thread, int64_t id) {
  const auto reset = [](const Thread& held) {
    for (Stalls* stalls : {&held.control->blocked, &held.control->waited}) {
      stalls->nanos = 0;
      if (stalls->sinceNanos != 0) stalls->sinceNanos = os::monotonicNanos();
    }
  };
  const ThreadListLock list(thread);
  if (id == 0) return handshake(list, list.threads(), reset);
  handshakeById(list, {&id, 1}, [&](const Thread& held, size_t /*index*/) { reset(held); });
}

// A negative depth is no limit.
size_t toDepth(int32_t maxDepth) { return maxDepth < 0 ? SIZE_MAX : maxDepth; }

Throws<> fillInThreadInfos(Thread& thread, Handle ids, int32_t maxDepth, Handle results) {
  const Local infos(thread,
                    TRY(newThreadInfos(thread, {.ids = idsIn(ids),
                                                .maxDepth = toDepth(maxDepth),
                                                .wantsStallTimes = the<Management>().showsStallTimes})));
  return copyArray(thread, infos, 0, results, 0, infos->length());
}

Throws<Ref> dumpThreadInfos(Thread& thread, Handle ids, bool wantsMonitors, bool wantsSynchronizers,
                            int32_t maxDepth) {
  return newThreadInfos(thread, {.ids = ids ? std::optional(idsIn(ids)) : std::nullopt,
                                 .maxDepth = toDepth(maxDepth),
                                 .wantsMonitors = wantsMonitors,
                                 .wantsSynchronizers = wantsSynchronizers,
                                 .wantsStallTimes = the<Management>().showsStallTimes});
}

template <bool kIncludesSynchronizers>
Throws<Ref> deadlockedThreads(Thread& thread) {
  std::vector<Global> stuck;
  {
    const StoppedWorld world(thread, "FindDeadlocks");
    for (const std::vector<Thread*>& cycle : findDeadlocks(world, kIncludesSynchronizers)) {
      for (const Thread* member : cycle) {
        if (member->object != nullptr) stuck.emplace_back(member->object);
      }
    }
  }
  if (stuck.empty()) return nullptr;
  return newArrayOf(thread, threadClass, stuck, [](const Global& each) -> Throws<Ref> { return each.get(); });
}

constexpr std::array kNatives = {
    native<countThreads<&ThreadCounts::started>>(kVm, "getTotalThreadCount"),
    native<countThreads<&ThreadCounts::live>>(kVm, "getLiveThreadCount"),
    native<countThreads<&ThreadCounts::daemons>>(kVm, "getDaemonThreadCount"),
    native<countThreads<&ThreadCounts::peak>>(kVm, "getPeakThreadCount"),
    native<resetPeak>(kBean, "resetPeakThreadCount0"),

    native<getSetting<&Management::showsStallTimes>>(kVm, "isThreadContentionMonitoringEnabled"),
    native<getSetting<&Management::showsCpuTime>>(kVm, "isThreadCpuTimeEnabled"),
    native<getSetting<&Management::showsAllocation>>(kVm, "isThreadAllocatedMemoryEnabled"),
    native<setSetting<&Management::showsStallTimes>>(kBean, "setThreadContentionMonitoringEnabled0"),
    native<setSetting<&Management::showsCpuTime>>(kBean, "setThreadCpuTimeEnabled0"),
    native<setSetting<&Management::showsAllocation>>(kBean, "setThreadAllocatedMemoryEnabled0"),

    native<measureOne<cpuNanos>>(kBean, "getThreadTotalCpuTime0"),
    native<measureMany<cpuNanos>>(kBean, "getThreadTotalCpuTime1"),
    native<measureOne<userNanos>>(kBean, "getThreadUserCpuTime0"),
    native<measureMany<userNanos>>(kBean, "getThreadUserCpuTime1"),
    native<measureOne<allocation>>(kBean, "getThreadAllocatedMemory0"),
    native<measureMany<allocation>>(kBean, "getThreadAllocatedMemory1"),
    native<totalAllocation>(kBean, "getTotalThreadAllocatedMemory"),
    native<resetStallTimes>(kBean, "resetContentionTimes0"),

    native<fillInThreadInfos>(kBean, "getThreadInfo1"),
    native<dumpThreadInfos>(kBean, "dumpThreads0"),
    native<deadlockedThreads<false>>(kBean, "findMonitorDeadlockedThreads0"),
    native<deadlockedThreads<true>>(kBean, "findDeadlockedThreads0"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
