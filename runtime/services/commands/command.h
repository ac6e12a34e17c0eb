#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/base/throws.h"
#include "runtime/threads/thread.h"

namespace jkiln {

// The commands of jcmd, which the DiagnosticCommand bean offers too.

struct CommandParameter {
  enum class Type : uint8_t { Flag, Number, Text };
  enum class Form : uint8_t { Named, Placed, Required };  // The last two go by their order.

  std::string_view name;
  std::string_view description;
  Type type = Type::Flag;
  Form form = Form::Named;

  std::string_view typeName() const;
};

// What a line gives to the parameters of its command. Each value is of its parameter's type.
struct CommandArguments {
  bool flag(std::string_view name) const { return text(name) == "true"; }
  std::optional<int64_t> number(std::string_view name) const;
  std::optional<std::string> text(std::string_view name) const;

  std::map<std::string_view, std::string> values;
  std::string_view line;  // All that follows the command's name.
};

struct Command {
  std::string_view name;
  std::string_view description;
  Throws<std::string> (*run)(Thread& thread, const CommandArguments& arguments);
  std::span<const CommandParameter> parameters = {};
  bool parsesLine = false;          // Its parameters are only for the help.
  bool (*isAvailable)() = nullptr;  // Null if it is on every release.
};

// Adds commands, as NativeTable adds natives.
class CommandTable {
 public:
  explicit CommandTable(std::span<const Command> commands) noexcept
      : commands_(commands), next_(std::exchange(first, this)) {}

  // Those that are available, by name.
  static std::vector<const Command*> all();
  static const Command* find(std::string_view name);

 private:
  static inline constinit const CommandTable* first = nullptr;

  std::span<const Command> commands_;
  const CommandTable* next_;
};

// For a command that has no parameters.
template <Throws<std::string> kRun(Thread&)>
Throws<std::string> plain(Thread& thread, const CommandArguments& /*arguments*/) {
  return kRun(thread);
}

// The line is a command's name and its arguments, in UTF-8. Gives the output.
Throws<std::string> runCommand(Thread& thread, std::string_view line);
// With arguments that need no quotes, for they come apart.
Throws<std::string> runCommand(Thread& thread, std::string_view name, std::span<const std::string> words);

// An IllegalArgumentException.
Thrown throwBadCommand(Thread& thread, std::string_view message);

// The bytes that a method of the library has returned.
std::string textOfBytes(Ref array);
// Adds one of the JDK's modules to those that the program has, if it is not among them.
Throws<> loadModule(Thread& thread, std::string_view name);

}  // namespace jkiln
