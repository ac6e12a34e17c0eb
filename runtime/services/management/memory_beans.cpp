#include "runtime/services/management/memory_beans.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/objects/objects.h"
#include "runtime/core/objects/strings.h"
#include "runtime/heap/heap.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/management/management.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

constexpr std::string_view kMemory = "sun/management/MemoryImpl";
constexpr std::string_view kPool = "sun/management/MemoryPoolImpl";
constexpr std::string_view kManager = "sun/management/MemoryManagerImpl";
constexpr std::string_view kCollector = "sun/management/GarbageCollectorImpl";
constexpr std::string_view kExtendedCollector = "com/sun/management/internal/GarbageCollectorExtImpl";
constexpr std::string_view kInfoBuilder = "com/sun/management/internal/GcInfoBuilder";
constexpr std::string_view kUsage = "java/lang/management/MemoryUsage";

constinit const KnownClass usageClass(kUsage);
constinit const KnownClass poolInterface("java/lang/management/MemoryPoolMXBean");
constinit const KnownClass managerInterface("java/lang/management/MemoryManagerMXBean");
constinit const KnownField poolNameField(kPool, "name", "Ljava/lang/String;");
constinit const KnownField managerNameField(kManager, "name", "Ljava/lang/String;");
constinit const KnownMethod initUsage(kUsage, "<init>", "(JJJJ)V");
constinit const KnownMethod initPool(kPool, "<init>", "(Ljava/lang/String;ZJJ)V");
constinit const KnownMethod initManager(kManager, "<init>", "(Ljava/lang/String;)V");
constinit const KnownMethod initCollector(kCollector, "<init>", "(Ljava/lang/String;)V");
constinit const KnownMethod initExtendedCollector(kExtendedCollector, "<init>", "(Ljava/lang/String;)V");
constinit const KnownMethod initCollectionInfo(
    "com/sun/management/GcInfo", "<init>",
    "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;"
    "[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V");
// The library keeps the beans, in the order of the tables below.
constinit const KnownMethod allPoolBeans(kMemory, "getMemoryPools",
                                         "()[Ljava/lang/management/MemoryPoolMXBean;");
constinit const KnownMethod allManagerBeans(kMemory, "getMemoryManagers",
                                            "()[Ljava/lang/management/MemoryManagerMXBean;");

constexpr std::array kPools = {Pool::Eden, Pool::Survivor, Pool::Old, Pool::Metadata, Pool::Code};

constexpr bool isOfHeap(Pool pool) { return pool <= Pool::Old; }
constexpr unsigned bitOf(Pool pool) { return 1U << std::to_underlying(pool); }
constexpr unsigned kYoungPools = bitOf(Pool::Eden) | bitOf(Pool::Survivor);

struct Manager {
  unsigned pools;
  std::optional<Collection> collection;
  std::string_view ownName;  // Of one that is no collector.

  std::string_view name() const { return collection ? collectorName(*collection) : ownName; }
};

// The collectors come first, by Collection.
constexpr std::array<Manager, kCollectionCount + 2> kManagers = {{
    {kYoungPools, Collection::Young, ""},
    {kYoungPools | bitOf(Pool::Old), Collection::Full, ""},
    {kYoungPools | bitOf(Pool::Old), Collection::Old, ""},
    {bitOf(Pool::Metadata), std::nullopt, "Metaspace Manager"},
    {bitOf(Pool::Code), std::nullopt, "CodeCacheManager"},
}};

const Manager& managerOfBean(Ref bean) {
  const auto* found =
      std::ranges::find(kManagers, toModifiedUtf8(getField(bean, managerNameField)), &Manager::name);
  JKILN_CHECK(found != kManagers.end());
  return *found;
}

