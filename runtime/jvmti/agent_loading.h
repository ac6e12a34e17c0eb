#pragma once

#include <string>

#include "runtime/jvmti/agents.h"

// The life of agents: loading them, the phases of the VM, and its end.

namespace jkiln::jvmti {

// GetEnv, for a version of JVMTI.
inline bool isJvmtiVersion(jint version) {
  return (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI;
}
jint newEnvironment(void** result, jint version);

// Those of the options, before any thread exists. Returns a message if one fails, else "".
[[nodiscard]] std::string loadAgents();
// The VM has come to that phase. Not for Dead.
void enterPhase(Thread& thread, Phase phase);
// Tells the agents that the VM ends, and unloads them.
void endAgents(Thread& thread);

}  // namespace jkiln::jvmti
