// What a policy outside jkiln needs: see docs/policies.md. It is C, and its numbers never change. A later
// version only adds fields at the ends of the structures.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { JkilnPolicyVersion = 1, JkilnMostParameters = 16, JkilnLevelCount = 5 };

enum JkilnLevel { JkilnInterpreter, JkilnProfiling, JkilnQuick, JkilnSurveying, JkilnLlvm };

// A method, or one of its loops. Counts and times start again when it loses its code.
struct JkilnCandidate {
  const char* method;  // As in the event log. Null unless the policy `readsNames`.
  bool isLoop;
  enum JkilnLevel level;  // Of its present code.
  uint32_t bytecodeBytes;
  uint32_t codeBytes;
  uint32_t setbacks;     // How often a guess in its code failed, or a compilation came to nothing.
  uint32_t earlierRuns;  // Those that its stored code has served.

  // Of the whole method. They stand still above JkilnProfiling.
  uint32_t calls;
  uint32_t loops;

  double sampledMillis;  // The processor time that samples found in it.
  double share;          // Its part of the recent samples.
  double workMillis;     // What all its runs would have taken the interpreter.

  // By level: the predicted time to compile it, and how many times faster than the interpreter that code
  // runs.
  double compileMillis[JkilnLevelCount];
  double speed[JkilnLevelCount];

  uint32_t quickQueueLength;
  uint32_t llvmQueueLength;
  uint32_t processors;
  double busyProcessors;
};

struct JkilnDecision {
  enum JkilnLevel level;  // What it has earned. It is compiled if that is above what it has.
  // For the event log: a literal that names what was measured, its value, and what it had to reach.
  const char* reason;
  double value;
  double limit;
};

struct JkilnParameter {
  const char* name;
  double byDefault;
};

struct JkilnPolicy {
  uint32_t version;  // JkilnPolicyVersion.
  // It is given the values in the order of `parameters`, and must not call the VM. Calls come one at a time,
  // but on any thread, and a program waits for each.
  struct JkilnDecision (*decide)(const struct JkilnCandidate* candidate, const double* parameters);
  struct JkilnParameter parameters[JkilnMostParameters];
  bool readsNames;
};

// The library defines it.
__attribute__((visibility("default"))) extern const struct JkilnPolicy jkilnPolicy;

#ifdef __cplusplus
}
#endif
