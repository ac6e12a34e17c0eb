#include "runtime/core/concurrency/monitor_table.h"

#include <memory>

namespace jkiln {

MonitorTable::MonitorTable(Collector& collector) {
  collector.roots().add(RootKind::Strong, *this);
  collector.addObserver(*this);
}

uint32_t MonitorTable::add() {
  static_assert(alignof(Monitor) <= SlotPool::kSlotAlignment);
  thread_local SlotPool::Cursor cursor = 0;
  const uint32_t index = pool_.take(cursor);
  std::construct_at(&at(index));
  return index;
}

void MonitorTable::deflateIdle(const StoppedWorld& /*world*/, Workers& workers) {
  workers.forEach(pool_.partCount(), [&](size_t part) {
    pool_.forEachTaken(part, [&](uint32_t index) {
      if (at(index).tryDeflate()) pool_.release(index);
    });
  });
}

void MonitorTable::visitPart(const RootScan& /*scan*/, size_t part, RootVisitor& visitor) {
  pool_.forEachTaken(part, [&](uint32_t index) { visitor.visit(at(index).object_); });
}

}  // namespace jkiln
