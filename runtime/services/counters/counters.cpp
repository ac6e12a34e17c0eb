#include "runtime/services/counters/counters.h"

#include <sys/resource.h>

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "runtime/base/settings.h"
#include "runtime/code/tiers.h"
#include "runtime/core/concurrency/java_threads.h"
#include "runtime/heap/heap.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/management/management.h"
#include "runtime/threads/thread_life.h"

namespace jkiln {

namespace {

// A run that is over sooner makes no file. No tool that it starts could be looking by then.
constexpr int64_t kFirstDelayMillis = 10;
constexpr int64_t kPeriodMillis = 250;
// So that a storm of collections is not one of writes.
constexpr int64_t kLeastGapMillis = 5;
constexpr size_t kStackBytes = 128 * kKiB;
constexpr size_t kLongestTextBytes = 4096;
constexpr size_t kNameBytes = 160;

// Past that limit a write would raise SIGXFSZ.
bool mayWriteFile() {
  rlimit limit{};
  return vmOptions().diagnostics.sharesCounters && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
         limit.rlim_cur >= CounterMemory::kBytes;
}

void sleepFor(int64_t millis) { Permit().take(Deadline::afterMillis(millis)); }

}  // namespace

// If there can be no thread, tools only do not see the process.
void Counters::start() {
  bootEndMillis_ = os::wallClockMillis();
  if (!mayWriteFile()) return;
  follow(Topic::Collections);
  std::ignore = startVmThread("jkiln counters", kStackBytes, [this](Thread& /*self*/) {
    for (sleepFor(kFirstDelayMillis);; sleepFor(kLeastGapMillis)) {
      publish();
      news_.take(Deadline::afterMillis(kPeriodMillis));
    }
  });
}

void Counters::collected(const CollectionRecord& record) {
  lastCause_ = record.cause.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): it is a literal.
  news_.give();
}

void Counters::publish() {
  const MutexLock lock(mutex_);
  if (isStopped_) return;
  const bool isFirst = counters_.empty();
  if (isFirst) setConstants();
  setHeapFigures();
  setOtherFigures();
  if (isFirst && mayWriteFile()) file_.create(CounterMemory::kBytes);
  file_.write(memory.snapshot());
}

void Counters::stop() {
  const MutexLock lock(mutex_);
  isStopped_ = true;
  file_.remove();
}

std::string Counters::describe() {
  const MutexLock lock(mutex_);
  std::string text;
  for (const auto& [name, counter] : counters_) {
    if (counter.content.empty()) continue;
    const auto* content = reinterpret_cast<const char*>(counter.content.data());
    text += counter.isText ? fmt::format("{}=\"{}\"\n", name, content)
                           : fmt::format("{}={}\n", name, *reinterpret_cast<const int64_t*>(content));
  }
  return text;
}

void Counters::set(const std::string& name, int64_t value, Units units, Variability variability) {
  const auto [row, isNew] = counters_.try_emplace(name);
  if (isNew) row->second = {memory.addNumber(name, units, variability), false};
  if (!row->second.content.empty()) std::memcpy(row->second.content.data(), &value, sizeof value);
}

// With no room, it is a constant.
void Counters::setText(const std::string& name, std::string_view text, size_t room) {
  const auto [row, isNew] = counters_.try_emplace(name);
  if (isNew) {
    row->second = {
        memory.addText(name, Units::String, room != 0 ? Variability::Variable : Variability::Constant,
                       (room != 0 ? room : std::min(text.size(), kLongestTextBytes)) + 1),
        true};
  }
  const std::span<uint8_t> content = row->second.content;
  if (content.empty()) return;
  std::ranges::fill(content, 0);
  std::ranges::copy(text.substr(0, content.size() - 1), content.begin());
}

