#include "runtime/base/event_reader.h"

#include <cerrno>
#include <cstring>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runtime/base/event_log.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"

namespace jkiln {
namespace {

using nlohmann::json;

const json& fieldOf(const json& object, std::string_view key) {
  static const json missing;
  const auto found = object.find(key);
  return found != object.end() ? *found : missing;
}

json parseLine(std::string_view line) { return json::parse(line, nullptr, /*allow_exceptions=*/false); }

bool isBlank(std::string_view line) { return line.find_first_not_of(" \t\r") == std::string_view::npos; }

std::string checkFirstLine(const std::string& path, const LoggedEvent& event) {
  if (event.kind() != "started" || event.number("format") < 1) {
    return fmt::format("{} is not an event log: it does not begin with a 'started' event in UTF-8", path);
  }
  if (event.number("format") <= kEventLogFormat) return "";
  return fmt::format("{} is an event log of format {}; this jkiln reads formats up to {}", path,
                     event.number("format"), kEventLogFormat);
}

}  // namespace

bool LoggedEvent::has(std::string_view key) const { return fields_->contains(key); }

std::string_view LoggedEvent::text(std::string_view key) const {
  const json& field = fieldOf(*fields_, key);
  return field.is_string() ? field.get_ref<const std::string&>() : std::string_view();
}

double LoggedEvent::number(std::string_view key) const {
  const json& field = fieldOf(*fields_, key);
  return field.is_number() ? field.get<double>() : 0;
}

bool LoggedEvent::flag(std::string_view key) const { return fieldOf(*fields_, key) == true; }

std::vector<LoggedEvent> LoggedEvent::rows(std::string_view key) const {
  std::vector<LoggedEvent> result;
  if (const json& field = fieldOf(*fields_, key); field.is_array()) {
    for (const json& row : field) {
      result.emplace_back(row);
    }
  }
  return result;
}

Level LoggedEvent::level() const {
  const std::string_view tier = text("tier");
  if (flag("surveying")) return Level::Surveying;
  if (tier == tierOf(Level::Quick)) return flag("profiling") ? Level::Profiling : Level::Quick;
  return tier == tierOf(Level::Llvm) ? Level::Llvm : Level::Interpreter;
}

std::expected<LogDamage, std::string> readEventLog(const std::string& path,
                                                   const std::function<void(const LoggedEvent&)>& visit) {
  const std::optional<std::string> contents = os::readFile(path);
  if (!contents) return std::unexpected(fmt::format("cannot read {}: {}", path, std::strerror(errno)));

  LogDamage damage;
  bool hasStarted = false;
  for (std::string_view rest = *contents; !rest.empty();) {
    const auto [line, following] = splitOnce(rest, '\n');
    rest = following;
    if (isBlank(line)) continue;
    const json fields = parseLine(line);
    const LoggedEvent event(fields);
    if (!std::exchange(hasStarted, true)) {
      if (std::string problem = checkFirstLine(path, event); !problem.empty())
        return std::unexpected(problem);
    }
    if (!event.kind().empty()) {
      visit(event);
    } else if (rest.empty()) {
      damage.isCutOff = true;
    } else {
      ++damage.badLines;
    }
  }
  if (!hasStarted) return std::unexpected(fmt::format("{} is not an event log: it is empty", path));
  return damage;
}

std::string stableName(std::string_view method) {
  const size_t end = method.find("::");
  const size_t suffix = method.substr(0, end).find('/');
  if (suffix == std::string_view::npos || end == std::string_view::npos) return std::string(method);
  return std::string(method.substr(0, suffix)).append(method.substr(end));
}

}  // namespace jkiln
