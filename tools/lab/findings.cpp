#include "tools/lab/findings.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "tools/lab/story.h"
#include "tools/lab/words.h"

namespace jkiln::lab {

namespace {

constexpr size_t kMostTroubles = 8;
constexpr double kLeastShare = 0.01;
constexpr double kLeastMillis = 10;

constexpr size_t kFailuresOfALoop = 3;
constexpr size_t kExitsOfALoop = 200;
// With more turns than this for each call, a method spends its time in its loops, and a call costs it little.
constexpr double kMostTurnsOfAShortMethod = 8;

double millisBelow(const MethodLog& method, Level level) {
  return std::reduce(method.sampledMillis.begin(), method.sampledMillis.begin() + placeOf(level));
}

class Inspection {
 public:
  explicit Inspection(const RunLog& log) : log_(log) {}

  std::vector<Finding> run() {
    for (const MethodLog& method : log_.methods) {
      findDeoptimizationLoop(method);
      findRefusal(method);
      findDeclinedCode(method);
    }
    findCalls();
    std::ranges::sort(troubles_, std::greater(), &Finding::millis);
    troubles_.resize(std::min(troubles_.size(), kMostTroubles));
    return std::move(troubles_);
  }

 private:
  bool matters(double millis) const {
    return millis >= std::max(kLeastMillis, kLeastShare * log_.totalMillis());
  }

  void add(const MethodLog& method, double millis, std::string text) {
    if (matters(millis)) troubles_.push_back({&method, millis, std::move(text)});
  }

  void findDeoptimizationLoop(const MethodLog& method) {
    size_t failures = 0;
    size_t exits = 0;
    double millis = millisBelow(method, Level::Quick);
    std::optional<ExitGroup> commonest;
    for (const Compilation* compilation : method.compilations) {
      failures += compilation->hasFailed() ? 1 : 0;
      millis += compilation->hasFailed() ? compilation->compileMillis() : 0;
      for (const ExitGroup group : groupExits(*compilation)) {
        if (!group.first->isFailure()) continue;
        exits += group.count;
        if (!commonest || group.count >= commonest->count) commonest = group;
      }
    }
    if (!commonest || (failures < kFailuresOfALoop && exits < kExitsOfALoop)) return;
    add(method, millis,
        fmt::format("keeps deoptimizing: it left compiled code {} and lost it {}, most often at bytecode "
                    "{}{}, where {}.",
                    counted(exits, "time"), counted(failures, "time"), commonest->first->bci,
                    commonest->first->site != &method ? " of " + commonest->first->site->title() : "",
                    groundsOf(*commonest->first)));
  }

  void findRefusal(const MethodLog& method) {
    if (!method.excludingOption.empty()) {
      add(method, method.totalMillis(),
          fmt::format("is hot, but the option {} excludes it.", method.excludingOption));
      return;
    }
    for (const Compilation* refused : method.compilations) {
      if (!refused->isRefused || method.bestLevel() >= refused->level) continue;
      add(method, millisBelow(method, refused->level),
          fmt::format("is hot, but was refused by {}: {}.", compilerOf(refused->level), refused->reason));
      return;
    }
  }

  void findDeclinedCode(const MethodLog& method) {
    if (method.declined.empty() || std::ranges::any_of(method.compilations, &Compilation::isRestored)) return;
    const Declined& best = *std::ranges::max_element(method.declined, {}, &Declined::level);
    add(method, millisBelow(method, best.level) + method.compileMillis(),
        fmt::format("had its stored code declined {}: {}.", counted(method.declined.size(), "time"),
                    groundsOf(best)));
  }

  // The newest verdict on that call in code of that level.
  static const InlinedCall* verdictOn(const MethodLog& host, size_t place, const MethodLog& caller,
                                      uint32_t bci) {
    const InlinedCall* verdict = nullptr;
    for (const Compilation* compilation : host.compilations) {
      if (placeOf(compilation->level) != place) continue;
      for (const InlinedCall& call : compilation->calls) {
        if (call.caller == &caller && call.bci == bci && !call.isInlined) verdict = &call;
      }
    }
    return verdict;
  }

  // The time that each call in optimized code takes: to make it, and in what it reaches if that is short.
  void findCalls() {
    struct Call {
      const LoggedFrame* frame = nullptr;
      double millis = 0;
    };
    std::map<std::tuple<size_t, uint32_t>, Call> calls;
    const auto charge = [&](const LoggedFrame* frame, double millis) {
      if (frame == nullptr || !frame->bci || frame->place >= kLevelCount ||
          keepsCounts(static_cast<Level>(frame->place)))
        return;
      Call& call = calls[{frame->method->index, *frame->bci}];
      call.millis += millis;
      if (call.frame == nullptr || frame->place >= call.frame->place) call.frame = frame;
    };
    for (const LoggedSample& sample : log_.samples) {
      if (sample.place >= kLevelCount || sample.frame == nullptr) continue;
      charge(sample.frame, sample.millis);
      const LoggedFrame& callee = sample.frame->host();
      const jit::Counters counts = callee.method->finalCounts();
      if (counts.loops <= kMostTurnsOfAShortMethod * counts.calls) charge(callee.caller, sample.millis);
    }
    for (const auto& [site, call] : calls) {
      if (!matters(call.millis)) continue;
      const LoggedFrame& frame = *call.frame;
      const InlinedCall* verdict = verdictOn(*frame.host().method, frame.place, *frame.method, *frame.bci);
      if (verdict == nullptr) continue;
      const std::string place = frame.line != LoggedFrame::kNoLine ? describeLine(*frame.method, frame.line)
                                                                   : fmt::format("bytecode {}", *frame.bci);
      add(*frame.method, call.millis,
          fmt::format("has a hot call of {} at {} that is not inlined: {}.", verdict->callee->title(), place,
                      groundsOf(*verdict)));
    }
  }

  const RunLog& log_;
  std::vector<Finding> troubles_;
};

}  // namespace

std::vector<Finding> findingsOf(const RunLog& log) {
  std::vector<Finding> findings = Inspection(log).run();
  const auto hottest =
      std::ranges::max_element(log.methods, {}, [](const MethodLog& each) { return each.self.millis; });
  if (hottest == log.methods.end() || hottest->self.millis == 0) return findings;
  findings.insert(findings.begin(),
                  {&*hottest, hottest->self.millis,
                   fmt::format("takes the most time: {}, or {:.0f}%.{}", describe(hottest->self),
                               100 * hottest->self.millis / log.totalMillis(), tellWhereTimeWent(*hottest))});
  return findings;
}

}  // namespace jkiln::lab
