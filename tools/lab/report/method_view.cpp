#include "tools/lab/report/method_view.h"

#include <algorithm>
#include <charconv>
#include <set>

#include <nlohmann/json.hpp>

#include "classfile/instruction.h"
#include "classfile/modified_utf8.h"
#include "classfile/scratch_arena.h"
#include "tools/lab/javap/listing.h"
#include "tools/lab/report/disassembler.h"
#include "tools/lab/story.h"

namespace jkiln::lab {

namespace {

using nlohmann::json;
using Notes = std::map<uint32_t, std::vector<std::string>>;

constexpr size_t kMostPiecesOfCode = 4;

json rowOf(std::string label, std::string text, double millis, const std::vector<std::string>& notes = {}) {
  return {std::move(label), std::move(text), millis, notes};
}

template <typename Key>
double millisAt(const std::map<Key, SampledTime>& times, Key key) {
  const auto found = times.find(key);
  return found != times.end() ? found->second.millis : 0;
}

// The file or folder of a `file:` URL, or of one to a jar. Else empty.
std::string pathOfUrl(std::string_view url) {
  if (url.starts_with("jar:")) url = url.substr(4, url.find("!/") - 4);
  if (!url.starts_with("file:")) return url.starts_with('/') ? std::string(url) : "";
  std::string path;
  for (url.remove_prefix(5); !url.empty();) {
    uint8_t byte = url[0];
    const bool isEscape =
        byte == '%' && url.size() >= 3 && std::from_chars(&url[1], &url[1] + 2, byte, 16).ptr == &url[1] + 2;
    path += static_cast<char>(byte);
    url.remove_prefix(isEscape ? 3 : 1);
  }
  return path;
}

// JLS 3.4. An editor may have begun the file with a byte order mark.
std::vector<std::string_view> linesOf(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return lines;
}

std::vector<uint32_t> instructionsOf(const classfile::Code& code) {
  std::vector<uint32_t> starts;
  for (uint32_t bci = 0; bci < code.size();) {
    const uint32_t length = classfile::checkedLength(code.bytes, bci);
    if (length == 0) break;
    starts.push_back(bci);
    bci += length;
  }
  return starts;
}

json bytecodeOf(const MethodLog& method, const classfile::ClassFile& file, const classfile::Code& code,
                Notes notes) {
  json rows = json::array();
  const std::vector<uint32_t> starts = instructionsOf(code);
  int lastLine = classfile::Code::kNoLine;
  for (size_t index = 0; index < starts.size(); ++index) {
    const uint32_t bci = starts[index];
    double millis = 0;
    for (uint32_t within = bci; within < (index + 1 < starts.size() ? starts[index + 1] : code.size());
         ++within) {
      millis += millisAt(method.selfByBci, within);
    }
    const int line = code.lineAt(bci);
    const std::string label = std::exchange(lastLine, line) != line ? fmt::format("line {}", line) : "";
    rows.push_back(rowOf(label, javap::listInstructionAt(file, code, bci), millis, notes[bci]));
  }
  return rows;
}

json sourceOf(const MethodLog& method, const classfile::Code& code, std::string_view text,
              const Notes& notes) {
  std::map<int, std::vector<std::string>> notesByLine;
  for (const uint32_t bci : instructionsOf(code)) {
    std::vector<std::string>& ofLine = notesByLine[code.lineAt(bci)];
    const auto isNew = [&](const std::string& note) { return std::ranges::count(ofLine, note) == 0; };
    if (notes.contains(bci)) std::ranges::copy_if(notes.at(bci), std::back_inserter(ofLine), isNew);
  }
  notesByLine.erase(classfile::Code::kNoLine);
  if (notesByLine.empty()) return "The class was compiled without line numbers.";
  const std::vector<std::string_view> lines = linesOf(text);
  // With the lines that most likely declare it and end it.
  const int first = std::max(notesByLine.begin()->first - 1, 1);
  const int last = notesByLine.rbegin()->first;
  if (std::cmp_greater(last, lines.size()))
    return "The source file is shorter than the one that was compiled.";
  json rows = json::array();
  for (int line = first; line <= std::min<int>(last + 1, lines.size()); ++line) {
    rows.push_back(rowOf(std::to_string(line), std::string(lines[line - 1]),
                         millisAt(method.selfByLine, line), notesByLine[line]));
  }
  return rows;
}

const MachineCode::Place* placeAt(const MachineCode& code, uint32_t offset) {
  const auto after = std::ranges::upper_bound(code.places, offset, {}, &MachineCode::Place::offset);
  return after != code.places.begin() ? &*std::prev(after) : nullptr;
}

double millisOfMethodIn(const MethodLog& method, const Compilation& compilation) {
  double total = 0;
  for (const auto& [offset, millis] : compilation.millisByOffset) {
    const MachineCode::Place* place = placeAt(compilation.code, offset);
    if (compilation.method == &method || (place != nullptr && place->method == &method)) total += millis;
  }
  return total;
}

// Of another method's code, only the stretches that came from this one.
json instructionsIn(const MethodLog& method, const Compilation& compilation) {
  json rows = json::array();
  const MachineCode::Place* lastPlace = nullptr;
  for (const auto& [offset, text] : disassemble(compilation.code.cpu, compilation.code.bytes)) {
    const MachineCode::Place* place = placeAt(compilation.code, offset);
    if (compilation.method != &method && (place == nullptr || place->method != &method)) continue;
    std::string origin;
    if (std::exchange(lastPlace, place) != place && place != nullptr)
      origin = fmt::format("  # bytecode {}{}", place->bci,
                           place->method != &method ? " of " + place->method->title() : "");
    const auto sampled = compilation.millisByOffset.find(offset);
    rows.push_back(rowOf(fmt::format("{:#x}", offset),
                         origin.empty() ? text : fmt::format("{:40}{}", text, origin),
                         sampled != compilation.millisByOffset.end() ? sampled->second : 0));
  }
  return rows;
}

json machineCodeOf(const MethodLog& method) {
  std::vector<std::pair<double, const Compilation*>> pieces;
  for (const auto* list : {&method.compilations, &method.hosts}) {
    for (const Compilation* compilation : *list) {
      const double millis = compilation->code.bytes.empty() ? 0 : millisOfMethodIn(method, *compilation);
      if (millis > 0) pieces.emplace_back(millis, compilation);
    }
  }
  if (pieces.empty()) return "The log has none. -XX:+EventLogCode adds the code that samples fall in.";
  std::ranges::sort(pieces, std::greater(), [](const auto& piece) { return piece.first; });
  // The best of each compiler is always shown.
  std::set<bool> compilers;
  json views = json::array();
  for (const auto& [millis, code] : pieces) {
    if (!compilers.insert(code->level == Level::Llvm).second && views.size() >= kMostPiecesOfCode) continue;
    const std::string loop = code->osrBci ? fmt::format(", entered at bytecode {}", *code->osrBci) : "";
    const std::string host = code->method != &method ? ", inlined in " + code->method->title() : "";
    views.push_back(
        {{"title", fmt::format("{} code{}{}: {:.0f} ms", nameOf(code->level), host, loop, millis)},
         {"rows", instructionsIn(method, *code)}});
  }
  return views;
}

}  // namespace

Result<FoundClass> MethodViewer::findClassOf(const MethodLog& method) {
  const RunLog::LoadedClass* loaded = log_.classOf(method);
  for (const std::string& path : {paths_.classes, loaded != nullptr ? pathOfUrl(loaded->source) : ""}) {
    if (auto found = LAB_TRY(files_.findClass(std::string(method.className()), path)))
      return std::move(*found);
  }
  return failure("The class file was not found; if there is one, --class-path says where.");
}

json MethodViewer::viewOf(const MethodLog& method) {
  json view = {{"code", machineCodeOf(method)}};
  const auto lacking = [&](const std::string& why) {
    view["source"] = view["bytecode"] = why;
    return view;
  };
  const Result<FoundClass> found = findClassOf(method);
  if (!found) return lacking(found.error());
  classfile::ScratchArena arena;
  const auto parsed =
      classfile::parseClassFile(classfile::asBytes(found->bytes),
                                {.expectedName = found->source, .previewEnabled = true}, arena.allocator());
  if (!parsed) return lacking(parsed.error().message);
  const classfile::ClassFile& file = **parsed;
  const auto info = std::ranges::find_if(file.methods, [&](const classfile::MethodInfo& each) {
    return method.name.ends_with(
        classfile::toStandardUtf8(fmt::format("::{}{}", each.name, each.descriptor)));
  });
  if (info == file.methods.end() || (method.bytecodeBytes != 0 && method.bytecodeBytes != info->code.size()))
    return lacking(fmt::format("{} is not the class that ran.", found->source));
  if (info->code.size() == 0) return lacking("It has no bytecode.");

  const Notes notes = tellPlaces(method);
  view["bytecode"] = bytecodeOf(method, file, info->code, notes);
  // A class file may say anything, so only a plain name is looked for.
  const std::string_view folder = file.name.substr(0, file.name.rfind('/') + 1);
  const std::string sourceName = classfile::toStandardUtf8(fmt::format("{}{}", folder, file.sourceFile));
  const bool isNamed = !file.sourceFile.empty() && !file.sourceFile.contains('/');
  const FileFinder::Found source = isNamed ? files_.findSource(sourceName, paths_.sources) : std::nullopt;
  if (source && *source) {
    view["source"] = sourceOf(method, info->code, (*source)->bytes, notes);
  } else if (isNamed) {
    view["source"] = source ? fmt::format("{} was not found; --source-path says where it is.", sourceName)
                            : source.error();
  } else {
    view["source"] = "The class does not name its source file.";
  }
  return view;
}

}  // namespace jkiln::lab