void Counters::setConstants() {
  const Options& options = vmOptions();
  for (const char* name : {"java.vm.name", "java.vm.version", "java.vm.vendor", "java.vm.info",
                           "java.vm.specification.version", "java.home", "java.class.path"}) {
    setText(fmt::format("java.property.{}", name), options.property(name).value_or(""));
  }
  setText("sun.rt.javaCommand", options.property("sun.java.command").value_or(""));
  setText("java.rt.vmArgs", fmt::to_string(fmt::join(options.arguments, " ")));
  setText("java.rt.vmFlags", "");
  // The first says whether tools may attach.
  setText("sun.rt.jvmCapabilities", fmt::format("{:0<64}", options.allowsAttaching ? 1 : 0));
  set("sun.rt.createVmBeginTime", vmStartTime().wallClockMillis, Units::None);
  set("sun.rt.vmInitDoneTime", bootEndMillis_, Units::None);
  set("sun.os.hrt.frequency", os::kNanosPerSecond, Units::Hertz, Variability::Constant);
  // jstat adds these to others, and would show neither without them.
  for (const char* name : {"java.cls.sharedLoadedClasses", "java.cls.sharedUnloadedClasses"}) {
    set(name, 0, Units::Events);
  }
  set("sun.cls.sharedLoadedBytes", 0, Units::Bytes);
  set("sun.gc.policy.tenuringThreshold", 1, Units::None);
  set("sun.gc.policy.maxTenuringThreshold", 1, Units::None);
  setText("sun.gc.cause", "No GC");
}

void Counters::setHeapFigures() {
  const PoolUsages pools = poolUsages();
  const size_t heapBytes = pools.heap().maxBytes;
  const auto setSpace = [&](const std::string& prefix, const MemoryUsage& usage) {
    mutex_.assertHeld();
    set(prefix + ".used", usage.usedBytes, Units::Bytes);
    set(prefix + ".capacity", usage.committedBytes, Units::Bytes);
    set(prefix + ".minCapacity", 0, Units::Bytes);
    set(prefix + ".maxCapacity", usage.maxBytes != MemoryUsage::kUnlimited ? usage.maxBytes : heapBytes,
        Units::Bytes);
  };
  const HeapFigures heap = the<Heap>().figures();
  setSpace("sun.gc.generation.0", heap.young);
  setSpace("sun.gc.generation.0.space.0", pools.of(Pool::Eden));
  setSpace("sun.gc.generation.0.space.1", {});
  setSpace("sun.gc.generation.0.space.2", pools.of(Pool::Survivor));
  setSpace("sun.gc.generation.1", heap.old);
  setSpace("sun.gc.generation.1.space.0", heap.old);
  setSpace("sun.gc.metaspace", pools.of(Pool::Metadata));
  setSpace("sun.gc.compressedclassspace", {});
  // jstat has the collectors in the order of Collection.
  for (size_t kind = 0; kind < kCollectionCount; ++kind) {
    const std::string prefix = fmt::format("sun.gc.collector.{}", kind);
    set(prefix + ".invocations", heap.collections[kind].count, Units::Events, Variability::Monotonic);
    set(prefix + ".time", heap.collections[kind].pauseNanos, Units::Ticks, Variability::Monotonic);
  }
  setText("sun.gc.lastCause", lastCause_.load(), kNameBytes);
}

void Counters::setOtherFigures() {
  const auto count = [&](const char* name, int64_t value) {
    mutex_.assertHeld();
    set(name, value, Units::Events, Variability::Monotonic);
  };
  set("sun.os.hrt.ticks", os::monotonicNanos() - vmStartTime().monotonicNanos, Units::Ticks,
      Variability::Monotonic);
  count("java.cls.loadedClasses", the<LoadedClasses>().loadedCount);
  count("java.cls.unloadedClasses", the<LoadedClasses>().unloadedCount);
  set("sun.cls.loadedBytes", MetadataArena::totalBytes(), Units::Bytes);

  const ThreadCounts threads = the<JavaThreads>().census.counts();
  count("java.threads.started", threads.started);
  set("java.threads.live", threads.live, Units::None);
  set("java.threads.livePeak", threads.peak, Units::None);
  set("java.threads.daemon", threads.daemons, Units::None);

  constexpr int64_t kWholeMethod = 1;
  constexpr int64_t kLoopEntry = 2;
  const CompilationFigures compiled = the<Management>().compilations.figures();
  count("sun.ci.totalCompiles", compiled.count);
  count("sun.ci.totalBailouts", compiled.failedCount);
  set("java.ci.totalTime", tiers().compiler != nullptr ? tiers().compiler->compileNanos() : 0, Units::Ticks,
      Variability::Monotonic);
  set("sun.ci.lastSize", compiled.lastBytecodeBytes, Units::Bytes);
  set("sun.ci.lastType", compiled.wasLastOsr ? kLoopEntry : kWholeMethod, Units::None);
  setText("sun.ci.lastMethod", compiled.lastMethod, kNameBytes);
  setText("sun.ci.lastFailedMethod", compiled.lastFailedMethod, kNameBytes);
}

}  // namespace jkiln
