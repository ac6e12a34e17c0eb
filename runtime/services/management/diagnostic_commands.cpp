#include "runtime/services/management/diagnostic_commands.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/base/text.h"
#include "runtime/code/hooks.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/library_calls.h"
#include "runtime/core/objects/objects.h"
#include "runtime/core/objects/strings.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/heap_walk.h"
#include "runtime/heap/object_walk.h"
#include "runtime/library/string_object.h"
#include "runtime/services/management/flags.h"
#include "runtime/services/management/management.h"
#include "runtime/services/management/memory_beans.h"
#include "runtime/services/management/thread_dump.h"
#include "runtime/services/natives/natives.h"
#include "runtime/threads/stopping.h"

namespace jkiln {
namespace {

constexpr std::string_view kBean = "com/sun/management/internal/DiagnosticCommandImpl";
constexpr std::string_view kInfo = "com/sun/management/internal/DiagnosticCommandInfo";
constexpr std::string_view kSupport = "jdk/internal/vm/VMSupport";
constexpr std::string_view kAgent = "jdk/internal/agent/Agent";

constinit const KnownClass infoClass(kInfo);
constinit const KnownMethod storeProperties(kSupport, "serializePropertiesToByteArray", "()[B");
constinit const KnownMethod storeAgentProperties(kSupport, "serializeAgentPropertiesToByteArray", "()[B");
constinit const KnownMethod runFinalizers("java/lang/System", "runFinalization", "()V");
constinit const KnownMethod loadModule("jdk/internal/module/Modules", "loadModule",
                                       "(Ljava/lang/String;)Ljava/lang/Module;");
constinit const KnownMethod startAgent(kAgent, "startAgent", "()V");
constinit const KnownMethod startLocalAgent(kAgent, "startLocalManagementAgent", "()V");

Throws<std::string> textFrom(Thread& thread, const KnownMethod& makeBytes) {
  const std::span bytes = TRY(call(thread, makeBytes)).asRef()->elements<char>();
  return std::string(bytes.begin(), bytes.end());
}

Throws<> callAgent(Thread& thread, const KnownMethod& method) {
  const Local module(thread, TRY(newString(thread, "jdk.management.agent")));
  TRY(call(thread, loadModule, module));
  TRY(call(thread, method));
  return {};
}

std::string_view property(std::string_view name) { return vmOptions().property(name).value_or(""); }

Throws<std::string> printThreads(Thread& thread) { return describeAllThreads(thread); }

Throws<std::string> collect(Thread& thread) {
  the<Heap>().collectExplicitly(thread, "diagnostic command");
  return "";
}

Throws<std::string> finalize(Thread& thread) {
  TRY(call(thread, runFinalizers));
  return "";
}

Throws<std::string> printPools(Thread& /*thread*/) {
  const PoolUsages usages = poolUsages();
  std::string text;
  for (size_t pool = 0; pool < kPoolCount; ++pool) {
    const size_t maxBytes = usages[pool].maxBytes;
    text += fmt::format(" {:<10} used {}K, committed {}K{}\n", poolName(static_cast<Pool>(pool)),
                        usages[pool].usedBytes / kKiB, usages[pool].committedBytes / kKiB,
                        maxBytes == MemoryUsage::kUnlimited ? "" : fmt::format(", max {}K", maxBytes / kKiB));
  }
  return text;
}

struct Population {
  std::string className;
  size_t count = 0;
  size_t bytes = 0;
};

std::vector<Population> countObjects(Thread& thread) {
  std::vector<Population> populations;
  std::unordered_map<const Class*, size_t> rows;
  forEachHeapObject(StoppedWorld(thread), [&](Ref object) {
    const auto [row, isNew] = rows.try_emplace(object->klass(), populations.size());
    if (isNew) populations.push_back({.className = object->klass()->javaName()});
    ++populations[row->second].count;
    populations[row->second].bytes += sizeOf(object.get(), object->klass());
  });
  return populations;
}

Throws<std::string> printHistogram(Thread& thread) {
  TRY(collect(thread));
  std::vector<Population> populations = countObjects(thread);
  std::ranges::sort(populations, std::greater(), &Population::bytes);
  std::string text = " num     #instances         #bytes  class name\n" + std::string(46, '-') + "\n";
  Population total;
  size_t rank = 0;
  for (const Population& each : populations) {
    text += fmt::format("{:4}: {:13} {:14}  {}\n", ++rank, each.count, each.bytes, each.className);
    total.count += each.count;
    total.bytes += each.bytes;
  }
  return text + fmt::format("Total {:13} {:14}\n", total.count, total.bytes);
}

Throws<std::string> printVersion(Thread& /*thread*/) {
  return fmt::format("{} version {}\n", property("java.vm.name"), property("java.vm.version"));
}

Throws<std::string> printUptime(Thread& /*thread*/) {
  return fmt::format("{:.3f} s\n",
                     static_cast<double>(os::monotonicNanos() - vmStartTime().monotonicNanos) / 1e9);
}

Throws<std::string> printProperties(Thread& thread) { return textFrom(thread, storeProperties); }

Throws<std::string> printFlags(Thread& /*thread*/) { return describeFlags(); }

Throws<std::string> printCommandLine(Thread& /*thread*/) {
  std::string arguments;
  for (const std::string& argument : vmOptions().arguments) {
    arguments += " " + argument;
  }
  return fmt::format("VM Arguments:\njvm_args:{}\njava_command: {}\njava_class_path (initial): {}\n",
                     arguments, property("sun.java.command"), property("java.class.path"));
}

Throws<std::string> serveLocalJmx(Thread& thread) {
  TRY(callAgent(thread, startLocalAgent));
  return "";
}

Throws<std::string> askAgentsToDump(Thread& thread) {
  if (Hooks* hooks = hooksFor(Hook::Process)) hooks->dumpRequested(thread);
  return "";
}

using Words = std::span<const std::string>;

// The library or jar, and perhaps its options, which may be in quotes.
Throws<std::string> loadAgent(Thread& thread, Words words) {
  if (words.empty())
    return throwNew(thread, "java/lang/IllegalArgumentException",
                    "JVMTI.agent_load needs the path of an agent");
  std::optional<std::string> options;
  if (words.size() > 1)
    options = words[1].starts_with('"') && words[1].ends_with('"') ? words[1].substr(1, words[1].size() - 2)
                                                                   : words[1];
  if (!words[0].ends_with(".jar"))
    return loadAgentForTool(thread, {AgentOption::Form::Path, words[0], options});
  return loadAgentForTool(
      thread, {AgentOption::Form::Name, "instrument", options ? words[0] + "=" + *options : words[0]});
}

Throws<std::string> printHelp(Thread& thread);

struct Command {
  std::string_view name;
  std::string_view description;
  Throws<std::string> (*run)(Thread& thread, Words arguments);
};

template <Throws<std::string> kRun(Thread&)>
Throws<std::string> plain(Thread& thread, Words /*arguments*/) {
  return kRun(thread);
}

constexpr std::array<Command, 14> kCommands = {{
    {"GC.class_histogram", "Collect, and count the objects of each class", plain<printHistogram>},
    {"GC.heap_info", "Print the use of each memory pool", plain<printPools>},
    {"GC.run", "Collect the whole heap", plain<collect>},
    {"GC.run_finalization", "Run the finalizers that are pending", plain<finalize>},
    {"JVMTI.agent_load", "Load an agent: its library or jar, and its options", loadAgent},
    {"JVMTI.data_dump", "Ask the agents to dump their data", plain<askAgentsToDump>},
    {"ManagementAgent.start_local", "Serve JMX to local tools such as jconsole", plain<serveLocalJmx>},
    {"Thread.print", "Print all threads with their stacks and locks", plain<printThreads>},
    {"VM.command_line", "Print the command line", plain<printCommandLine>},
    {"VM.flags", "Print the VM's settings", plain<printFlags>},
    {"VM.system_properties", "Print the system properties", plain<printProperties>},
    {"VM.uptime", "Print the time since the start", plain<printUptime>},
    {"VM.version", "Print the VM's version", plain<printVersion>},
    {"help", "List the commands", plain<printHelp>},
}};

Throws<std::string> printHelp(Thread& /*thread*/) {
  std::string text = "The following commands are available:\n";
  for (const Command& command : kCommands) {
    text += fmt::format("{:<30}{}\n", command.name, command.description);
  }
  return text;
}

Throws<Ref> commandNames(Thread& thread) {
  return newArrayOf(thread, kStringClass, kCommands,
                    [&](const Command& each) { return newString(thread, each.name); });
}

// The bean always asks about all of commandNames.
Throws<Ref> commandInfos(Thread& thread) {
  const Local impact(thread, TRY(newString(thread, "Depends on the size of the program")));
  return newArrayOf(thread, infoClass, kCommands, [&](const Command& command) -> Throws<Ref> {
    const Local name(thread, TRY(newString(thread, command.name)));
    const Local description(thread, TRY(newString(thread, command.description)));
    return newDiagnosticCommandInfo(thread, name, description, impact);
  });
}

Throws<Ref> execute(Thread& thread, Handle /*bean*/, Handle line) {
  return newString(thread, TRY(runDiagnosticCommand(thread, toModifiedUtf8(line.get()))));
}

constexpr std::array kNatives = {
    native<commandNames>(kBean, "getDiagnosticCommands"),
    native<commandInfos>(kBean, "getDiagnosticCommandInfo"),
    native<execute>(kBean, "executeDiagnosticCommand"),
    native<doNothing>(kBean, "setNotificationEnabled"),  // The commands never change.
};
const NativeTable table(kNatives);

}  // namespace

Throws<std::string> runDiagnosticCommand(Thread& thread, std::string_view line) {
  const std::vector<std::string> words = split(line, ' ');
  const std::string name = words.empty() ? "help" : words.front();
  const auto* command = std::ranges::find(kCommands, name, &Command::name);
  if (command != kCommands.end())
    return command->run(thread, std::span(words).subspan(words.empty() ? 0 : 1));
  return throwFormatted(thread, "java/lang/IllegalArgumentException",
                        "jkiln does not implement the diagnostic command {}", name);
}

Throws<std::string> describeAgentProperties(Thread& thread) { return textFrom(thread, storeAgentProperties); }

Throws<> startManagementAgentIfWanted(Thread& thread) {
  const auto isOfAgent = [](const Property& each) { return each.name.starts_with("com.sun.management"); };
  if (std::ranges::none_of(vmOptions().properties, isOfAgent)) return {};
  return callAgent(thread, startAgent);
}

Throws<std::string> loadAgentForTool(Thread& thread, const AgentOption& agent) {
  return fmt::format("return code: {}\n", TRY(the<Management>().loadAgent(thread, agent)));
}

}  // namespace jkiln
