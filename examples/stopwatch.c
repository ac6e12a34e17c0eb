// A policy for docs/policies.md: quick code by counts, and LLVM once samples have found a method running for so long.
#include <jkiln_policy.h>

static struct JkilnDecision decide(const struct JkilnCandidate* candidate, const double* parameters) {
  const double leastCounts = parameters[0];
  const double leastMillis = parameters[1];
  if (candidate->level < JkilnQuick) {
    const double counts = candidate->calls + candidate->loops / 20.0;
    return (struct JkilnDecision){counts >= leastCounts ? JkilnQuick : JkilnProfiling, "its count", counts, leastCounts};
  }
  const double millis = candidate->sampledMillis;
  return (struct JkilnDecision){millis >= leastMillis ? JkilnLlvm : JkilnQuick, "its time", millis, leastMillis};
}

const struct JkilnPolicy jkilnPolicy = {
    .version = JkilnPolicyVersion, .decide = decide, .parameters = {{"counts", 1000}, {"millis", 20}}};
