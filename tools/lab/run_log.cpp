#include "tools/lab/run_log.h"

#include <algorithm>
#include <numeric>

#include "runtime/base/event_reader.h"

namespace jkiln::lab {
namespace {

uint32_t countIn(const LoggedEvent& event, std::string_view key) {
  return static_cast<uint32_t>(std::clamp<double>(event.number(key), 0, UINT32_MAX));
}

std::optional<uint32_t> osrBciOf(const LoggedEvent& event) {
  return event.has("osrBci") ? std::optional(countIn(event, "osrBci")) : std::nullopt;
}

jit::Counters countsIn(const LoggedEvent& event) {
  return {countIn(event, "calls"), countIn(event, "loops")};
}

class Reader {
 public:
  explicit Reader(RunLog& log) : log_(log) {}

  void read(const LoggedEvent& event) {
    const std::string_view kind = event.kind();
    ms_ = std::max(event.number("ms"), 0.0);
    log_.endMs = std::max(log_.endMs, ms_);
    if (kind == "sampled") return readSample(event);
    if (kind == "decided") return readDecision(event);
    if (kind == "compiled" || kind == "refused" || kind == "restored") return readCompilation(event);
    if (kind == "inlined") return readInlining(event);
    if (kind == "deoptimized") return readDeoptimization(event);
    if (kind == "invalidated" || kind == "evicted") return readRetirement(event);
    if (kind == "counted") return readCounts(event);
    if (kind == "configured") return readConfiguration(event);
    if (kind == "declined") {
      methodOf(event).declined.push_back({ms_, event.level(), osrBciOf(event),
                                          std::string(event.text("reason")),
                                          std::string(event.text("subject"))});
    }
    if (kind == "store" && log_.store.empty()) log_.store = event.text(event.has("path") ? "path" : "reason");
    if (kind == "loaded") log_.loadedMs.emplace(event.text("class"), ms_);
    if (kind == "collected") log_.pauseMillis += event.number("pauseMs");
    if (kind == "ended") log_.hasEnded = true;
    if (kind == "listed") {
      log_.listings.push_back({&methodOf(event), event.level(), osrBciOf(event),
                               std::string(event.text("stage")), std::string(event.text("text"))});
    }
  }

  // Code runs from the moment that it is installed, which may be before its own event.
  void finish() {
    std::erase_if(log_.compilations, [](const Compilation& each) { return each.method == nullptr; });
    for (Compilation& compilation : log_.compilations) {
      compilation.levelBefore = levelAt(compilation);
      compilation.method->compilations.push_back(&compilation);
    }
  }

 private:
  MethodLog& methodNamed(std::string_view name) {
    MethodLog*& method = byName_[std::string(name)];
    if (method == nullptr) {
      method = &log_.methods.emplace_back(MethodLog{.index = log_.methods.size(), .name = std::string(name)});
    }
    return *method;
  }

  MethodLog& methodOf(const LoggedEvent& event) { return methodNamed(event.text("method")); }

  Compilation& compilationOf(const LoggedEvent& event) {
    Compilation*& compilation = byId_[countIn(event, "id")];
    if (compilation == nullptr) compilation = &log_.compilations.emplace_back();
    return *compilation;
  }

  // The level of the code that it took over from.
  static Level levelAt(const Compilation& next) {
    Level level = Level::Interpreter;
    for (const Compilation* earlier : next.method->compilations) {
      const bool wasInUse = !earlier->retiredMs || earlier->retirement == "replaced";
      if (!earlier->isRefused && earlier->osrBci == next.osrBci)
        level = wasInUse ? earlier->level : Level::Interpreter;
    }
    return level;
  }

  void readConfiguration(const LoggedEvent& event) {
    log_.policy = event.text("policy");
    log_.resources.hasQuick = event.flag("quick");
    log_.resources.hasLlvm = event.flag("llvm");
    log_.resources.processors = std::max(countIn(event, "processors"), 1U);
    log_.resources.llvmThreads = std::clamp(countIn(event, "llvmThreads"), 1U, 1024U);
    log_.cacheBytes = event.number("cacheBytes");
  }

  void readSample(const LoggedEvent& event) {
    const std::string_view tier = event.text("tier");
    LoggedSample sample{ms_, nullptr, placeOf(event.level()), countIn(event, "micros") / 1000.0};
    if (tier == kPlaceNames[kNative]) sample.place = kNative;
    if (!event.has("method")) sample.place = kRuntime;
    if (sample.place != kRuntime) {
      MethodLog& method = methodOf(event);
      method.sampledMillis[sample.place] += sample.millis;
      method.counts.push_back({ms_, countsIn(event)});
      sample.method = &method;
    }
    if (event.has("id")) compilationOf(event).sampledMillis += sample.millis;
    log_.sampledMillis[sample.place] += sample.millis;
    log_.samples.push_back(sample);
  }

  void readDecision(const LoggedEvent& event) {
    MethodLog& method = methodOf(event);
    method.bytecodeBytes = countIn(event, "bytecodeBytes");
    method.counts.push_back({ms_, countsIn(event)});
    method.decisions.push_back({ms_, std::string(event.text("action")), event.level(), osrBciOf(event),
                                std::string(event.text("reason")), event.number("value"),
                                event.number("limit"), countsIn(event)});
    log_.queues.push_back({ms_, countIn(event, "quickQueue"), countIn(event, "llvmQueue")});
  }

