// The diagnostic commands Thread.*.
#include "runtime/base/os.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/release.h"
#include "runtime/services/commands/command.h"
#include "runtime/services/management/thread_dump.h"

namespace jkiln {

namespace {

using Form = CommandParameter::Form;
using Type = CommandParameter::Type;

constexpr std::string_view kDumper = "jdk/internal/vm/ThreadDumper";
constexpr std::string_view kDumpType = "(Ljava/lang/String;Z)[B";

constinit const KnownMethod dumpAsText(kDumper, "dumpThreads", kDumpType);
constinit const KnownMethod dumpAsJson(kDumper, "dumpThreadsToJson", kDumpType);

Throws<std::string> print(Thread& thread, const CommandArguments& arguments) {
  return describeAllThreads(thread,
                            {.listsSynchronizers = arguments.flag("-l"), .isExtended = arguments.flag("-e")});
}

Throws<std::string> dumpToFile(Thread& thread, const CommandArguments& arguments) {
  const std::string format = arguments.text("-format").value_or("plain");
  if (format != "plain" && format != "json")
    return throwBadCommand(thread, "The format must be plain or json.");
  const Local path(thread, TRY(newString(thread, os::expandProcessId(*arguments.text("filepath")))));
  return textOfBytes(
      TRY(call(thread, format == "json" ? dumpAsJson : dumpAsText, path, arguments.flag("-overwrite")))
          .asRef());
}

constexpr auto kPrintParameters = std::to_array<CommandParameter>({
    {"-l", "List the locks of java.util.concurrent that each thread holds"},
    {"-e", "Say how much each thread has allocated"},
});
constexpr auto kDumpParameters = std::to_array<CommandParameter>({
    {"filepath", "The file, in which %p is the process id", Type::Text, Form::Required},
    {"-format", "plain or json", Type::Text},
    {"-overwrite", "Replace the file if it exists"},
});

constexpr auto kCommands = std::to_array<Command>({
    {"Thread.print", "Print all platform threads with their stacks and locks", print, kPrintParameters},
    {.name = "Thread.dump_to_file",
     .description = "Write all threads, the virtual ones too, to a file",
     .run = dumpToFile,
     .parameters = kDumpParameters,
     .isAvailable = [] { return jdkRelease().hasVirtualThreads; }},
});
const CommandTable table(kCommands);

}  // namespace

}  // namespace jkiln
