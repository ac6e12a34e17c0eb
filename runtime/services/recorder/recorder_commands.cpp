#include "runtime/services/recorder/recorder_commands.h"

#include <algorithm>

#include "runtime/base/settings.h"
#include "runtime/base/text.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/objects/boxes.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/release.h"
#include "runtime/library/string_object.h"
#include "runtime/services/commands/command.h"
#include "runtime/services/logging/logs.h"

namespace jkiln::jfr {

namespace {

using classfile::Type;
using Kind = CommandParameter::Type;

constexpr std::string_view kModule = "jdk.jfr";

constinit const KnownMethod newStart("jdk/jfr/internal/dcmd/DCmdStart", "<init>", "()V");
constinit const KnownMethod newStop("jdk/jfr/internal/dcmd/DCmdStop", "<init>", "()V");
constinit const KnownMethod newDump("jdk/jfr/internal/dcmd/DCmdDump", "<init>", "()V");
constinit const KnownMethod newCheck("jdk/jfr/internal/dcmd/DCmdCheck", "<init>", "()V");
constinit const KnownMethod newView("jdk/jfr/internal/dcmd/DCmdView", "<init>", "()V");
constinit const KnownMethod newConfigure("jdk/jfr/internal/dcmd/DCmdConfigure", "<init>", "()V");
constinit const KnownMethod execute("jdk/jfr/internal/dcmd/AbstractDCmd", "execute",
                                    "(Ljava/lang/String;Ljava/lang/String;C)[Ljava/lang/String;");
constinit const KnownMethod executeConfigure(
    "jdk/jfr/internal/dcmd/DCmdConfigure", "execute",
    "(ZLjava/lang/String;Ljava/lang/String;Ljava/lang/Integer;Ljava/lang/Long;Ljava/lang/Long;Ljava/lang/"
    "Long;"
    "Ljava/lang/Long;Ljava/lang/Long;Ljava/lang/Boolean;)[Ljava/lang/String;");

std::string joinLines(Ref lines) {
  std::string text;
  for (int32_t index = 0; index < lines->length(); ++index) {
    text += toStandardUtf8(lines->element(index)) + "\n";
  }
  return text;
}

// The library parses the line.
Throws<std::string> runInLibrary(Thread& thread, const KnownMethod& constructor, std::string_view source,
                                 std::string_view line, char separator) {
  TRY(loadModule(thread, kModule));
  const Local command(thread, TRY(construct(thread, constructor)));
  const Local sourceText(thread, TRY(newString(thread, source)));
  const Local lineText(thread, TRY(newString(thread, line)));
  return joinLines(TRY(call(thread, execute, command, sourceText, lineText, int32_t{separator})).asRef());
}

template <const KnownMethod& kConstructor>
Throws<std::string> run(Thread& thread, const CommandArguments& arguments) {
  return runInLibrary(thread, kConstructor, "attach", arguments.line, ' ');
}

// Each of these gives null for what is not given.
Throws<Ref> textArgument(Thread& thread, const CommandArguments& arguments, std::string_view name) {
  const std::optional<std::string> text = arguments.text(name);
  return text ? newString(thread, *text) : Ref();
}

Throws<Ref> sizeArgument(Thread& thread, const CommandArguments& arguments, std::string_view name,
                         Type type = Type::Long) {
  const std::optional<std::string> text = arguments.text(name);
  size_t size = 0;
  if (!text) return Ref();
  if (!parseSize(size, *text))
    return throwBadCommand(thread, fmt::format("'{}' is no size for {}", *text, name));
  return box(thread, type, Slot(static_cast<int64_t>(size)));
}

Throws<std::string> configure(Thread& thread, const CommandArguments& arguments) {
  TRY(loadModule(thread, kModule));
  const Local command(thread, TRY(construct(thread, newConfigure)));
  const Local repository(thread, TRY(textArgument(thread, arguments, "repositorypath")));
  const Local dumpPath(thread, TRY(textArgument(thread, arguments, "dumppath")));
  const Local depth(thread, TRY(sizeArgument(thread, arguments, "stackdepth", Type::Int)));
  const Local bufferCount(thread, TRY(sizeArgument(thread, arguments, "globalbuffercount")));
  const Local bufferBytes(thread, TRY(sizeArgument(thread, arguments, "globalbuffersize")));
  const Local threadBytes(thread, TRY(sizeArgument(thread, arguments, "thread_buffer_size")));
  const Local memoryBytes(thread, TRY(sizeArgument(thread, arguments, "memorysize")));
  const Local chunkBytes(thread, TRY(sizeArgument(thread, arguments, "maxchunksize")));
  const std::string_view last = jdkRelease().hasEventHandlers ? "samplethreads" : "preserve-repository";
  const Local flag(thread, arguments.text(last)
                               ? TRY(box(thread, Type::Boolean, Slot(arguments.flag(last) ? 1 : 0)))
                               : Ref());
  return joinLines(TRY(call(thread, executeConfigure, command, /*verbose=*/1, repository, dumpPath, depth,
                            bufferCount, bufferBytes, threadBytes, memoryBytes, chunkBytes, flag))
                       .asRef());
}

// The option has other names for some, and some that mean nothing here.
Throws<> applySettings(Thread& thread, std::string_view settings) {
  using Names = std::pair<std::string_view, std::string_view>;
  constexpr auto kRenamed = std::to_array<Names>({{"repository", "repositorypath"},
                                                  {"numglobalbuffers", "globalbuffercount"},
                                                  {"threadbuffersize", "thread_buffer_size"}});
  std::vector<std::string> words;
  for (const std::string& setting : split(settings, ',')) {
    const auto [name, value] = splitOnce(setting, '=');
    const auto* renamed = std::ranges::find(kRenamed, name, &Names::first);
    if (name != "old-object-queue-size" && name != "retransform")
      words.push_back(renamed != kRenamed.end() ? fmt::format("{}={}", renamed->second, value) : setting);
  }
  TRY(runCommand(thread, "JFR.configure", words));
  return {};
}

bool hasViews() { return !jdkRelease().hasEventHandlers; }

constexpr CommandParameter kName = {"name", "The recording's name or number", Kind::Text};
constexpr CommandParameter kFile = {"filename", "The file to write", Kind::Text};
constexpr CommandParameter kMaxAge = {"maxage", "Keep no events older than this, as in 2h", Kind::Text};
constexpr CommandParameter kMaxSize = {"maxsize", "Keep no more than this, as in 100M", Kind::Text};

constexpr auto kStartParameters = std::to_array<CommandParameter>({
    kName,
    kFile,
    kMaxAge,
    kMaxSize,
    {"settings", "default, profile, none or a .jfc file", Kind::Text},
    {"delay", "How long to wait, as in 30s", Kind::Text},
    {"duration", "How long to record", Kind::Text},
    {"disk", "Keep the events on disk, not only in memory"},
    {"dumponexit", "Write the file when the VM exits"},
});
constexpr auto kDumpParameters = std::to_array<CommandParameter>({
    kName,
    kFile,
    kMaxAge,
    kMaxSize,
    {"begin", "The earliest time, as in 13:20:15 or -10m", Kind::Text},
    {"end", "The latest time", Kind::Text},
});
constexpr std::array kStopParameters = {kName, kFile};
constexpr std::array kCheckParameters = {kName, CommandParameter{"verbose", "Print each event's settings"}};
constexpr auto kViewParameters = std::to_array<CommandParameter>({
    {"view", "A view or an event. With none, it lists them", Kind::Text, CommandParameter::Form::Placed},
    kMaxAge,
    kMaxSize,
    {"width", "Of the table, in characters", Kind::Number},
});
constexpr auto kConfigureParameters = std::to_array<CommandParameter>({
    {"repositorypath", "The folder for the chunks of recordings", Kind::Text},
    {"dumppath", "The folder for dumps", Kind::Text},
    {"stackdepth", "The most frames of a stack trace", Kind::Number},
    {"maxchunksize", "The size at which a new chunk begins", Kind::Text},
    {"memorysize", "How much is kept of a recording that is not on disk", Kind::Text},
    {"preserve-repository", "Leave the chunks when the VM exits"},
    {"globalbuffercount", "It has no effect", Kind::Number},
    {"globalbuffersize", "It has no effect", Kind::Text},
    {"thread_buffer_size", "It has no effect", Kind::Text},
    {"samplethreads", "It has no effect"},
});

constexpr auto kCommands = std::to_array<Command>({
    {"JFR.start", "Start a flight recording", run<newStart>, kStartParameters, /*parsesLine=*/true},
    {"JFR.stop", "Stop a flight recording", run<newStop>, kStopParameters, /*parsesLine=*/true},
    {"JFR.dump", "Write a flight recording to a file", run<newDump>, kDumpParameters, /*parsesLine=*/true},
    {"JFR.check", "List the flight recordings", run<newCheck>, kCheckParameters, /*parsesLine=*/true},
    {"JFR.view", "Print a table of recorded events", run<newView>, kViewParameters, /*parsesLine=*/true,
     hasViews},
    {"JFR.configure", "Print or change the Flight Recorder's settings", configure, kConfigureParameters},
});
const CommandTable table(kCommands);

}  // namespace

Throws<> startRecordingsOfOptions(Thread& thread) {
  const DiagnosticOptions& options = vmOptions().diagnostics;
  if (!options.recorderSettings.empty()) TRY(applySettings(thread, options.recorderSettings));
  for (const std::string& parameters : options.recordings) {
    const Throws<std::string> output = runInLibrary(thread, newStart, "internal", parameters, ',');
    if (output.threw()) {
      const Local cause(thread, takeException(thread));
      return throwNew(thread, "java/lang/IllegalArgumentException", "-XX:StartFlightRecording=" + parameters,
                      cause);
    }
    for (const std::string& line : split(output.value(), '\n')) {
      if (!line.empty()) the<Logs>().write("jfr,startup", line);
    }
  }
  return {};
}

}  // namespace jkiln::jfr
