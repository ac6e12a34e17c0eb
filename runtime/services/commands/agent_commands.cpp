#include "runtime/services/commands/agent_commands.h"

#include <algorithm>

#include "runtime/base/settings.h"
#include "runtime/base/text.h"
#include "runtime/code/hooks.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/string_object.h"
#include "runtime/services/commands/command.h"
#include "runtime/services/management/management.h"

namespace jkiln {

namespace {

using Form = CommandParameter::Form;
using Type = CommandParameter::Type;

constexpr std::string_view kModule = "jdk.management.agent";
constexpr std::string_view kAgent = "jdk/internal/agent/Agent";

constinit const KnownMethod storeAgentProperties("jdk/internal/vm/VMSupport",
                                                 "serializeAgentPropertiesToByteArray", "()[B");
constinit const KnownMethod startAgent(kAgent, "startAgent", "()V");
constinit const KnownMethod startLocalAgent(kAgent, "startLocalManagementAgent", "()V");
constinit const KnownMethod startRemoteAgent(kAgent, "startRemoteManagementAgent", "(Ljava/lang/String;)V");
constinit const KnownMethod stopRemoteAgent(kAgent, "stopRemoteManagementAgent", "()V");
constinit const KnownMethod agentStatus(kAgent, "getManagementAgentStatus", "()Ljava/lang/String;");

template <const KnownMethod& kMethod>
Throws<std::string> callAgent(Thread& thread) {
  TRY(loadModule(thread, kModule));
  TRY(call(thread, kMethod));
  return "";
}

// The library takes the settings as properties, with commas between them.
Throws<std::string> serveRemoteJmx(Thread& thread, const CommandArguments& arguments) {
  std::string properties;
  for (const std::string& word : splitQuoted(arguments.line, ' ').value_or(std::vector<std::string>())) {
    if (!word.empty())
      properties += fmt::format("{}com.sun.management.{}", properties.empty() ? "" : ",", word);
  }
  TRY(loadModule(thread, kModule));
  const Local text(thread, TRY(newString(thread, properties)));
  TRY(call(thread, startRemoteAgent, text));
  return "";
}

Throws<std::string> printJmxStatus(Thread& thread) {
  TRY(loadModule(thread, kModule));
  return toStandardUtf8(TRY(call(thread, agentStatus)).asRef()) + "\n";
}

Throws<std::string> askAgentsToDump(Thread& thread) {
  if (Hooks* hooks = hooksFor(Hook::Process)) hooks->dumpRequested(thread);
  return "";
}

// An agent's options may begin with anything, so they are not taken for the command's.
Throws<std::string> loadAgent(Thread& thread, const CommandArguments& arguments) {
  std::vector<std::string> words = splitQuoted(arguments.line, ' ').value_or(std::vector<std::string>());
  std::erase(words, "");
  if (words.empty()) return throwBadCommand(thread, "JVMTI.agent_load needs the path of an agent");
  const std::optional<std::string> options = words.size() > 1 ? std::optional(words[1]) : std::nullopt;
  if (!words[0].ends_with(".jar"))
    return loadAgentForTool(thread, {AgentOption::Form::Path, words[0], options});
  return loadAgentForTool(
      thread, {AgentOption::Form::Name, "instrument", options ? words[0] + "=" + *options : words[0]});
}

constexpr auto kLoadParameters = std::to_array<CommandParameter>({
    {"library path", "The agent's library or jar", Type::Text, Form::Required},
    {"agent option", "Its options", Type::Text, Form::Placed},
});
constexpr auto kJmxParameters = std::to_array<CommandParameter>({
    {"jmxremote.port", "The port. Any other property may be given too, less its com.sun.management.",
     Type::Number},
    {"jmxremote.host", "The address to listen on", Type::Text},
});

constexpr auto kCommands = std::to_array<Command>({
    {"JVMTI.agent_load", "Load an agent", loadAgent, kLoadParameters, /*parsesLine=*/true},
    {"JVMTI.data_dump", "Ask the agents to dump their data", plain<askAgentsToDump>},
    {"ManagementAgent.start", "Serve JMX on a port", serveRemoteJmx, kJmxParameters, /*parsesLine=*/true},
    {"ManagementAgent.start_local", "Serve JMX to local tools such as jconsole",
     plain<callAgent<startLocalAgent>>},
    {"ManagementAgent.status", "Print how JMX is served", plain<printJmxStatus>},
    {"ManagementAgent.stop", "Stop serving JMX on a port", plain<callAgent<stopRemoteAgent>>},
});
const CommandTable table(kCommands);

}  // namespace

Throws<std::string> describeAgentProperties(Thread& thread) {
  return textOfBytes(TRY(call(thread, storeAgentProperties)).asRef());
}

Throws<> startManagementAgentIfWanted(Thread& thread) {
  const auto isOfAgent = [](const Property& each) { return each.name.starts_with("com.sun.management"); };
  if (std::ranges::any_of(vmOptions().properties, isOfAgent)) TRY(callAgent<startAgent>(thread));
  return {};
}

Throws<std::string> loadAgentForTool(Thread& thread, const AgentOption& agent) {
  return fmt::format("return code: {}\n", TRY(the<Management>().loadAgent(thread, agent)));
}

}  // namespace jkiln
