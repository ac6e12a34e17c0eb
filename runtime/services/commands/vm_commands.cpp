// The diagnostic commands that tell of the VM's settings and state, and change them.
#include <sys/utsname.h>
#include <unistd.h>

#include <fmt/format.h>

#include "runtime/base/machine.h"
#include "runtime/base/settings.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/objects/strings.h"
#include "runtime/heap/heap.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/commands/command.h"
#include "runtime/services/counters/counters.h"
#include "runtime/services/logging/logs.h"
#include "runtime/services/management/management.h"

namespace jkiln {

namespace {

using Form = CommandParameter::Form;
using Type = CommandParameter::Type;

constinit const KnownMethod storeProperties("jdk/internal/vm/VMSupport", "serializePropertiesToByteArray",
                                            "()[B");
constinit const KnownMethod getProperty("java/lang/System", "getProperty",
                                        "(Ljava/lang/String;)Ljava/lang/String;");

std::string_view property(std::string_view name) { return vmOptions().property(name).value_or(""); }

Throws<std::string> printVersion(Thread& thread) {
  const Local name(thread, TRY(newString(thread, "java.version")));
  const Ref version = TRY(call(thread, getProperty, name)).asRef();
  return fmt::format("{} version {}\nJDK {}\n", property("java.vm.name"), property("java.vm.version"),
                     version ? toModifiedUtf8(version) : "");
}

std::string describeUptime() {
  return fmt::format("{:.3f} s\n", os::secondsOf(os::monotonicNanos() - vmStartTime().monotonicNanos));
}

Throws<std::string> printUptime(Thread& /*thread*/, const CommandArguments& arguments) {
  return (arguments.flag("-date") ? os::formatLocalTime("%FT%T%z: ") : "") + describeUptime();
}

Throws<std::string> printProperties(Thread& thread) {
  return textOfBytes(TRY(call(thread, storeProperties)).asRef());
}

Throws<std::string> printFlags(Thread& /*thread*/, const CommandArguments& arguments) {
  return arguments.flag("-all") ? describeFlags() : describeGivenFlags();
}

Throws<std::string> setFlag(Thread& /*thread*/, const CommandArguments& arguments) {
  const auto outcome = the<Management>().flags.set(
      *arguments.text("flag name"), arguments.text("string value").value_or(""), Flag::Origin::Management);
  return outcome ? "" : outcome.error() + "\n";
}

std::string describeCommandLine() {
  return fmt::format("VM Arguments:\njvm_args: {}\njava_command: {}\njava_class_path (initial): {}\n",
                     fmt::join(vmOptions().arguments, " "), property("sun.java.command"),
                     property("java.class.path"));
}

Throws<std::string> printCommandLine(Thread& /*thread*/) { return describeCommandLine(); }

std::string describeMappings() {
  return "Dynamic libraries:\n" + os::readFile("/proc/self/maps").value_or("");
}

Throws<std::string> printMappings(Thread& /*thread*/) { return describeMappings(); }

std::string describeCollections() {
  const HeapFigures heap = the<Heap>().figures();
  std::string text;
  for (const Collection kind : {Collection::Young, Collection::Old, Collection::Full}) {
    const CollectorFigures figures = heap.collections[std::to_underlying(kind)];
    text += fmt::format(" {}: {} pauses, {:.1f} ms\n", collectorName(kind), figures.count,
                        os::millisOf(figures.pauseNanos));
  }
  return text;
}

std::string describeSystem() {
  utsname system{};
  uname(&system);
  const Machine host = Machine::host();
  const Machine container = host.withinContainer();
  const ResidentSet resident = residentSet();
  return fmt::format(
      "OS: {} {} {}\nCPU: total {} (active {})\nMemory: physical {}k, available to the process {}k\n"
      "Resident Set Size: {}K (peak: {}K)\n",
      system.sysname, system.release, system.machine, host.processorCount,
      currentProcessorCount(vmOptions().threads), host.memoryBytes / kKiB, container.memoryBytes / kKiB,
      resident.bytes / kKiB, resident.peakBytes / kKiB);
}

Throws<std::string> printInfo(Thread& thread) {
  const auto heading = [](std::string_view letters) {
    return fmt::format("\n---------------  {}  ---------------\n\n", letters);
  };
  const LoadedClasses& classes = the<LoadedClasses>();
  std::string text = TRY(printVersion(thread));
  text += heading("S U M M A R Y") + describeCommandLine() + "Elapsed time: " + describeUptime();
  text += heading("P R O C E S S");
  text += fmt::format("Heap:\n{}\n{}\n", fmt::join(describePools(), "\n"), describeCollections());
  text += fmt::format("Classes: {} loaded, {} unloaded\n\n", classes.loadedCount.load(),
                      classes.unloadedCount.load());
  text += TRY(runCommand(thread, "Compiler.codecache"));
  text += TRY(runCommand(thread, "VM.native_memory")) + "\n" + describeMappings() + "\n" + describeFlags();
  return text + "\n" + the<Logs>().describeOutputs() + heading("S Y S T E M") + describeSystem() + "\nEND.\n";
}

Throws<std::string> configureLogs(Thread& /*thread*/, const CommandArguments& arguments) {
  Logs& logs = the<Logs>();
  std::string text;
  if (arguments.flag("disable")) logs.disable();
  if (arguments.values.contains("what") || arguments.values.contains("output") ||
      arguments.values.contains("decorators")) {
    const auto part = [&](std::string_view name) { return arguments.text(name).value_or(""); };
    const auto request =
        parseLogRequest(part("what"), part("output"), part("decorators"), part("output_options"));
    const auto outcome = request ? logs.configure(*request) : std::unexpected(request.error());
    if (!outcome) return outcome.error() + "\n";
    if (!request->idleSelectors.empty())
      text = fmt::format("There are no messages for {}\n", fmt::join(request->idleSelectors, ", "));
  }
  if (arguments.flag("rotate")) logs.rotate();
  return arguments.values.empty() || arguments.flag("list") ? text + logHelp() + logs.describeOutputs()
                                                            : text;
}

Throws<std::string> printCounters(Thread& thread) {
  const NativeScope scope(thread);
  the<Counters>().publish();
  return the<Counters>().describe();
}

constexpr std::array kUptimeParameters = {CommandParameter{"-date", "Begin with the date"}};
constexpr std::array kFlagsParameters = {
    CommandParameter{"-all", "Print those that have their defaults too"}};
constexpr auto kSetFlagParameters = std::to_array<CommandParameter>({
    {"flag name", "The flag", Type::Text, Form::Required},
    {"string value", "Its new value", Type::Text, Form::Placed},
});
constexpr auto kLogParameters = std::to_array<CommandParameter>({
    {"what", "The selectors, as in -Xlog", Type::Text},
    {"output", "stdout, stderr or a file", Type::Text},
    {"decorators", "As in -Xlog", Type::Text},
    {"output_options", "filecount and filesize, for a new file", Type::Text},
    {"disable", "Turn all logging off"},
    {"rotate", "Begin new files"},
    {"list", "Print the tags and the outputs"},
});

constexpr auto kCommands = std::to_array<Command>({
    {"PerfCounter.print", "Print the counters that jstat reads", plain<printCounters>},
    {"VM.command_line", "Print the command line", plain<printCommandLine>},
    {"VM.dynlibs", "Print what the process has mapped", plain<printMappings>},
    {"VM.flags", "Print the VM's settings", printFlags, kFlagsParameters},
    {"VM.info", "Print the state of the VM and of its machine", plain<printInfo>},
    {"VM.log", "List or change what is logged", configureLogs, kLogParameters},
    {"VM.set_flag", "Change a writable flag", setFlag, kSetFlagParameters},
    {"VM.system_properties", "Print the system properties", plain<printProperties>},
    {"VM.uptime", "Print the time since the start", printUptime, kUptimeParameters},
    {"VM.version", "Print the versions of the VM and of the JDK", plain<printVersion>},
});
const CommandTable table(kCommands);

}  // namespace

}  // namespace jkiln
