#pragma once

#include <expected>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "runtime/base/level.h"

// Reads what event_log.h writes.
namespace jkiln {

// An event, or a row of one. A field that is missing, or of another type, reads as empty or zero.
class LoggedEvent {
 public:
  explicit LoggedEvent(const nlohmann::json& fields) : fields_(&fields) {}

  std::string_view kind() const { return text("event"); }
  bool has(std::string_view key) const;
  std::string_view text(std::string_view key) const;
  double number(std::string_view key) const;
  bool flag(std::string_view key) const;
  std::vector<LoggedEvent> rows(std::string_view key) const;
  // From `tier` and `profiling`.
  Level level() const;

 private:
  const nlohmann::json* fields_;
};

struct LogDamage {
  bool isCutOff = false;  // The last line is incomplete, as after a crash.
  size_t badLines = 0;    // Before that one. They are skipped.
};

// Fails with a message for the user if the file cannot be read, is no event log, or is of a later format.
std::expected<LogDamage, std::string> readEventLog(const std::string& path,
                                                   const std::function<void(const LoggedEvent&)>& visit);

// A method's name less the address that ends the name of a hidden class, and differs from run to run.
std::string stableName(std::string_view method);

}  // namespace jkiln
