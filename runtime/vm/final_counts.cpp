#include "runtime/vm/final_counts.h"

#include <ctime>
#include <vector>

#include "runtime/base/event_log.h"
#include "runtime/code/method_events.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/model/method_body.h"
#include "runtime/threads/stopping.h"

namespace jkiln {
namespace {

void logCountsOf(const Class& klass) {
  std::vector<Event> rows;
  for (const Method& method : klass.methods) {
    const MethodProfile& profile = method.profile;
    const MethodBody* body = method.body.load();
    if (body == nullptr || method.kind != MethodKind::Bytecode || !body->reached(0)) continue;
    rows.emplace_back(EventKind::Counted)
        .add("name", std::string(method.name()).append(method.descriptor()))
        .add("bytecodeBytes", body->code.size())
        .add("calls", profile.calls)
        .add("loops", profile.loops);
  }
  if (!rows.empty()) classEvent(EventKind::Counted, klass).add("methods", rows).emit();
}

void logLockCounts() {
  std::vector<Event> rows;
  for (size_t index = 0; index < kLockRankCount; ++index) {
    const auto rank = static_cast<LockRank>(index);
    if (infoOf(rank).isGlobal)
      rows.emplace_back(EventKind::Locked)
          .add("name", infoOf(rank).name)
          .add("acquisitions", Mutex::acquisitionsOf(rank));
  }
  Event(EventKind::Locked).add("locks", rows).emit();
}

}  // namespace

void logFinalCounts(const StoppedWorld& /*world*/) {
  if (!Event::enabled(EventKind::Counted)) return;
  the<LoadedClasses>().forEachClass(logCountsOf);
  logLockCounts();
  Event(EventKind::Ended).add("cpuMs", 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC).emit();
}

}  // namespace jkiln