  void readCompilation(const LoggedEvent& event) {
    const bool isRefused = event.kind() == "refused";
    Compilation& compilation = isRefused ? log_.compilations.emplace_back() : compilationOf(event);
    compilation.method = &methodOf(event);
    compilation.level = event.level();
    compilation.osrBci = osrBciOf(event);
    compilation.isRefused = isRefused;
    compilation.isRestored = event.kind() == "restored";
    compilation.reason = event.text("reason");
    compilation.ms = ms_;
    compilation.wallMillis = event.number("micros") / 1000;
    compilation.cpuMillis = event.number(compilation.isRestored ? "micros" : "cpuMicros") / 1000;
    compilation.waitedMillis = event.number("waitedMs");
    compilation.codeBytes = countIn(event, "codeBytes");
    compilation.cacheUsedBytes = event.number("cacheUsedBytes");
  }

  void readInlining(const LoggedEvent& event) {
    std::vector<InlinedCall>& calls = compilationOf(event).calls;
    for (const LoggedEvent& row : event.rows("calls")) {
      // A call is at most one deeper than the one before it.
      const uint32_t depth = std::min(countIn(row, "depth"), calls.empty() ? 0 : calls.back().depth + 1);
      calls.push_back({&methodNamed(row.text("callee")), depth, countIn(row, "bci"), row.flag("inlined"),
                       std::string(row.text("reason")), row.number("frequency"), countIn(row, "bytes")});
    }
  }

  void readDeoptimization(const LoggedEvent& event) {
    compilationOf(event).deoptimizations.push_back(
        {ms_, std::string(event.text("reason")), &methodNamed(event.text("at")), countIn(event, "bci")});
  }

  void readRetirement(const LoggedEvent& event) {
    Compilation& compilation = compilationOf(event);
    compilation.retiredMs = ms_;
    compilation.retirement = event.text("reason");
    compilation.isEvicted = event.kind() == "evicted";
  }

  void readCounts(const LoggedEvent& event) {
    for (const LoggedEvent& row : event.rows("methods")) {
      MethodLog& method = methodNamed(fmt::format("{}::{}", event.text("class"), row.text("name")));
      method.bytecodeBytes = countIn(row, "bytecodeBytes");
      method.counts.push_back({ms_, countsIn(row)});
    }
  }

  RunLog& log_;
  double ms_ = 0;
  std::unordered_map<std::string, MethodLog*> byName_;
  std::unordered_map<uint32_t, Compilation*> byId_;
};

// `name` is package.Class::method(descriptor).
bool matches(std::string_view name, std::string_view holder, std::string_view member) {
  const size_t colons = name.find("::");
  if (colons == std::string_view::npos) return false;
  const std::string_view ownHolder = name.substr(0, colons);
  const std::string_view ownMember = name.substr(colons + 2);
  const bool isHolder =
      holder.empty() || ownHolder == holder || ownHolder.ends_with("." + std::string(holder));
  return isHolder && (ownMember == member || ownMember.substr(0, ownMember.find('(')) == member);
}

}  // namespace

double MethodLog::totalMillis() const { return std::reduce(sampledMillis.begin(), sampledMillis.end()); }

Level MethodLog::bestLevel() const {
  Level best = Level::Interpreter;
  for (const Compilation* compilation : compilations) {
    if (!compilation->isRefused) best = std::max(best, compilation->level);
  }
  return best;
}

Result<RunLog> RunLog::read(const std::string& path) {
  RunLog log;
  log.path = path;
  Reader reader(log);
  const LogDamage damage = LAB_TRY(readEventLog(path, [&](const LoggedEvent& event) { reader.read(event); }));
  reader.finish();
  if (damage.badLines != 0) {
    fmt::print(stderr, "jkiln-lab: warning: {} has {} damaged lines, which are left out\n", path,
               damage.badLines);
  }
  if (damage.isCutOff || !log.hasEnded) {
    fmt::print(stderr, "jkiln-lab: warning: {} is cut off at {:.0f} ms, so the final counts are missing\n",
               path, log.endMs);
  }
  return log;
}

std::vector<const MethodLog*> RunLog::find(std::string_view pattern) const {
  std::string_view holder;
  std::string_view member = pattern;
  const std::string_view beforeDescriptor = pattern.substr(0, pattern.find('('));
  if (const size_t colons = beforeDescriptor.find("::"); colons != std::string_view::npos) {
    holder = pattern.substr(0, colons);
    member = pattern.substr(colons + 2);
  } else if (const size_t dot = beforeDescriptor.rfind('.'); dot != std::string_view::npos) {
    holder = pattern.substr(0, dot);
    member = pattern.substr(dot + 1);
  }
  std::vector<const MethodLog*> found;
  for (const MethodLog& method : methods) {
    if (matches(method.name, holder, member)) found.push_back(&method);
  }
  return found;
}

double RunLog::compileCpuMillis() const {
  double total = 0;
  for (const Compilation& compilation : compilations) {
    total += compilation.cpuMillis;
  }
  return total;
}

}  // namespace jkiln::lab
