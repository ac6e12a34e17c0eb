#include "tools/lab/story.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "tools/lab/payback.h"
#include "tools/lab/words.h"

namespace jkiln::lab {

namespace {

// At this count a method wakes the compiler.
constexpr uint32_t kCountsThatAreNoticed = 10'000;

size_t countCompiled(const MethodLog& method) {
  return std::ranges::count(method.compilations, false, &Compilation::isRestored);
}

size_t countWasted(const MethodLog& method) {
  return std::ranges::count_if(method.compilations,
                               [](const Compilation* each) { return paybackOf(*each) == Payback::Wasted; });
}

template <typename Key>
const std::pair<const Key, SampledTime>& hottestOf(const std::map<Key, SampledTime>& times) {
  return *std::ranges::max_element(times, {}, [](const auto& row) { return row.second.millis; });
}

class Story {
 public:
  Story(const RunLog& log, const MethodLog& method) : log_(log), method_(method) {}

  std::vector<Sentence> tell() {
    summarize();
    const size_t summaryLength = sentences_.size();
    std::ranges::for_each(method_.decisions, [&](const LoggedDecision& each) { tellDecision(each); });
    std::ranges::for_each(method_.compilations, [&](const Compilation* each) { tellCompilation(*each); });
    std::ranges::for_each(method_.declined, [&](const Declined& each) { tellDeclined(each); });
    std::ranges::sort(std::span(sentences_).subspan(summaryLength), {}, &Sentence::ms);
    tellInliningElsewhere();
    return std::move(sentences_);
  }

 private:
  Sentence& say(std::optional<double> ms, std::string text) {
    return sentences_.emplace_back(ms, std::move(text));
  }

  void summarize() {
    const jit::Counters counts = method_.finalCounts();
    if (!method_.counts.empty()) {
      say({}, fmt::format("It has {} bytes of bytecode. {} and {} of its loops were counted{}.",
                          method_.bytecodeBytes, counted(counts.calls, "call"), counted(counts.loops, "turn"),
                          keepsCounts(method_.bestLevel()) ? "" : " before it got code that does not count"));
    }
    tellTime();
    if (method_.compilations.empty()) say({}, fmt::format("It was never compiled: {}.", whyNever()));
    if (const size_t wasted = countWasted(method_); wasted != 0 && paybackOf(method_) == Payback::Paid) {
      say({},
          fmt::format("Compiling it paid on the whole, although {} of its {} saved less than {} cost.",
                      wasted, counted(countCompiled(method_), "compilation"), wasted == 1 ? "it" : "they"));
    }
    if (const double missed = missedMillis(log_, method_); missed > 0) {
      say({}, fmt::format("The best tier would have saved about {:.0f} ms more than it cost.", missed));
    }
  }

  void tellTime() {
    std::vector<std::string> places;
    for (size_t place = 0; place < kPlaceNames.size(); ++place) {
      if (method_.sampledMillis[place] != 0)
        places.push_back(fmt::format("{:.0f} ms {}", method_.sampledMillis[place], kPlaceNames[place]));
    }
    if (method_.self.samples == 0 && places.empty()) say({}, "No sample found it running.");
    if (method_.self.samples != 0)
      say({}, fmt::format("It took {} itself.{}", describe(method_.self), tellWhereTimeWent(method_)));
    if (!places.empty())
      say({},
          fmt::format("Its own code, with all that is inlined there, ran for {}.", fmt::join(places, ", ")));
  }

  std::string whyNever() const {
    if (method_.finalPlace() == kNative) return "it is native";
    if (log_.policy.empty()) return "the run had -Xint";
    if (!method_.excludingOption.empty())
      return fmt::format("the option {} excluded it", method_.excludingOption);
    if (method_.bytecodeBytes == 0)
      return method_.hosts.empty() ? "it was never interpreted" : "it ran only where it was inlined";
    if (!method_.decisions.empty()) {
      return method_.decisions.back().action == "queue"
                 ? "the program ended while it was in the queue"
                 : fmt::format("it did not earn it under the policy {}", log_.policy);
    }
    const jit::Counters counts = method_.finalCounts();
    if (std::max(counts.calls, counts.loops) >= kCountsThatAreNoticed)
      return "the policy was never asked about it, as happens while the VM boots, under a debugger, or by an "
             "option";
    return fmt::format("it ran too little after start-up for the policy {} to be asked", log_.policy);
  }

  void tellDecision(const LoggedDecision& decision) {
    const std::string subject = subjectOf(decision.osrBci);
    std::string action = fmt::format("left {} as it was", subject);
    if (decision.action == "queue")
      action = fmt::format("queued {} for {}", subject, compilerOf(decision.level));
    if (decision.action == "drop") action = fmt::format("took {} out of the queue", subject);
    say(decision.ms, fmt::format("After {} calls and {} turns, the policy {}: {}.", decision.counts.calls,
                                 decision.counts.loops, action, groundsOf(decision)));
  }

  void tellDeclined(const Declined& declined) {
    say(declined.ms, fmt::format("The store's {} code for {} was not used: {}.", nameOf(declined.level),
                                 subjectOf(declined.osrBci), groundsOf(declined)));
  }

