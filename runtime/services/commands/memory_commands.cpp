// The diagnostic commands that tell where memory outside the heap goes.
#include <algorithm>

#include "runtime/heap/object.h"
#include "runtime/services/commands/command.h"
#include "runtime/services/management/loader_figures.h"
#include "runtime/services/management/management.h"

namespace jkiln {

namespace {

using Type = CommandParameter::Type;

struct Scale {
  std::string_view name;
  int64_t bytes;
};

constexpr auto kScales = std::to_array<Scale>({{"B", 1}, {"KB", kKiB}, {"MB", kMiB}, {"GB", kGiB}});

// "12KB", and with a baseline perhaps "12KB +3KB".
std::string describeAmount(int64_t bytes, std::optional<int64_t> earlierBytes, Scale scale) {
  const auto scaled = [&](int64_t amount) {
    return (amount + (amount < 0 ? -scale.bytes : scale.bytes) / 2) / scale.bytes;
  };
  const int64_t change = scaled(bytes - earlierBytes.value_or(bytes));
  const std::string text = fmt::format("{}{}", scaled(bytes), scale.name);
  return change == 0 ? text : fmt::format("{} {:+}{}", text, change, scale.name);
}

std::string describeCategory(const MemoryCategory& now, const MemoryCategory* earlier, Scale scale) {
  const auto describe = [&](size_t MemoryCategory::* amount) {
    return describeAmount(
        now.*amount, earlier != nullptr ? std::optional<int64_t>(earlier->*amount) : std::nullopt, scale);
  };
  return fmt::format("reserved={}, committed={}", describe(&MemoryCategory::reservedBytes),
                     describe(&MemoryCategory::committedBytes));
}

Throws<std::string> printNativeMemory(Thread& thread, const CommandArguments& arguments) {
  std::string scaleName = arguments.text("scale").value_or("KB");
  std::ranges::transform(scaleName, scaleName.begin(),
                         [](unsigned char letter) { return std::toupper(letter); });
  const auto* scale = std::ranges::find_if(
      kScales, [&](Scale each) { return each.name == scaleName || each.name.substr(0, 1) == scaleName; });
  if (scale == kScales.end()) return fmt::format("Incorrect scale value: {}\n", scaleName);
  if (arguments.flag("detail") || arguments.flag("detail.diff"))
    return throwBadCommand(thread, "jkiln does not track the callers of allocations; ask for the summary");

  const ThreadListLock list(thread);
  const std::vector<MemoryCategory> now = measureNativeMemory(list);
  std::vector<MemoryCategory>& baseline = the<Management>().memoryBaseline;
  if (arguments.flag("baseline")) {
    baseline = now;
    return "Baseline taken\n";
  }
  const bool compares = arguments.flag("summary.diff");
  if (compares && baseline.empty()) return "No baseline for comparison\n";
  const MemoryCategory earlierSum = sumOf(baseline);
  std::string text = fmt::format("\nNative Memory Tracking:\n\nTotal: {}\n",
                                 describeCategory(sumOf(now), compares ? &earlierSum : nullptr, *scale));
  for (size_t index = 0; index < now.size(); ++index) {
    text += fmt::format("\n-{:>26} ({})\n", now[index].name,
                        describeCategory(now[index], compares ? &baseline[index] : nullptr, *scale));
  }
  return text;
}

std::string typeOf(const Loader& loader) {
  return loader.object() ? loader.object()->klass()->javaName() : "<boot class loader>";
}

uintptr_t addressOf(const Loader* loader) {
  return loader != nullptr ? reinterpret_cast<uintptr_t>(loader->object().get().get()) : 0;
}

// Metadata is not counted more finely than by the chunk, so the two sizes are the same.
Throws<std::string> printLoaders(Thread& thread) {
  const auto describe = [](LoaderFigures::Share share) {
    return fmt::format("{0:6} {1:9} {1:9}", share.classCount, share.bytes);
  };
  std::string text =
      "ClassLoader         Parent              CLD*               Classes   ChunkSz   BlockSz  Type\n";
  const StoppedWorld world(thread, "ClassLoaderStatistics");
  const std::vector<LoaderFigures> loaders = measureLoaders(world);
  LoaderFigures::Share total;
  for (const auto& [loader, named, hidden] : loaders) {
    text +=
        fmt::format("{:#018x}  {:#018x}  {:#018x}  {}  {}\n", addressOf(loader), addressOf(loader->parent()),
                    reinterpret_cast<uintptr_t>(loader), describe(named), typeOf(*loader));
    if (hidden.classCount != 0) text += fmt::format("{:60}{}   + hidden classes\n", "", describe(hidden));
    total.classCount += named.classCount + hidden.classCount;
    total.bytes += named.bytes + hidden.bytes;
  }
  return text + fmt::format("Total = {:<52}{}\n", loaders.size(), describe(total));
}

constexpr auto kMemoryParameters = std::to_array<CommandParameter>({
    {"summary", "Print what each part has, as is done by default"},
    {"baseline", "Remember the present figures"},
    {"summary.diff", "Print them with their change since the baseline"},
    {"detail", "Not supported"},
    {"detail.diff", "Not supported"},
    {"scale", "B, KB, MB or GB", Type::Text},
});

constexpr auto kCommands = std::to_array<Command>({
    {"VM.classloader_stats", "Print the classes and the metadata of each loader", plain<printLoaders>},
    {"VM.native_memory", "Print the memory of each part of the VM", printNativeMemory, kMemoryParameters},
});
const CommandTable table(kCommands);

}  // namespace

}  // namespace jkiln
