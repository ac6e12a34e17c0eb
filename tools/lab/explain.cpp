#include <algorithm>
#include <map>

#include "tools/lab/commands.h"
#include "tools/lab/payback.h"

// A method's story, in sentences.
namespace jkiln::lab {
namespace {

using Glossary = std::map<std::string_view, std::string_view>;

// With the value and the limit.
const Glossary kMeasures = {
    {"counts", "its counts came to {:.3g} times the threshold, and {:.3g} were needed"},
    {"counts-and-queue",
     "its counts came to {:.3g} times the threshold, and the queue's length asked for {:.3g}"},
    {"profile-maturity",
     "its profile had {:.3g} times the usual counts, and {:.3g} were needed to speculate"},
    {"surveyed", "its survey had ended"},
    {"gain-millis", "the next level was expected to save {:.3g} ms, at a price of {:.3g} ms"},
    {"sampled-millis", "samples had found it running for {:.3g} ms, and {:.3g} ms were needed"},
    {"share", "its share of the recent samples was {:.3g}, and {:.3g} was needed"},
    {"idle-millis", "it had not been seen to run for {:.0f} ms, and {:.0f} ms are allowed"},
    {"earlier-run", "the policy followed the earlier run"},
    {"first-call", "every method is compiled at its first call"},
    {"unloading", "a collection was about to look for dead classes"},
};

const Glossary kInlineReasons = {
    {"forced", "the library asks for it"},
    {"trivial", "it is no larger than a call"},
    {"small", "it is small"},
    {"hot", "the call is frequent"},
    {"no-code", "it has no bytecode to inline"},
    {"forbidden", "the library forbids it"},
    {"too-deep", "it is nested too deeply"},
    {"recursive", "it is recursive"},
    {"too-cold", "the call is rare"},
    {"too-large", "it is too large for how often it is called"},
    {"compiled-large", "it has large code of its own"},
    {"has-loop", "its loop runs faster in code of its own"},
    {"over-budget", "the compilation had grown too large"},
};

const Glossary kExits = {
    {"unreached", "it took a path that the profile had never seen"},
    {"unresolved", "it needed a reference that was not yet resolved"},
    {"uninitialized", "it needed a class that was not yet initialized"},
    {"null-check", "a reference was null"},
    {"range-check", "an index was out of bounds"},
    {"zero-divisor", "a divisor was zero"},
    {"negative-size", "an array's size was negative"},
    {"cast-check", "a cast failed"},
    {"array-store", "an array was not of the class that was guessed"},
    {"class-guess", "an object was of a class that the profile had not seen"},
    {"loop-guess", "a check that was moved ahead of a loop failed"},
    {"context-guess", "a path or a class came that the survey had not seen for this caller"},
    {"yielded", "a virtual thread yielded under code that was tied to one carrier"},
    {"long-loop", "a loop was too long to run without a poll"},
    {"intrinsic-guess", "the arguments of an intrinsic were unusual"},
    {"shared-exit", "one of several guesses that share an exit failed"},
    {"exception", "an exception reached a handler that was not compiled"},
    {"locking", "monitors were not used in nested pairs"},
    {"invalidated", "the code was no longer to be used"},
    {"stress", "-XX:Stress asked for it"},
    {"replaced", "better code took its place"},
    {"resolved", "the references that it kept looking up were resolved"},
    {"unloaded", "a class that it used was unloaded"},
    {"cache-full", "the code cache was full, and it was among the longest idle"},
};

// With the subject.
const Glossary kObjections = {
    {"changed-class", "the class {} is not the one that it was compiled for"},
    {"changed-link", "a name in {} leads to something else now"},
    {"changed-constant", "a constant in {} has another value"},
    {"new-subclass", "it assumed that there was no class below, or method overriding, {}"},
    {"not-yet-known", "by the end of the run {} was still not loaded, initialized or linked as it needs"},
    {"other-machine", "it is for another VM build, JDK, processor or mode"},
    {"tier-off", "-XX:Tiers rules its compiler out"},
    {"one-thread", "a virtual thread has yielded under the method, and it is tied to one carrier"},
    {"kept-failing", "its guesses kept failing in an earlier run"},
    {"damaged", "its record is damaged"},
    {"too-late", "the run ended just as it came to fit"},
    {"not-installed", "{}"},
};

std::string_view lookUp(const Glossary& glossary, std::string_view reason) {
  const auto found = glossary.find(reason);
  return found != glossary.end() ? found->second : reason;
}

std::string_view compilerOf(Level level) {
  if (level == Level::Llvm) return "LLVM";
  if (level == Level::Surveying) return "the quick compiler, as a survey for LLVM";
  return level == Level::Profiling ? "the quick compiler, with counters" : "the quick compiler";
}

std::string subjectOf(std::optional<uint32_t> osrBci) {
  return osrBci ? fmt::format("its loop at bytecode {}", *osrBci) : "it";
}

struct Sentence {
  std::optional<double> ms;
  std::string text;
  std::vector<std::string> details = {};
};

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
      say({}, fmt::format("It has {} bytes of bytecode. {} calls and {} turns of its loops were counted{}.",
                          method_.bytecodeBytes, counts.calls, counts.loops,
                          keepsCounts(method_.bestLevel()) ? "" : " before it got code that does not count"));
    }
    std::string places;
    for (size_t place = 0; place < kPlaceNames.size(); ++place) {
      if (method_.sampledMillis[place] == 0) continue;
      places += fmt::format("{}{:.0f} ms {}", places.empty() ? "" : ", ", method_.sampledMillis[place],
                            kPlaceNames[place]);
    }
    say({}, places.empty() ? "No sample found it running."
                           : fmt::format("Samples found it running for {}.", places));
    if (method_.compilations.empty()) say({}, fmt::format("It was never compiled: {}.", whyNever()));
    if (const double missed = missedMillis(log_, method_); missed > 0) {
      say({}, fmt::format("The best tier would have saved about {:.0f} ms more than it cost.", missed));
    }
  }

  std::string whyNever() const {
    if (log_.policy.empty()) return "the run had -Xint";
    if (method_.bytecodeBytes == 0) return "it was never interpreted, or it is native";
    if (method_.decisions.empty()) {
      return fmt::format(
          "it ran too little after start-up for the policy {} to be asked, or an option excluded it",
          log_.policy);
    }
    if (method_.decisions.back().action == "queue") return "the program ended while it was in the queue";
    return fmt::format("it did not earn it under the policy {}", log_.policy);
  }

  void tellDecision(const LoggedDecision& decision) {
    const auto measure = kMeasures.find(decision.reason);
    const std::string grounds =
        measure != kMeasures.end()
            ? fmt::format(fmt::runtime(measure->second), decision.value, decision.limit)
            : fmt::format("{} was {:.3g}, against a limit of {:.3g}", decision.reason, decision.value,
                          decision.limit);
    const std::string subject = subjectOf(decision.osrBci);
    std::string action = fmt::format("left {} as it was", subject);
    if (decision.action == "queue")
      action = fmt::format("queued {} for {}", subject, compilerOf(decision.level));
    if (decision.action == "drop") action = fmt::format("took {} out of the queue", subject);
    say(decision.ms, fmt::format("After {} calls and {} turns, the policy {}: {}.", decision.counts.calls,
                                 decision.counts.loops, action, grounds));
  }

  void tellDeclined(const Declined& declined) {
    const auto known = kObjections.find(declined.reason);
    const std::string grounds = known != kObjections.end()
                                    ? fmt::format(fmt::runtime(known->second), declined.subject)
                                    : declined.reason;
    say(declined.ms, fmt::format("The store's {} code for {} was not used: {}.", nameOf(declined.level),
                                 subjectOf(declined.osrBci), grounds));
  }

  void tellCompilation(const Compilation& compilation) {
    const std::string subject = subjectOf(compilation.osrBci);
    if (compilation.isRefused) {
      say(compilation.ms, fmt::format("A compilation of {} by {} gave no code: {}.", subject,
                                      compilerOf(compilation.level), compilation.reason));
      return;
    }
    if (compilation.isRestored) {
      say(compilation.ms,
          fmt::format(
              "The store had {} bytes of {} code for {}, which were checked and installed in {:.2f} ms.",
              compilation.codeBytes, nameOf(compilation.level), subject, compilation.wallMillis));
      return tellEnd(compilation);
    }
    Sentence& sentence =
        say(compilation.ms,
            fmt::format("After {:.1f} ms in the queue, {} was compiled by {}, in {:.2f} ms, to {} bytes. {}",
                        compilation.waitedMillis, subject, compilerOf(compilation.level),
                        compilation.cpuMillis, compilation.codeBytes, worthOf(compilation)));
    for (const InlinedCall& call : compilation.calls) {
      sentence.details.push_back(fmt::format("{:{}}{} {} at {}: {} ({} bytes, {:.2g} calls an entry)", "",
                                             2 * call.depth, call.isInlined ? "inlined" : "calls",
                                             call.callee->name, call.bci, lookUp(kInlineReasons, call.reason),
                                             call.bytes, call.frequency));
    }
    tellEnd(compilation);
  }

  static std::string worthOf(const Compilation& compilation) {
    const Payback payback = paybackOf(compilation);
    if (payback == Payback::Unclear) return "Samples are too coarse to tell whether that paid.";
    return fmt::format("That code ran for {:.0f} ms and saved about {:.0f} ms, so it {}.",
                       compilation.sampledMillis, savedMillis(compilation),
                       payback == Payback::Paid ? "paid" : "was wasted");
  }

  void tellEnd(const Compilation& compilation) {
    const std::string_view code = nameOf(compilation.level);
    std::map<std::tuple<std::string_view, const MethodLog*, uint32_t>, std::pair<double, size_t>> exits;
    for (const Deoptimization& exit : compilation.deoptimizations) {
      ++exits.try_emplace({exit.reason, exit.site, exit.bci}, exit.ms, 0).first->second.second;
    }
    for (const auto& [where, when] : exits) {
      const auto [reason, site, bci] = where;
      say(when.first, fmt::format("The {} code deoptimized at bytecode {}{}{}: {}.", code, bci,
                                  site == &method_ ? "" : " of " + site->name,
                                  when.second == 1 ? "" : fmt::format(", {} times", when.second),
                                  lookUp(kExits, reason)));
    }
    if (!compilation.retiredMs) return;
    const bool brokeAssumption = compilation.retirement == "invalidated";
    say(compilation.retiredMs,
        fmt::format("The {} code was {}: {}.", code, compilation.isEvicted ? "evicted" : "retired",
                    brokeAssumption ? "a new class or a call site's new target broke one of its assumptions"
                                    : lookUp(kExits, compilation.retirement)));
  }

  void tellInliningElsewhere() {
    constexpr size_t kMostNamed = 10;
    std::map<std::string_view, size_t> hosts;
    for (const Compilation& compilation : log_.compilations) {
      for (const InlinedCall& call : compilation.calls) {
        if (call.callee == &method_ && call.isInlined) ++hosts[compilation.method->name];
      }
    }
    if (hosts.empty()) return;
    Sentence& sentence = say({}, fmt::format("It was inlined into {} {}, where its time counts as theirs.",
                                             hosts.size(), hosts.size() == 1 ? "method" : "methods"));
    for (const auto& [host, count] : hosts) {
      sentence.details.emplace_back(sentence.details.size() < kMostNamed ? host : "...");
      if (sentence.details.size() > kMostNamed) break;
    }
  }

  const RunLog& log_;
  const MethodLog& method_;
  std::vector<Sentence> sentences_;
};