  void tellCompilation(const Compilation& compilation) {
    const std::string subject = subjectOf(compilation.osrBci);
    if (compilation.isRefused) {
      say(compilation.ms, fmt::format("A compilation of {} by {} gave no code: {}.", subject,
                                      compilerOf(compilation.level), compilation.reason));
      return;
    }
    Sentence& sentence = say(
        compilation.ms,
        compilation.isRestored
            ? fmt::format(
                  "The store had {} bytes of {} code for {}, which were checked and installed in {:.2f} ms.",
                  compilation.codeBytes, nameOf(compilation.level), subject, compilation.wallMillis)
            : fmt::format(
                  "After {:.1f} ms in the queue, {} was compiled by {}, in {:.2f} ms, to {} bytes. {}",
                  compilation.waitedMillis, subject, compilerOf(compilation.level), compilation.cpuMillis,
                  compilation.codeBytes, worthOf(compilation)));
    for (const InlinedCall& call : compilation.calls) {
      const std::string size = call.bytes != 0 ? fmt::format("{} bytes, ", call.bytes) : "";
      const std::string times =
          fmt::format(call.frequency < 10 ? fmt::runtime("{:.2g}") : fmt::runtime("{:.0f}"), call.frequency);
      sentence.details.push_back(fmt::format("{:{}}{} {} at {}: {} ({}{} calls an entry)", "", 2 * call.depth,
                                             call.isInlined ? "inlined" : "calls", call.callee->title(),
                                             call.bci, groundsOf(call), size, times));
    }
    tellEnd(compilation);
  }

  static std::string worthOf(const Compilation& compilation) {
    const Payback payback = paybackOf(compilation);
    if (payback == Payback::Unclear)
      return fmt::format("With {} in it, there is no telling whether that paid.",
                         counted(compilation.ran.samples, "sample"));
    if (compilation.level == Level::Surveying)
      return fmt::format("With the code that it was for, it {}.",
                         payback == Payback::Paid ? "paid" : "was wasted");
    return fmt::format("That code ran for {} and saved about {:.0f} ms, so it {}.", describe(compilation.ran),
                       savedMillis(compilation), payback == Payback::Paid ? "paid" : "was wasted");
  }

  void tellEnd(const Compilation& compilation) {
    const std::string_view code = nameOf(compilation.level);
    for (const auto [exit, count] : groupExits(compilation)) {
      say(exit->ms, fmt::format("The {} code deoptimized at bytecode {}{}{}: {}.", code, exit->bci,
                                exit->site == &method_ ? "" : " of " + exit->site->title(),
                                count == 1 ? "" : fmt::format(", {} times", count), groundsOf(*exit)));
    }
    if (compilation.retiredMs) {
      say(compilation.retiredMs,
          fmt::format("The {} code was {}: {}.", code, compilation.isEvicted ? "evicted" : "retired",
                      endOf(compilation)));
    }
  }

  void tellInliningElsewhere() {
    std::set<std::string> hosts;
    for (const Compilation* host : method_.hosts) {
      hosts.insert(host->method->title());
    }
    if (!hosts.empty())
      say({}, fmt::format("It was inlined into {}.", counted(hosts.size(), "method"))).details = {
          hosts.begin(), hosts.end()};
  }

  const RunLog& log_;
  const MethodLog& method_;
  std::vector<Sentence> sentences_;
};

}  // namespace

std::vector<Sentence> tellStory(const RunLog& log, const MethodLog& method) {
  return Story(log, method).tell();
}

std::map<uint32_t, std::vector<std::string>> tellPlaces(const MethodLog& method) {
  std::map<std::pair<uint32_t, std::string>, std::set<Level>> levels;
  for (const auto* list : {&method.compilations, &method.hosts}) {
    for (const Compilation* compilation : *list) {
      const auto note = [&](uint32_t bci, std::string text) {
        levels[{bci, std::move(text)}].insert(compilation->level);
      };
      for (const InlinedCall& call : compilation->calls) {
        if (call.caller == &method) note(call.bci, describe(call));
      }
      for (const Remark& remark : compilation->remarks) {
        if (remark.site == &method) note(remark.bci, describe(remark));
      }
      for (const auto [exit, count] : groupExits(*compilation)) {
        if (exit->site == &method && exit->isFailure()) note(exit->bci, "Deoptimized: " + groundsOf(*exit));
      }
    }
  }
  std::map<uint32_t, std::vector<std::string>> places;
  for (const auto& [place, atLevels] : levels) {
    std::vector<std::string_view> names;
    std::ranges::transform(atLevels, std::back_inserter(names), [](Level level) { return nameOf(level); });
    places[place.first].push_back(fmt::format("{} ({}).", place.second, fmt::join(names, ", ")));
  }
  return places;
}

std::string tellWhereTimeWent(const MethodLog& method) {
  if (method.selfByBci.empty()) return "";
  std::string text;
  if (!method.selfByLine.empty()) {
    const auto& [line, time] = hottestOf(method.selfByLine);
    text = fmt::format(" Its hottest line is {}, with {:.0f}% of that.", describeLine(method, line),
                       100 * time.millis / std::max(method.self.millis, 1e-3));
  }
  if (const MethodLog* host = hottestOf(method.selfByHost).first; host != &method)
    text += fmt::format(" It ran mostly inlined in {}.", host->title());
  return text;
}

std::vector<ExitGroup> groupExits(const Compilation& compilation) {
  std::vector<ExitGroup> groups;
  std::map<std::tuple<std::string_view, const MethodLog*, uint32_t, std::string_view>, size_t> indices;
  for (const Deoptimization& exit : compilation.deoptimizations) {
    const auto [row, isNew] =
        indices.try_emplace({exit.reason, exit.site, exit.bci, exit.foundClass}, groups.size());
    if (isNew) groups.push_back({&exit, 0});
    ++groups[row->second].count;
  }
  return groups;
}

std::string paybackName(const MethodLog& method) {
  if (countCompiled(method) == 0) return "";
  const Payback payback = paybackOf(method);
  const size_t wasted = payback != Payback::Wasted ? countWasted(method) : 0;
  return wasted == 0 ? std::string(nameOf(payback)) : fmt::format("{}, {} wasted", nameOf(payback), wasted);
}

}  // namespace jkiln::lab
