// Tells listeners of collections, and of pools that cross their thresholds. A daemon thread does that, from
// the time that the first listener or threshold is set.
#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <utility>

#include "runtime/base/futex.h"
#include "runtime/base/os.h"
#include "runtime/core/concurrency/java_threads.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/objects/strings.h"
#include "runtime/services/management/management.h"
#include "runtime/services/management/memory_beans.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

constexpr std::string_view kPool = "sun/management/MemoryPoolImpl";
constexpr std::string_view kSensor = "sun/management/Sensor";
constexpr std::string_view kCollector = "com/sun/management/internal/GarbageCollectorExtImpl";

// Pools also grow between collections, and allocation does not look at thresholds.
constexpr int64_t kThresholdPollMillis = 100;

constinit const KnownMethod triggerSensor(kSensor, "trigger", "(ILjava/lang/management/MemoryUsage;)V");
constinit const KnownMethod clearSensor(kSensor, "clear", "()V");
constinit const KnownMethod infoBuilderOf(kCollector, "getGcInfoBuilder",
                                          "()Lcom/sun/management/internal/GcInfoBuilder;");
constinit const KnownMethod notifyOfCollection(
    kCollector, "createGCNotification",
    "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V");

Notifications& notifications() { return the<Management>().notifications; }

// A usage threshold counts crossings, and a collection threshold each collection that leaves too much.
enum class Counting : uint8_t { Crossings, Excesses };

Throws<> check(Thread& thread, Threshold& threshold, const MemoryUsage& usage, Counting counting) {
  const size_t bytes = threshold.bytes;
  const bool wasExceeded = std::exchange(threshold.isExceeded, bytes != 0 && usage.usedBytes >= bytes);
  if (threshold.isExceeded && (!wasExceeded || counting == Counting::Excesses)) {
    const Local figures(thread, TRY(newMemoryUsage(thread, usage)));
    TRY(call(thread, triggerSensor, Handle(threshold.sensor), 1, figures));
  } else if (wasExceeded && !threshold.isExceeded) {
    TRY(call(thread, clearSensor, Handle(threshold.sensor)));
  }
  return {};
}

Throws<> checkUsage(Thread& thread, const PoolUsages& usages) {
  for (size_t pool = 0; pool < kPoolCount; ++pool) {
    TRY(check(thread, notifications().usageThresholds[pool], usages[pool], Counting::Crossings));
  }
  return {};
}

Throws<> tellListeners(Thread& thread, const CollectionRecord& record) {
  const Local bean(thread, TRY(collectorBean(thread, record.kind)));
  const Local builder(thread, TRY(call(thread, infoBuilderOf, bean)).asRef());
  const Local info(thread, TRY(newCollectionInfo(thread, builder, record)));
  const Local name(thread, TRY(newString(thread, collectorName(record.kind))));
  constexpr std::array kActions = {"end of minor GC", "end of major GC", "end of concurrent GC pause"};
  const Local action(thread, TRY(newString(thread, kActions[std::to_underlying(record.kind)])));
  const Local cause(thread, TRY(newString(thread, record.cause)));
  TRY(call(thread, notifyOfCollection, bean, os::wallClockMillis(), name, action, cause, info));
  return {};
}

Throws<> report(Thread& thread, const CollectionRecord& record) {
  TRY(checkUsage(thread, record.before));
  TRY(checkUsage(thread, record.after));
  for (size_t pool = 0; pool < kPoolCount; ++pool) {
    if (!isCollectedBy(static_cast<Pool>(pool), record.kind)) continue;
    TRY(check(thread, notifications().collectionThresholds[pool], record.after[pool], Counting::Excesses));
  }
  if (notifications().hasListeners[std::to_underlying(record.kind)]) TRY(tellListeners(thread, record));
  return {};
}

// A notification that fails, as for want of memory, is lost; the later ones are still sent.
Throws<> serve(Thread& thread) {
  while (true) {
    for (const CollectionRecord& record : notifications().takeRecords()) {
      if (report(thread, record).threw()) takeException(thread);
    }
    if (checkUsage(thread, poolUsages()).threw()) takeException(thread);
    const bool polls = std::ranges::any_of(notifications().usageThresholds,
                                           [](const Threshold& each) { return each.bytes != 0; });
    const NativeScope scope(thread);
    notifications().news.take(polls ? Deadline::afterMillis(kThresholdPollMillis) : Deadline());
  }
}

Throws<> startServing(Thread& thread) {
  std::atomic<bool>& isStarted = notifications().isStarted;
  if (isStarted.exchange(true)) return {};

  const Throws<> started = startSystemThread(thread, "Notification Thread", serve);
  if (started.threw()) isStarted = false;
  return started;
}

template <Thresholds Notifications::* kThresholds>
void setSensor(Thread& /*thread*/, Handle bean, Handle sensor) {
  (notifications().*kThresholds)[std::to_underlying(poolOfBean(bean.get()))].sensor = Global(sensor.get());
}

template <Thresholds Notifications::* kThresholds>
Throws<> setThreshold(Thread& thread, Handle bean, int64_t /*oldBytes*/, int64_t bytes) {
  (notifications().*kThresholds)[std::to_underlying(poolOfBean(bean.get()))].bytes = bytes;
  notifications().news.give();
  return startServing(thread);
}

Throws<> setListened(Thread& thread, Handle /*self*/, Handle bean, bool isListened) {
  notifications().hasListeners[std::to_underlying(collectionOfBean(bean.get()))] = isListened;
  return startServing(thread);
}

constexpr std::array kNatives = {
    native<setSensor<&Notifications::usageThresholds>>(kPool, "setPoolUsageSensor"),
    native<setSensor<&Notifications::collectionThresholds>>(kPool, "setPoolCollectionSensor"),
    native<setThreshold<&Notifications::usageThresholds>>(kPool, "setUsageThreshold0"),
    native<setThreshold<&Notifications::collectionThresholds>>(kPool, "setCollectionThreshold0"),
    native<setListened>(kCollector, "setNotificationEnabled"),
};
const NativeTable table(kNatives);

}  // namespace

void Notifications::addRecord(const CollectionRecord& record) {
  // A listener that never returns must not fill the memory: beyond this, the oldest records are dropped.
  constexpr size_t kMostWaitingRecords = 1024;

  if (!isStarted) return;
  const MutexLock lock(mutex_);
  if (waitingRecords_.size() == kMostWaitingRecords) waitingRecords_.pop_front();
  waitingRecords_.push_back(record);
  news.give();
}

std::deque<CollectionRecord> Notifications::takeRecords() {
  const MutexLock lock(mutex_);
  return std::exchange(waitingRecords_, {});
}
}  // namespace jkiln
