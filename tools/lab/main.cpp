// The command line of jkiln-lab. CLI11 throws, so this file alone is compiled with exceptions.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <span>

#include "runtime/base/options.h"
#include "tools/lab/commands.h"

namespace jkiln::lab {
namespace {

constexpr std::string_view kProgramNote = "After --, give the arguments of java that run the program.";
constexpr unsigned kMostRuns = 10'000;

class CommandLine {
 public:
  // What follows "--" is the program's, and must reach it as it is.
  explicit CommandLine(std::span<char*> words) {
    const auto dashes = std::ranges::find(words, std::string_view("--"));
    own_ = {words.begin(), dashes};
    if (dashes != words.end()) program_.assign(dashes + 1, words.end());
    app_.require_subcommand(1);
    addCompare();
    addSweep();
    addExplain();
    addSimulate();
    addReport();
    addDump();
  }

  int run() {
    CLI11_PARSE(app_, static_cast<int>(own_.size()), own_.data());
    return exitStatusOf("jkiln-lab", result_);
  }

 private:
  template <typename Options>
  CLI::App& add(const std::string& name, const std::string& purpose, Options& options,
                Result<> (*command)(const Options&, Format)) {
    CLI::App& app = *app_.add_subcommand(name, purpose);
    CLI::Option* json = app.add_flag_callback("--json", [this] { format_ = Format::Json; }, "Print JSON");
    app.add_flag_callback("--csv", [this] { format_ = Format::Csv; }, "Print CSV")->excludes(json);
    app.callback([=, this, &options] { result_ = command(options, format_); });
    return app;
  }

  void addRuns(CLI::App& app, unsigned& runs, Arguments& program) {
    app.add_option("--runs", runs, "How often each is run")
        ->check(CLI::Range(1U, kMostRuns))
        ->capture_default_str();
    app.footer(std::string(kProgramNote));
    app.parse_complete_callback([this] {
      if (program_.empty()) throw CLI::ValidationError(std::string(kProgramNote));
    });
    program = program_;
  }

  void addCompare() {
    CLI::App& app = add("compare", "Time a program under each tier and under HotSpot", compare_, compare);
    app.add_option("--against", compare_.against,
                   "The java to compare with; by default that of the JDK in use");
    app.add_option("--tiers", compare_.tiers, "Only these, separated by commas")
        ->delimiter(',')
        ->check(CLI::IsMember(CompareOptions().tiers));
    addRuns(app, compare_.runs, compare_.program);
  }

  void addSweep() {
    CLI::App& app =
        add("sweep", "Time a program under several policies, or values of one parameter", sweep_, sweep);
    app.add_option("--policy", sweep_.policies, "As in -XX:Policy; repeat it for more. By default all");
    CLI::Option* parameter = app.add_option("--parameter", sweep_.parameter, "The key to vary");
    CLI::Option* values = app.add_option("--values", sweep_.values, "Its values, separated by commas")
                              ->delimiter(',')
                              ->needs(parameter);
    app.add_option("--range", sweep_.range, "Its values as FIRST:LAST:COUNT, in steps of one factor")
        ->needs(parameter)
        ->excludes(values);
    app.add_option("-o,--plot", sweep_.plot, "Write a plot to this HTML file");
    addRuns(app, sweep_.runs, sweep_.program);
  }

  void addExplain() {
    CLI::App& app = add("explain", "Tell why and when a method was compiled, or was not", explain_, explain);
    app.add_option("log", explain_.log, "A file written by -XX:EventLog")->required();
    app.add_option("method", explain_.method, "As Class.method or package.Class::method(descriptor)")
        ->required();
  }

  void addSimulate() {
    CLI::App& app =
        add("simulate", "Predict from a log what other policies would have done", simulate_, simulate);
    app.add_option("log", simulate_.log, "A file written by -XX:EventLog")->required();
    app.add_option("--policy", simulate_.policies, "As in -XX:Policy; repeat it for more")
        ->required()
        ->allow_extra_args(false);
    app.add_flag("--list", simulate_.listsCompilations, "Print each predicted compilation");
  }

  void addReport() {
    CLI::App& app = add("report", "Show runs on one HTML page, or print their methods", report_, report);
    app.add_option("logs", report_.logs, "Files written by -XX:EventLog")->required();
    app.add_option("-o,--output", report_.page, "The page to write");
    app.add_option("-s,--source-path", report_.sourcePath,
                   "Folders and archives of sources, with colons between");
    app.add_option("-c,--class-path", report_.classPath, "For classes that are no longer where the log says");
  }

  void addDump() {
    CLI::App& app = add("dump", "Show a class file, or a method from bytecode to assembly", dump_, dump);
    app.add_option("target", dump_.target, "CLASS, CLASS.METHOD or FILE.class")->required();
    app.add_option("-c,--class-path", dump_.classPath,
                   "By default the program's, else CLASSPATH, else this folder");
    app.footer(
        "With the arguments of java after --, it runs that program and shows each compilation of the "
        "method.");
    dump_.program = program_;
  }

  CLI::App app_{"Compares jkiln's interpreter and compilers, and studies which methods get compiled.",
                "jkiln-lab"};
  std::span<char*> own_;
  Arguments program_;
  Format format_ = Format::Text;
  Result<> result_;
  CompareOptions compare_;
  SweepOptions sweep_;
  ExplainOptions explain_;
  SimulateOptions simulate_;
  ReportOptions report_;
  DumpOptions dump_;
};

}  // namespace
}  // namespace jkiln::lab

int main(int count, char** words) {
  return jkiln::lab::CommandLine({words, static_cast<size_t>(count)}).run();
}
