#pragma once

#include <map>
#include <vector>

#include "jit/builder/builder.h"
#include "jit/builder/method_plan.h"
#include "jit/ir/inlining.h"

namespace jkiln::jit {

// What an Invoke calls. It is bound if its link is direct.
struct PostponedCall {
  CallFacts link;
  bool hasTypeProfile;
  uint32_t caller;  // The inlined call that holds it: see Build::record.
};

// What all who write into one graph share.
class Build {
 public:
  Build(Facts& source, Graph& result, const BuildRequest& request);

  const MethodPlan& planOf(MethodId method);

  // Notes a decision on a call within `caller`, which is an earlier result or InlineRecord::kRoot.
  uint32_t record(uint32_t caller, InlineRecord decision);
  // Puts them into the graph, each followed by those within it.
  void publishRecords();

  Facts& facts;
  Graph& graph;
  const Level level;
  const int32_t surveyedCalls;
  const bool usesProfile;
  // Whether paths that the profile has not seen may be left out.
  const bool mayGuess;
  // And those that only a survey has not.
  const bool mayGuessByContext;
  // Whether calls may be left to the Inliner.
  bool postponesCalls;
  // The nodes that count against the budget for inlining, less those of the emitter that is at work.
  int64_t spentBudget = 0;
  std::vector<PostponedCall> postponed;
  uint32_t unboundCallCount = 0;  // Of those.

 private:
  struct Decision {
    uint32_t caller;
    InlineRecord record;
  };

  std::map<MethodId, MethodPlan> plans_;
  std::vector<Decision> decisions_;
};

}  // namespace jkiln::jit