void print(const MethodLog& method, const std::vector<Sentence>& story) {
  fmt::print("{}\n", method.name);
  for (const Sentence& sentence : story) {
    fmt::print("  {}{}\n", sentence.ms ? fmt::format("{:9.1f} ms  ", *sentence.ms) : "", sentence.text);
    for (const std::string& detail : sentence.details) {
      fmt::print("{:{}}{}\n", "", sentence.ms ? 18 : 4, detail);
    }
  }
}

}  // namespace

Result<> explain(const ExplainOptions& options, Format format) {
  const RunLog log = LAB_TRY(RunLog::read(options.log));
  const std::vector<const MethodLog*> methods = log.find(options.method);
  if (methods.empty()) {
    return failure("no method {} ran in {}; name one as Class.method, or list all with `jkiln-lab report {}`",
                   options.method, options.log, options.log);
  }
  Table table{.columns = {{"method", ""}, {"ms", ""}, {"text", ""}}};
  for (const MethodLog* method : methods) {
    const std::vector<Sentence> story = Story(log, *method).tell();
    if (format == Format::Text) print(*method, story);
    for (const Sentence& sentence : story) {
      const Value ms = sentence.ms ? Value(*sentence.ms) : Value();
      table.rows.push_back({method->name, ms, sentence.text});
      for (const std::string& detail : sentence.details) {
        table.rows.push_back({method->name, ms, detail});
      }
    }
  }
  if (format != Format::Text) fmt::print("{}", table.render(format));
  return {};
}

}  // namespace jkiln::lab
