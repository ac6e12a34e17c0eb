#include "runtime/execution/final_counts.h"

#include <ctime>
#include <vector>

#include "runtime/loading/class_space.h"
#include "runtime/support/event_log.h"

namespace jkiln {
namespace {

void logCountsOf(const Class& klass) {
  std::vector<Event> rows;
  for (const Method& method : klass.methods) {
    const MethodProfile& profile = method.profile;
    if (profile.cells == nullptr) continue;
    rows.emplace_back(EventKind::Counted)
        .add("name", std::string(method.name()).append(method.descriptor()))
        .add("bytecodeBytes", method.code->size())
        .add("calls", profile.calls)
        .add("loops", profile.loops);
  }
  if (!rows.empty()) Event(EventKind::Counted).add("class", klass.javaName()).add("methods", rows).emit();
}

}  // namespace

void logFinalCounts(const StoppedWorld& /*world*/) {
  if (!Event::enabled(EventKind::Counted)) return;
  for (const ClassSpace* space = ClassSpace::first(); space != nullptr; space = space->next()) {
    for (const Class* klass = space->firstClass(); klass != nullptr; klass = klass->nextInSpace) {
      logCountsOf(*klass);
    }
  }
  Event(EventKind::Ended).add("cpuMs", 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC).emit();
}

}  // namespace jkiln