Throws<Ref> newPoolBeans(Thread& thread) {
  constexpr int64_t kUnset = 0;
  constexpr int64_t kUnsupported = -1;
  return newArrayOf(thread, poolInterface, kPools, [&](Pool pool) -> Throws<Ref> {
    // The young generation is meant to fill up, so a threshold on its use would say nothing.
    const bool isYoung = (bitOf(pool) & kYoungPools) != 0;
    const Local name(thread, TRY(newString(thread, poolName(pool))));
    return construct(thread, initPool, name, isOfHeap(pool), isYoung ? kUnsupported : kUnset,
                     isOfHeap(pool) ? kUnset : kUnsupported);
  });
}

Throws<Ref> newManagerBeans(Thread& thread) {
  // The module jdk.management may be absent.
  const bool isExtended = TRY(tryLoadClass(thread, bootLoader(), kExtendedCollector)) != nullptr;
  const KnownMethod& initAnyCollector = isExtended ? initExtendedCollector : initCollector;
  return newArrayOf(thread, managerInterface, kManagers, [&](const Manager& manager) -> Throws<Ref> {
    const Local name(thread, TRY(newString(thread, manager.name())));
    return construct(thread, manager.collection ? initAnyCollector : initManager, name);
  });
}

template <typename Predicate>
Throws<Ref> selectBeans(Thread& thread, const KnownMethod& allBeans, const KnownClass& type,
                        Predicate isWanted) {
  const Local beans(thread, TRY(call(thread, allBeans)).asRef());
  std::vector<size_t> rows;
  for (size_t row = 0; std::cmp_less(row, beans->length()); ++row) {
    if (isWanted(row)) rows.push_back(row);
  }
  return newArrayOf(thread, type, rows, [&](size_t row) -> Throws<Ref> { return beans->element(row); });
}

Throws<Ref> poolsOfManager(Thread& thread, Handle bean) {
  const unsigned pools = managerOfBean(bean.get()).pools;
  return selectBeans(thread, allPoolBeans, poolInterface,
                     [&](size_t row) { return (pools & bitOf(static_cast<Pool>(row))) != 0; });
}

Throws<Ref> managersOfPool(Thread& thread, Handle bean) {
  const Pool pool = poolOfBean(bean.get());
  return selectBeans(thread, allManagerBeans, managerInterface,
                     [&](size_t row) { return (kManagers[row].pools & bitOf(pool)) != 0; });
}

Throws<Ref> totalUsage(Thread& thread, Handle /*bean*/, bool ofHeap) {
  if (ofHeap) return newMemoryUsage(thread, the<Heap>().figures().whole);
  const PoolUsages usages = poolUsages();
  MemoryUsage sum;
  for (size_t pool = 0; pool < kPoolCount; ++pool) {
    if (isOfHeap(kPools[pool])) continue;
    sum.usedBytes += usages[pool].usedBytes;
    sum.committedBytes += usages[pool].committedBytes;
    sum.maxBytes = __builtin_elementwise_add_sat(sum.maxBytes, usages[pool].maxBytes);
  }
  return newMemoryUsage(thread, sum);
}

Throws<Ref> currentUsageOfPool(Thread& thread, Handle bean) {
  return newMemoryUsage(thread, poolUsages()[std::to_underlying(poolOfBean(bean.get()))]);
}

Throws<Ref> peakUsageOfPool(Thread& thread, Handle bean) {
  return newMemoryUsage(thread, the<Management>().pools.peakUsage(poolOfBean(bean.get())));
}

void resetPeakOfPool(Thread& /*thread*/, Handle bean) {
  the<Management>().pools.resetPeakUsage(poolOfBean(bean.get()));
}

Throws<Ref> collectedUsageOfPool(Thread& thread, Handle bean) {
  const Pool pool = poolOfBean(bean.get());
  const size_t row = std::to_underlying(pool);
  if (!isOfHeap(pool)) return nullptr;
  const MemoryUsage now = poolUsages()[row];
  MemoryUsage usage{.initialBytes = now.initialBytes, .maxBytes = now.maxBytes};
  int64_t latestNanos = 0;
  for (const Collection kind : {Collection::Young, Collection::Full, Collection::Old}) {
    const std::optional<CollectionRecord> record = the<Management>().pools.lastCollection(kind);
    if (!record || !isCollectedBy(pool, kind) || record->endNanos < latestNanos) continue;
    latestNanos = record->endNanos;
    usage = record->after[row];
  }
  return newMemoryUsage(thread, usage);
}

