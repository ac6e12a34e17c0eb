#pragma once

#include <expected>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/base/options.h"

namespace jkiln {

// The VM's settings under the names of HotSpot's flags. Libraries learn from them the layout of objects, the
// VM's limits and which instructions are fast.
struct Flag {
  // The order of VMOption.Origin's names in flag_beans.cpp.
  enum class Origin : uint8_t { Default, CommandLine, Environment, Management, Ergonomic, Attach };
  using Value = std::variant<bool, int64_t, double, std::string>;

  std::string_view name;
  Value value;
  Origin origin = Origin::Default;
  bool isWritable = false;

  std::string valueText() const;
  // As -XX:+Name or -XX:Name=value.
  std::string asOption() const;
  std::string_view originText() const;
};

// By name.
std::vector<Flag> allFlags();
std::optional<Flag> findFlag(std::string_view name);

// In the form of HotSpot's -XX:+PrintFlagsFinal.
std::string describeFlags();
// Those that an option, a tool or the machine has decided, on one line.
std::string describeGivenFlags();

// The flags that are writable.
class ManagedFlags {
 public:
  explicit ManagedFlags(ManagedOptions options) : options_(std::move(options)) {}

  ManagedOptions current();
  std::optional<Flag::Origin> originOfChange(std::string_view name);
  // The error is a message for the user.
  std::expected<void, std::string> set(std::string_view name, std::string_view text, Flag::Origin origin);

 private:
  Mutex mutex_{LockRank::ManagedFlags};
  ManagedOptions options_ GUARDED_BY(mutex_);
  std::map<std::string_view, Flag::Origin> origins_ GUARDED_BY(mutex_);
};

}  // namespace jkiln
