#pragma once

#include <string>

#include "runtime/base/options.h"
#include "runtime/base/throws.h"
#include "runtime/threads/thread.h"

namespace jkiln {

// The properties of the management agent, such as its address, in the form of Properties.store.
Throws<std::string> describeAgentProperties(Thread& thread);
// Starts the JDK's agent for remote JMX if a com.sun.management property asks for it.
Throws<> startManagementAgentIfWanted(Thread& thread);

// Returns the line by which tools learn how it went.
Throws<std::string> loadAgentForTool(Thread& thread, const AgentOption& agent);

}  // namespace jkiln
