// The diagnostic commands GC.*.
#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include "classfile/modified_utf8.h"
#include "runtime/core/execution/calls.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/heap_walk.h"
#include "runtime/heap/object_walk.h"
#include "runtime/model/modules.h"
#include "runtime/services/commands/command.h"
#include "runtime/services/heap_dump/heap_dump.h"
#include "runtime/services/management/pools.h"

namespace jkiln {

namespace {

using Form = CommandParameter::Form;
using Type = CommandParameter::Type;

constinit const KnownMethod runFinalizers("java/lang/System", "runFinalization", "()V");

Throws<std::string> collect(Thread& thread) {
  the<Heap>().collectExplicitly(thread, "diagnostic command");
  return "";
}

Throws<std::string> finalize(Thread& thread) {
  TRY(call(thread, runFinalizers));
  return "";
}

Throws<std::string> printPools(Thread& /*thread*/) {
  return fmt::format("{}\n", fmt::join(describePools(), "\n"));
}

struct Population {
  std::string className;
  size_t count = 0;
  size_t bytes = 0;
};

std::string nameWithModule(const Class* klass) {
  const Module& module = *moduleOf(klass);
  return module.isNamed() ? fmt::format("{} ({})", klass->javaName(), versionedNameOf(module))
                          : klass->javaName();
}

std::vector<Population> countObjects(Thread& thread) {
  std::vector<Population> populations;
  std::unordered_map<const Class*, size_t> rows;
  forEachHeapObject(StoppedWorld(thread, "Histogram"), [&](Ref object) {
    const auto [row, isNew] = rows.try_emplace(object->klass(), populations.size());
    if (isNew) populations.push_back({.className = nameWithModule(object->klass())});
    ++populations[row->second].count;
    populations[row->second].bytes += sizeOf(object.get(), object->klass());
  });
  return populations;
}

Throws<std::string> printHistogram(Thread& thread, const CommandArguments& arguments) {
  if (!arguments.flag("-all")) the<Heap>().collectFully(thread, "histogram");
  std::vector<Population> populations = countObjects(thread);
  std::ranges::sort(populations, std::greater(), &Population::bytes);
  std::string text = fmt::format(" num     #instances         #bytes  class name (module)\n{:-<55}\n", "");
  Population total;
  size_t rank = 0;
  for (const Population& each : populations) {
    text += fmt::format("{:4}: {:13} {:14}  {}\n", ++rank, each.count, each.bytes,
                        classfile::toStandardUtf8(each.className));
    total.count += each.count;
    total.bytes += each.bytes;
  }
  return text + fmt::format("Total {:13} {:14}\n", total.count, total.bytes);
}

Throws<std::string> dump(Thread& thread, const CommandArguments& arguments) {
  const std::optional<int64_t> level = arguments.number("-gz");
  if (level && (*level < 1 || *level > 9))
    return fmt::format("Compression level out of range (1-9): {}\n", *level);
  return dumpHeapAndTell(thread, {.path = os::expandProcessId(*arguments.text("filename")),
                                  .collectsFirst = !arguments.flag("-all"),
                                  .overwrites = arguments.flag("-overwrite"),
                                  .gzipLevel = static_cast<int>(level.value_or(0))});
}

constexpr CommandParameter kAll{"-all", "Do not collect first, and so include dead objects"};
constexpr CommandParameter kParallel{"-parallel", "The most threads to use; one is used", Type::Number};
constexpr std::array kHistogramParameters = {kAll, kParallel};
constexpr auto kDumpParameters = std::to_array<CommandParameter>({
    {"filename", "The file, in which %p is the process id", Type::Text, Form::Required},
    kAll,
    {"-gz", "Compress with gzip, at a level from 1 to 9", Type::Number},
    {"-overwrite", "Replace the file if it exists"},
    kParallel,
});

constexpr auto kCommands = std::to_array<Command>({
    {"GC.class_histogram", "Collect, and count the objects of each class", printHistogram,
     kHistogramParameters},
    {"GC.heap_dump", "Collect, and write the heap as HPROF", dump, kDumpParameters},
    {"GC.heap_info", "Print the use of each memory pool", plain<printPools>},
    {"GC.run", "Collect the whole heap", plain<collect>},
    {"GC.run_finalization", "Run the finalizers that are pending", plain<finalize>},
});
const CommandTable table(kCommands);

}  // namespace

}  // namespace jkiln
