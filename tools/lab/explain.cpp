#include "tools/lab/commands.h"
#include "tools/lab/story.h"

namespace jkiln::lab {

namespace {

void print(const MethodLog& method, const std::vector<Sentence>& story) {
  fmt::print("{}\n", method.title());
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
    std::vector<Sentence> story = tellStory(log, *method);
    for (auto& [bci, notes] : tellPlaces(*method)) {
      story.push_back({{}, fmt::format("At bytecode {}:", bci), std::move(notes)});
    }
    if (format == Format::Text) print(*method, story);
    for (const Sentence& sentence : story) {
      const Value ms = sentence.ms ? Value(*sentence.ms) : Value();
      table.rows.push_back({method->title(), ms, sentence.text});
      for (const std::string& detail : sentence.details) {
        table.rows.push_back({method->title(), ms, detail});
      }
    }
  }
  if (format != Format::Text) fmt::print("{}", table.render(format));
  return {};
}

}  // namespace jkiln::lab
