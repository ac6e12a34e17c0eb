#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "jit/policy/cost_model.h"
#include "runtime/base/level.h"

// Who is compiled, when, and by which compiler. A policy sees only what it is handed and keeps no state, so
// it can be swapped, tested, and replayed from an event log.
namespace jkiln::jit {

// What the interpreter and profiling code have counted. The counts only grow, until they wrap.
struct Counters {
  uint32_t calls = 0;
  uint32_t loops = 0;  // Backward branches taken.
};

class MethodIdentity {
 public:
  // As in the event log: package.Class::name(descriptor).
  virtual std::string name() const = 0;

 protected:
  ~MethodIdentity() = default;
};

// The state of the compilers and of the machine.
struct Resources {
  bool hasQuick = true;
  bool hasLlvm = true;
  bool usesProfiles = true;
  unsigned processors = 1;
  unsigned llvmThreads = 1;

  size_t quickQueueLength = 0;
  size_t llvmQueueLength = 0;
  double busyProcessors = 0;  // Those that the program's own threads have used of late.
  CostModel costs;
};

// All that is known of a candidate: a method, or one of its loops that an activation may enter from the side.
// Counts and times start again when the candidate loses its code.
struct Situation {
  const MethodIdentity& method;
  const Resources& resources;
  bool isLoop = false;
  Level level = Level::Interpreter;  // Of its present code.
  bool canUseQuick = true;           // The tier is on, and has not refused it.
  bool canUseLlvm = true;
  bool canSurvey = true;
  uint32_t bytecodeBytes = 0;
  uint32_t codeBytes = 0;  // Of its present code, or of that before a survey.
  uint32_t setbacks = 0;   // How often a guess in its code failed, or a compilation came to nothing.

  uint32_t earlierRuns = 0;  // Those that its stored code has served.

  Counters counters;             // Of the whole method. They stand still above Level::Profiling.
  uint32_t activationLoops = 0;  // Of a loop: the backward branches that one activation seems to have taken.
  double countsPerMilli = 0;     // While it has waited in a queue.

  double sampledMillis = 0;    // The processor time that samples found in it.
  double inheritedMillis = 0;  // The part of that from earlier runs.
  double share = 0;            // Its part of the recent samples.
  double workMillis = 0;       // What all its runs would have taken the interpreter, from counts and samples.

  MethodSize size() const { return {bytecodeBytes, keepsCounts(level) ? 0 : codeBytes}; }
  double compileMillis(Level target) const { return resources.costs.compileMillis(target, size()); }
};

struct Decision {
  // What the candidate has earned. It is compiled if that is above what it has.
  Level level = Level::Interpreter;
  // A literal that names what was measured. The candidate moves up when `value` reaches `limit`.
  std::string_view reason;
  double value = 0;
  double limit = 0;
  // So many more calls, or backward branches. Every sample asks again too.
  Counters askAgainAfter = {.calls = 256, .loops = 2039};
};

class Policy {
 public:
  virtual ~Policy() = default;

  virtual Decision decide(const Situation& candidate) const = 0;

  // Below both of these counts the policy is not asked.
  virtual Counters leastCounts() const { return {.calls = 1, .loops = 1}; }

  // The order of a queue, highest first. By default, the time that `target` would have saved over its cost.
  virtual double priority(const Situation& candidate, Level target) const {
    return savedMillis(candidate.workMillis, candidate.level, target) / candidate.compileMillis(target);
  }

  // A request is dropped when its method has not been seen to run for so long.
  virtual double coldMillis() const { return 1000; }
};

}  // namespace jkiln::jit
