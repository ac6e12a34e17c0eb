#include "jit/policy/method_history.h"

namespace jkiln::jit {

void MethodHistory::inherit(Counters counts, const std::vector<Credit>& credits, uint32_t runs) {
  if (std::exchange(hasInherited_, true)) return;
  earlierRuns_ = runs;
  whole_.baseCounts.calls -= counts.calls;
  whole_.baseCounts.loops -= counts.loops;
  for (const Credit& credit : credits) {
    Candidate& candidate = candidateAt(credit.osrBci);
    candidate.sampledMillis += credit.sampledMillis;
    candidate.inheritedMillis = credit.sampledMillis;
    candidate.uncountedWorkMillis += credit.workMillis;
  }
}

std::vector<Credit> MethodHistory::credits() const {
  std::vector<Credit> all;
  const auto add = [&](uint32_t osrBci, const Candidate& candidate) {
    if (candidate.sampledMillis == 0 || codeAt(osrBci).level == Level::Llvm) return;
    all.push_back({osrBci, candidate.sampledMillis, candidate.uncountedWorkMillis});
  };
  add(kWholeMethod, whole_);
  for (const auto& [osrBci, loop] : loops_) {
    add(osrBci, loop);
  }
  return all;
}

}  // namespace jkiln::jit
