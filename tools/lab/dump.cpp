#include <cerrno>
#include <cstring>

#include "classfile/descriptor.h"
#include "classfile/modified_utf8.h"
#include "classfile/scratch_arena.h"
#include "runtime/base/os.h"
#include "tools/lab/class_finder.h"
#include "tools/lab/commands.h"
#include "tools/lab/javap/listing.h"
#include "tools/lab/run_log.h"

namespace jkiln::lab {
namespace {

struct Target {
  FoundClass found;
  std::string method = {};  // Empty for the whole class.
};

struct Part {
  std::string subject;
  std::string stage;
  std::string text;
};

Result<Target> findTarget(const std::string& text, const std::string& classPath) {
  if (text.ends_with(".class")) {
    std::optional<std::string> bytes = os::readFile(text);
    if (!bytes) return failure("cannot read {}: {}", text, std::strerror(errno));
    return Target{{text, std::move(*bytes)}};
  }
  FileFinder files;
  if (auto found = LAB_TRY(files.findClass(text, classPath))) return Target{std::move(*found)};
  const bool hasColons = text.contains("::");
  if (const size_t end = hasColons ? text.find("::") : text.rfind('.'); end != std::string::npos) {
    if (auto found = LAB_TRY(files.findClass(text.substr(0, end), classPath))) {
      return Target{std::move(*found), text.substr(end + (hasColons ? 2 : 1))};
    }
  }
  return failure("{} names no class of the JDK or of the class path '{}'; --class-path gives another", text,
                 classPath);
}

Result<std::vector<Part>> compilationsOf(const std::string& pattern, const Arguments& program) {
  const ScratchFolder scratch = LAB_TRY(ScratchFolder::create());
  const std::string logPath = scratch.file("events.jsonl");
  std::vector<Contender> run = {
      {"jkiln", {LAB_TRY(findJkiln()), kNoStore, "-XX:EventLog=" + logPath, "-XX:PrintIR=" + pattern}}};
  LAB_TRY(runInTurns(run, program, 1, scratch));
  const RunLog log = LAB_TRY(RunLog::read(logPath));
  if (log.listings.empty()) {
    return failure(
        "the run did not compile {} on its own; `jkiln-lab explain` tells why, and -Xcomp forces it",
        pattern);
  }
  std::vector<Part> parts;
  for (const Listing& listing : log.listings) {
    const std::string loop = listing.osrBci ? fmt::format(", loop at {}", *listing.osrBci) : "";
    parts.push_back({listing.method->title(),
                     fmt::format("{}{}, {}", nameOf(listing.level), loop, listing.stage), listing.text});
  }
  return parts;
}

void print(const std::vector<Part>& parts, Format format) {
  Table table{.columns = {{"subject", ""}, {"stage", ""}, {"text", ""}}};
  for (const Part& part : parts) {
    table.rows.push_back({part.subject, part.stage, part.text});
    if (format == Format::Text) fmt::print("--- {}, {}\n{}", part.subject, part.stage, part.text);
  }
  if (format != Format::Text) fmt::print("{}", table.render(format));
}

}  // namespace

Result<> dump(const DumpOptions& options, Format format) {
  const Target target = LAB_TRY(findTarget(
      options.target, options.classPath.empty() ? classPathOf(options.program) : options.classPath));
  classfile::ScratchArena arena;
  const auto parsed = classfile::parseClassFile(classfile::asBytes(target.found.bytes),
                                                {.expectedName = target.found.source, .previewEnabled = true},
                                                arena.allocator());
  if (!parsed) return failure("{}", parsed.error().message);
  const classfile::ClassFile& file = **parsed;
  const std::string className = classfile::toStandardUtf8(classfile::dottedName(file.name));

  std::vector<Part> parts;
  if (target.method.empty()) parts.push_back({className, target.found.source, javap::listClass(file)});
  for (const classfile::MethodInfo& method : file.methods) {
    if (classfile::toStandardUtf8(method.name) != target.method) continue;
    const std::string name =
        fmt::format("{}::{}{}", className, target.method, classfile::toStandardUtf8(method.descriptor));
    parts.push_back({name, "bytecode", javap::listMethod(file, method)});
  }
  if (parts.empty()) return failure("{} has no method {}", className, target.method);

  Result<std::vector<Part>> compiled;
  if (!options.program.empty()) {
    compiled =
        compilationsOf(className + "::" + (target.method.empty() ? "*" : target.method), options.program);
    if (compiled) std::ranges::move(*compiled, std::back_inserter(parts));
  }
  print(parts, format);
  if (!compiled) return std::unexpected(compiled.error());
  return {};
}

}  // namespace jkiln::lab
