// Sorts the events of a log by what they are about.
#include <algorithm>
#include <charconv>

#include "runtime/base/event_reader.h"
#include "tools/lab/run_log.h"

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

std::vector<uint8_t> bytesOfDigits(std::string_view digits) {
  std::vector<uint8_t> bytes(digits.size() / 2);
  for (size_t index = 0; index < bytes.size(); ++index) {
    std::from_chars(&digits[2 * index], &digits[2 * index] + 2, bytes[index], 16);
  }
  return bytes;
}

size_t placeIn(const LoggedEvent& event) {
  return event.text("tier") == kPlaceNames[kNative] ? kNative : placeOf(event.level());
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
    if (kind == "optimized") return readRemarks(event);
    if (kind == "named") return readName(event);
    if (kind == "framed") return readFrames(event);
    if (kind == "code") return readCode(event);
    if (kind == "excluded") methodOf(event).excludingOption = event.text("by");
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
    if (kind == "loaded") {
      log_.classes.try_emplace({std::string(event.text("class")), std::string(event.text("loader"))}, ms_,
                               std::string(event.text("source")));
    }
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
      for (const InlinedCall& call : compilation.calls) {
        std::vector<const Compilation*>& hosts = log_.methods[call.callee->index].hosts;
        const bool isKnown = !hosts.empty() && hosts.back() == &compilation;
        if (call.isInlined && call.callee != compilation.method && !isKnown) hosts.push_back(&compilation);
      }
    }
    for (const auto& [name, namesakes] : byName_) {
      for (const auto& [loader, method] : namesakes) {
        method->sharesName = namesakes.size() > 1;
      }
    }
  }

 private:
  MethodLog& methodNamed(std::string_view name, std::string_view loader) {
    MethodLog*& method = byName_[std::string(name)][std::string(loader)];
    if (method == nullptr) {
      method = &log_.methods.emplace_back(
          MethodLog{.index = log_.methods.size(), .name = std::string(name), .loader = std::string(loader)});
    }
    return *method;
  }

  MethodLog& methodOf(const LoggedEvent& event) {
    return methodNamed(event.text("method"), event.text("loader"));
  }
  MethodLog& siteOf(const LoggedEvent& event) {
    return methodNamed(event.text("at"), event.text("atLoader"));
  }

  // A damaged line may have had its name.
  MethodLog& numberedMethod(const LoggedEvent& row) {
    const auto found = byNumber_.find(countIn(row, "of"));
    return found != byNumber_.end() ? *found->second : methodNamed("unknown::method()", "");
  }

  const LoggedFrame* numberedFrame(const LoggedEvent& event, std::string_view key) const {
    const auto found = frames_.find(countIn(event, key));
    return found != frames_.end() ? found->second : nullptr;
  }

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
    log_.javaHome = event.text("javaHome");
  }

  void readName(const LoggedEvent& event) {
    MethodLog& method = methodOf(event);
    method.sourceFile = event.text("file");
    byNumber_[countIn(event, "number")] = &method;
  }

  void readFrames(const LoggedEvent& event) {
    const LoggedFrame* caller = numberedFrame(event, "caller");
    uint32_t number = countIn(event, "first");
    for (const LoggedEvent& row : event.rows("frames")) {
      const int line = row.number("line") > 0 ? std::min<uint32_t>(countIn(row, "line"), UINT16_MAX)
                                              : LoggedFrame::kNoLine;
      caller = &log_.frames.emplace_back(caller, &numberedMethod(row), countIn(row, "bci"), line,
                                         placeIn(row), row.flag("inlined"));
      frames_[number++] = caller;
    }
  }

  void readCode(const LoggedEvent& event) {
    MachineCode& code = compilationOf(event).code;
    code = {std::string(event.text("cpu")), bytesOfDigits(event.text("bytes")), {}};
    for (const LoggedEvent& row : event.rows("places")) {
      code.places.push_back({countIn(row, "offset"), &numberedMethod(row), countIn(row, "bci")});
    }
  }

  void readSample(const LoggedEvent& event) {
    LoggedSample sample{ms_, nullptr, event.has("method") ? placeIn(event) : kRuntime,
                        countIn(event, "micros") / 1000.0, numberedFrame(event, "frame")};
    const SampledTime time{sample.millis, 1};
    if (sample.place != kRuntime) {
      MethodLog& method = methodOf(event);
      method.sampledMillis[sample.place] += sample.millis;
      method.counts.push_back({ms_, countsIn(event)});
      sample.method = &method;
      // Not every log has stacks.
      if (sample.frame == nullptr)
        sample.frame = &log_.frames.emplace_back(nullptr, &method, std::nullopt, LoggedFrame::kNoLine,
                                                 sample.place, false);
      addSelfTime(*sample.frame, time);
    }
    if (event.has("id")) compilationOf(event).ran += time;
    if (event.has("offset")) compilationOf(event).millisByOffset[countIn(event, "offset")] += sample.millis;
    log_.sampledMillis[sample.place] += sample.millis;
    log_.samples.push_back(sample);
  }

  static void addSelfTime(const LoggedFrame& frame, SampledTime time) {
    MethodLog& method = *frame.method;
    method.self += time;
    method.selfByHost[frame.host().method] += time;
    if (frame.bci) method.selfByBci[*frame.bci] += time;
    if (frame.line != LoggedFrame::kNoLine) method.selfByLine[frame.line] += time;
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
    std::vector<const MethodLog*> callers = {&methodOf(event)};
    for (const LoggedEvent& row : event.rows("calls")) {
      // A call is at most one deeper than the one before it.
      const uint32_t depth = std::min<size_t>(countIn(row, "depth"), callers.size() - 1);
      callers.resize(depth + 1);
      callers.push_back(&methodNamed(row.text("callee"), row.text("calleeLoader")));
      calls.push_back({callers[depth], callers.back(), depth, countIn(row, "bci"), row.flag("inlined"),
                       std::string(row.text("reason")), row.number("frequency"), countIn(row, "bytes")});
    }
  }

  void readRemarks(const LoggedEvent& event) {
    std::vector<Remark>& remarks = compilationOf(event).remarks;
    for (const LoggedEvent& row : event.rows("remarks")) {
      remarks.push_back({&siteOf(row), countIn(row, "bci"), std::string(row.text("kind")),
                         std::string(row.text("subject")), std::string(row.text("detail"))});
    }
  }

  void readDeoptimization(const LoggedEvent& event) {
    compilationOf(event).deoptimizations.push_back({ms_, std::string(event.text("reason")), &siteOf(event),
                                                    countIn(event, "bci"), std::string(event.text("found")),
                                                    std::string(event.text("seen"))});
  }

  void readRetirement(const LoggedEvent& event) {
    Compilation& compilation = compilationOf(event);
    compilation.retiredMs = ms_;
    compilation.retirement = event.text("reason");
    compilation.isEvicted = event.kind() == "evicted";
  }

  void readCounts(const LoggedEvent& event) {
    for (const LoggedEvent& row : event.rows("methods")) {
      MethodLog& method =
          methodNamed(fmt::format("{}::{}", event.text("class"), row.text("name")), event.text("loader"));
      method.bytecodeBytes = countIn(row, "bytecodeBytes");
      method.counts.push_back({ms_, countsIn(row)});
    }
  }

  RunLog& log_;
  double ms_ = 0;
  std::unordered_map<std::string, std::map<std::string, MethodLog*>> byName_;  // And then by the loader.
  std::unordered_map<uint32_t, MethodLog*> byNumber_;
  std::unordered_map<uint32_t, const LoggedFrame*> frames_;
  std::unordered_map<uint32_t, Compilation*> byId_;
};

}  // namespace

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

}  // namespace jkiln::lab
