// The diagnostic commands Compiler.*.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <fmt/format.h>

#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/perf_names.h"
#include "runtime/services/commands/command.h"
#include "runtime/services/management/management.h"

namespace jkiln {

namespace {

using Form = CommandParameter::Form;
using Type = CommandParameter::Type;

// It stays in memory until the next safepoint.
std::vector<const CompiledMethod*> installedCode() {
  std::vector<const CompiledMethod*> all;
  std::ranges::transform(the<CodeRegistry>().residents(), std::back_inserter(all),
                         &CodeRegistry::Resident::code);
  std::ranges::sort(all, {}, &CompiledMethod::id);
  return all;
}

Throws<std::string> printCache(Thread& /*thread*/) {
  const MemoryUsage usage = poolUsages().of(Pool::Code);
  return fmt::format(
      "CodeCache: size={}Kb, used={}Kb, max_used={}Kb, free={}Kb\n nmethods={}\nCompilation: {}\n",
      usage.maxBytes / kKiB, usage.usedBytes / kKiB,
      the<Management>().pools.peakUsage(Pool::Code).usedBytes / kKiB,
      (usage.maxBytes - usage.usedBytes) / kKiB, installedCode().size(),
      tiers().compiler != nullptr ? "enabled" : "disabled (interpreter mode)");
}

// Its id, its level, whether it is retired, and its addresses.
Throws<std::string> printCode(Thread& /*thread*/) {
  std::string text;
  for (const CompiledMethod* code : installedCode()) {
    const auto start = reinterpret_cast<uintptr_t>(code->code.data());
    text += fmt::format("{0} {1} {2:d} {3}.{4}{5} [{6:#018x}, {6:#018x} - {7:#018x}]\n", code->id,
                        hotSpotLevelOf(code->level), code->isRetired.load(), code->method->holder->javaName(),
                        code->method->name(), code->method->descriptor(), start, start + code->code.size());
  }
  return text;
}

Throws<std::string> printQueues(Thread& /*thread*/) {
  std::string text;
  for (const Level level : {Level::Quick, Level::Llvm}) {
    const std::vector<std::string> methods =
        tiers().compiler != nullptr ? tiers().compiler->queuedMethods(level) : std::vector<std::string>();
    text += fmt::format("{} compile queue:\n{}{}\n\n", nameOf(level), methods.empty() ? "Empty" : "",
                        fmt::join(methods, "\n"));
  }
  return text;
}

Throws<std::string> writePerfMap(Thread& thread, const CommandArguments& arguments) {
  std::string lines;
  for (const CompiledMethod* code : installedCode()) {
    lines += perfMapLinesOf(*code);
  }
  const std::string path = os::expandProcessId(arguments.text("filename").value_or(usualPerfMapPath()));
  // That option is writing the very file.
  if (vmOptions().compiler.perfMap && path == usualPerfMapPath()) return "";
  const NativeScope scope(thread);
  const int file = createForPerf(path);
  std::string failure = file >= 0 && os::writeAll(file, lines)
                            ? ""
                            : fmt::format("Failed to write {}: {}\n", path, std::strerror(errno));
  if (file >= 0) close(file);
  return failure;
}

constexpr std::array kPerfMapParameters = {
    CommandParameter{"filename", "By default /tmp/perf-%p.map", Type::Text, Form::Placed}};

constexpr auto kCommands = std::to_array<Command>({
    {"Compiler.codecache", "Print the use of the code cache", plain<printCache>},
    {"Compiler.codelist", "List the compiled methods", plain<printCode>},
    {"Compiler.perfmap", "Name the compiled code for Linux's perf", writePerfMap, kPerfMapParameters},
    {"Compiler.queue", "List the methods that wait to be compiled", plain<printQueues>},
});
const CommandTable table(kCommands);

}  // namespace

}  // namespace jkiln
