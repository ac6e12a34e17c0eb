// The natives of ThreadMXBean. Where one takes a single id, 0 means the calling thread, or all threads.
#include <algorithm>
#include <array>
#include <atomic>

#include "runtime/heap/heap.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/management/thread_info.h"
#include "runtime/jdk/natives.h"
#include "runtime/jdk/objects.h"
#include "runtime/jdk/thread_object.h"
#include "runtime/support/os.h"
#include "runtime/threads/deadlocks.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {
namespace {

constexpr std::string_view kVm = "sun/management/VMManagementImpl";
constexpr std::string_view kBean = "sun/management/ThreadImpl";

constinit KnownClass threadClass("java/lang/Thread");

// The VM always measures. These only say whether the figures are shown.
std::atomic<bool> showsStallTimes = false;
std::atomic<bool> showsCpuTime = true;
std::atomic<bool> showsAllocation = true;

template <std::atomic<bool>& kSetting>
bool getSetting(Thread& /*thread*/) {
  return kSetting;
}

template <std::atomic<bool>& kSetting>
void setSetting(Thread& /*thread*/, bool value) {
  kSetting = value;
}

template <auto kCount>
auto countThreads(Thread& /*thread*/) {
  return threadCounts().*kCount;
}

void resetPeak(Thread& /*thread*/) { resetPeakThreadCount(); }

std::vector<int64_t> idsIn(Handle array) {
  return {array->elements<int64_t>().begin(), array->elements<int64_t>().end()};
}

using Measure = int64_t (*)(const Thread& target);

int64_t cpuNanos(const Thread& target) { return target.control->cpuNanos(); }
int64_t userNanos(const Thread& target) { return target.control->cpuNanos(/*userOnly=*/true); }
int64_t allocation(const Thread& target) { return allocatedBytes(target); }

// -1 for a thread that is not alive.
std::vector<int64_t> measureAll(Thread& thread, std::vector<int64_t> ids, Measure measure) {
  const StoppedWorld world(thread);
  std::ranges::transform(threadsWithIds(world, ids), ids.begin(),
                         [&](const Thread* target) { return target != nullptr ? measure(*target) : -1; });
  return ids;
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

int64_t totalAllocation(Thread& thread) { return totalAllocatedBytes(StoppedWorld(thread)); }

void resetStallTimes(Thread& thread, int64_t id) {
  const StoppedWorld world(thread);
  for (const Thread* target : world.threads()) {
    if (id != 0 && (target->object == nullptr || ThreadObject(target->object).id() != id)) continue;
    for (Stalls* stalls : {&target->control->blocked, &target->control->waited}) {
      stalls->nanos = 0;
      if (stalls->sinceNanos != 0) stalls->sinceNanos = os::monotonicNanos();
    }
  }
}

// A negative depth is no limit.
size_t toDepth(int32_t maxDepth) { return maxDepth < 0 ? SIZE_MAX : maxDepth; }

Throws<> fillInThreadInfos(Thread& thread, Handle ids, int32_t maxDepth, Handle results) {
  const Local infos(
      thread,
      TRY(newThreadInfos(
          thread, {.ids = idsIn(ids), .maxDepth = toDepth(maxDepth), .wantsStallTimes = showsStallTimes})));
  return copyArray(thread, infos, 0, results, 0, infos->length());
}

Throws<Ref> dumpThreadInfos(Thread& thread, Handle ids, bool wantsMonitors, bool wantsSynchronizers,
                            int32_t maxDepth) {
  return newThreadInfos(thread, {.ids = ids ? std::optional(idsIn(ids)) : std::nullopt,
                                 .maxDepth = toDepth(maxDepth),
                                 .wantsMonitors = wantsMonitors,
                                 .wantsSynchronizers = wantsSynchronizers,
                                 .wantsStallTimes = showsStallTimes});
}

template <bool kIncludesSynchronizers>
Throws<Ref> deadlockedThreads(Thread& thread) {
  std::vector<Global> stuck;
  {
    const StoppedWorld world(thread);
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

    native<getSetting<showsStallTimes>>(kVm, "isThreadContentionMonitoringEnabled"),
    native<getSetting<showsCpuTime>>(kVm, "isThreadCpuTimeEnabled"),
    native<getSetting<showsAllocation>>(kVm, "isThreadAllocatedMemoryEnabled"),
    native<setSetting<showsStallTimes>>(kBean, "setThreadContentionMonitoringEnabled0"),
    native<setSetting<showsCpuTime>>(kBean, "setThreadCpuTimeEnabled0"),
    native<setSetting<showsAllocation>>(kBean, "setThreadAllocatedMemoryEnabled0"),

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
