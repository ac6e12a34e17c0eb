#include "runtime/services/commands/command.h"

#include <algorithm>
#include <array>
#include <expected>

#include "runtime/base/text.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/objects/strings.h"

namespace jkiln {

namespace {

using Form = CommandParameter::Form;
using Type = CommandParameter::Type;

constinit const KnownMethod loadModuleMethod("jdk/internal/module/Modules", "loadModule",
                                             "(Ljava/lang/String;)Ljava/lang/Module;");

bool fits(Type type, std::string_view value) {
  int64_t number = 0;
  return type == Type::Text ||
         (type == Type::Flag ? value == "true" || value == "false" : parseNumber(number, value));
}

// The error is a message for the user.
std::expected<void, std::string> bind(const Command& command, std::span<const std::string> words,
                                      CommandArguments& arguments) {
  const std::span parameters = command.parameters;
  for (const std::string& word : words) {
    if (word.empty()) continue;
    auto [key, value] = splitOnce(word, '=');
    auto parameter = std::ranges::find_if(parameters, [&](const CommandParameter& each) {
      return each.form == Form::Named && each.name == key;
    });
    if (parameter == parameters.end() && !word.starts_with('-')) {
      parameter = std::ranges::find_if(parameters, [&](const CommandParameter& each) {
        return each.form != Form::Named && !arguments.values.contains(each.name);
      });
      value = word;
    }
    if (parameter == parameters.end())
      return std::unexpected(fmt::format("Unknown argument '{}' in diagnostic command.", key));
    if (parameter->type == Type::Flag && !word.contains('=')) value = "true";
    if (!fits(parameter->type, value))
      return std::unexpected(fmt::format("'{}' is not a {} for the argument '{}'.", value,
                                         parameter->typeName(), parameter->name));
    arguments.values[parameter->name] = value;
  }
  for (const CommandParameter& parameter : parameters) {
    if (parameter.form == Form::Required && !arguments.values.contains(parameter.name))
      return std::unexpected(fmt::format("The argument '{}' is mandatory.", parameter.name));
  }
  return {};
}

std::string describe(const Command& command) {
  std::string syntax;
  std::string placed;
  std::string named;
  for (const CommandParameter& parameter : command.parameters) {
    const bool isRequired = parameter.form == Form::Required;
    (parameter.form == Form::Named ? named : placed) +=
        fmt::format("\t{} : {}{} ({})\n", parameter.name, isRequired ? "" : "[optional] ",
                    parameter.description, parameter.typeName());
    if (parameter.form != Form::Named)
      syntax += isRequired ? fmt::format(" <{}>", parameter.name) : fmt::format(" [<{}>]", parameter.name);
  }
  std::string text = fmt::format("{0}\n{1}\n\nSyntax : {0}{2}{3}\n", command.name, command.description,
                                 named.empty() ? "" : " [options]", syntax);
  if (!placed.empty()) text += "\nArguments:\n" + placed;
  if (!named.empty()) text += "\nOptions: (each is <key> or <key>=<value>)\n" + named;
  return text;
}

Thrown throwUnknown(Thread& thread, std::string_view name) {
  return throwBadCommand(thread,
                         fmt::format("Unknown diagnostic command: jkiln does not implement {}", name));
}

Throws<std::string> run(Thread& thread, std::string_view name, std::span<const std::string> words,
                        std::string_view line) {
  const Command* command = CommandTable::find(name);
  if (command == nullptr) return throwUnknown(thread, name);
  if (line == "-h" || line == "-help" || line == "--help") return describe(*command);
  CommandArguments arguments{.line = line};
  if (!command->parsesLine) {
    if (const auto bound = bind(*command, words, arguments); !bound)
      return throwBadCommand(thread, bound.error());
  }
  return command->run(thread, arguments);
}

Throws<std::string> printHelp(Thread& thread, const CommandArguments& arguments) {
  if (const std::optional<std::string> name = arguments.text("command name")) {
    const Command* command = CommandTable::find(*name);
    if (command == nullptr) return throwUnknown(thread, *name);
    return describe(*command);
  }
  std::string text = "The following commands are available:\n";
  for (const Command* command : CommandTable::all()) {
    text += arguments.flag("-all") ? fmt::format("{}\n\t{}\n\n", command->name, command->description)
                                   : fmt::format("{}\n", command->name);
  }
  return text + "\nFor more information about a specific command use 'help <command>'.\n";
}

constexpr auto kHelpParameters = std::to_array<CommandParameter>({
    {"command name", "The command to describe", Type::Text, Form::Placed},
    {"-all", "Say what each command does"},
});
constexpr std::array kCommands = {
    Command{"help", "List the commands, or describe one", printHelp, kHelpParameters}};
const CommandTable table(kCommands);

}  // namespace

std::string_view CommandParameter::typeName() const {
  constexpr std::array kNames = {"BOOLEAN", "INT", "STRING"};
  return kNames[std::to_underlying(type)];
}

std::optional<int64_t> CommandArguments::number(std::string_view name) const {
  int64_t value = 0;
  return parseNumber(value, text(name).value_or("")) ? std::optional(value) : std::nullopt;
}

std::optional<std::string> CommandArguments::text(std::string_view name) const {
  const auto found = values.find(name);
  return found != values.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<const Command*> CommandTable::all() {
  std::vector<const Command*> commands;
  for (const CommandTable* table = first; table != nullptr; table = table->next_) {
    for (const Command& command : table->commands_) {
      if (command.isAvailable == nullptr || command.isAvailable()) commands.push_back(&command);
    }
  }
  std::ranges::sort(commands, {}, &Command::name);
  return commands;
}

const Command* CommandTable::find(std::string_view name) {
  const std::vector<const Command*> commands = all();
  const auto found = std::ranges::find(commands, name, &Command::name);
  return found != commands.end() ? *found : nullptr;
}

Throws<std::string> runCommand(Thread& thread, std::string_view line) {
  constexpr std::string_view kSpace = " \t\r\n";
  line.remove_prefix(std::min(line.find_first_not_of(kSpace), line.size()));
  const auto [name, rest] = splitOnce(line.substr(0, line.find_last_not_of(kSpace) + 1), ' ');
  const std::optional<std::vector<std::string>> words = splitQuoted(rest, ' ');
  if (!words)
    return throwBadCommand(thread, "Format error in diagnostic command arguments: a quote is not closed.");
  return run(thread, name.empty() ? "help" : name, *words, rest);
}

Throws<std::string> runCommand(Thread& thread, std::string_view name, std::span<const std::string> words) {
  return run(thread, name, words, "");
}

Thrown throwBadCommand(Thread& thread, std::string_view message) {
  return throwNew(thread, "java/lang/IllegalArgumentException", message);
}

std::string textOfBytes(Ref array) {
  return {array->elements<char>().begin(), array->elements<char>().end()};
}

Throws<> loadModule(Thread& thread, std::string_view name) {
  const Local text(thread, TRY(newString(thread, name)));
  TRY(call(thread, loadModuleMethod, text));
  return {};
}

}  // namespace jkiln