CollectorFigures figuresOfCollector(Ref bean) {
  return the<Heap>().figures().collections[std::to_underlying(collectionOfBean(bean))];
}

int64_t collectionCount(Thread& /*thread*/, Handle bean) { return figuresOfCollector(bean.get()).count; }

int64_t collectionMillis(Thread& /*thread*/, Handle bean) {
  return figuresOfCollector(bean.get()).pauseNanos / os::kNanosPerMillisecond;
}

Throws<Ref> lastCollectionInfo(Thread& thread, Handle builder, Handle bean) {
  const std::optional<CollectionRecord> record =
      the<Management>().pools.lastCollection(collectionOfBean(bean.get()));
  if (!record) return nullptr;
  return newCollectionInfo(thread, builder, *record);
}

constexpr std::array kNatives = {
    native<newPoolBeans>(kMemory, "getMemoryPools0"),
    native<newManagerBeans>(kMemory, "getMemoryManagers0"),
    native<totalUsage>(kMemory, "getMemoryUsage0"),
    native<poolsOfManager>(kManager, "getMemoryPools0"),
    native<managersOfPool>(kPool, "getMemoryManagers0"),
    native<currentUsageOfPool>(kPool, "getUsage0"),
    native<peakUsageOfPool>(kPool, "getPeakUsage0"),
    native<resetPeakOfPool>(kPool, "resetPeakUsage0"),
    native<collectedUsageOfPool>(kPool, "getCollectionUsage0"),
    native<collectionCount>(kCollector, "getCollectionCount"),
    native<collectionMillis>(kCollector, "getCollectionTime"),
    native<lastCollectionInfo>(kInfoBuilder, "getLastGcInfo0"),
    // A GcInfo has no attributes beyond the standard ones.
    native<constant<0>>(kInfoBuilder, "getNumGcExtAttributes"),
    native<doNothing>(kInfoBuilder, "fillGcAttributeInfo"),
};
const NativeTable table(kNatives);

}  // namespace

Pool poolOfBean(Ref bean) {
  const auto* found = std::ranges::find(kPools, toModifiedUtf8(getField(bean, poolNameField)), poolName);
  JKILN_CHECK(found != kPools.end());
  return *found;
}

Collection collectionOfBean(Ref bean) { return *managerOfBean(bean).collection; }

Throws<Ref> collectorBean(Thread& thread, Collection kind) {
  return TRY(call(thread, allManagerBeans)).asRef()->element(std::to_underlying(kind));
}

bool isCollectedBy(Pool pool, Collection kind) {
  return (kManagers[std::to_underlying(kind)].pools & bitOf(pool)) != 0;
}

Throws<Ref> newMemoryUsage(Thread& thread, const MemoryUsage& usage) {
  return construct(thread, initUsage, usage.initialBytes, usage.usedBytes, usage.committedBytes,
                   usage.maxBytes);
}

Throws<Ref> newCollectionInfo(Thread& thread, Handle builder, const CollectionRecord& record) {
  const auto newUsage = [&](const MemoryUsage& usage) { return newMemoryUsage(thread, usage); };
  const auto uptimeMillis = [](int64_t nanos) {
    return (nanos - vmStartTime().monotonicNanos) / os::kNanosPerMillisecond;
  };
  const Local before(thread, TRY(newArrayOf(thread, usageClass, record.before, newUsage)));
  const Local after(thread, TRY(newArrayOf(thread, usageClass, record.after, newUsage)));
  const Local attributes(thread, TRY(newReferenceArray(thread, kObjectClass, 0)));
  return construct(thread, initCollectionInfo, builder, record.number, uptimeMillis(record.startNanos),
                   uptimeMillis(record.endNanos), before, after, attributes);
}

}  // namespace jkiln
