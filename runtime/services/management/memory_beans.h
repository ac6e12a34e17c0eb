#pragma once

#include "runtime/base/throws.h"
#include "runtime/services/management/pools.h"
#include "runtime/threads/thread.h"

// The beans that stand for memory pools and collectors, and the objects that carry their figures.
namespace jkiln {

Pool poolOfBean(Ref bean);
Collection collectionOfBean(Ref bean);
Throws<Ref> collectorBean(Thread& thread, Collection kind);

bool isCollectedBy(Pool pool, Collection kind);

// A java.lang.management.MemoryUsage.
Throws<Ref> newMemoryUsage(Thread& thread, const MemoryUsage& usage);
// A com.sun.management.GcInfo, given the GcInfoBuilder of its collector.
Throws<Ref> newCollectionInfo(Thread& thread, Handle builder, const CollectionRecord& record);

}  // namespace jkiln
