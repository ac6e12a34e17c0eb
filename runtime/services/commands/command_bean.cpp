// The natives of the DiagnosticCommand bean.
#include <array>

#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/library_calls.h"
#include "runtime/core/objects/objects.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/string_object.h"
#include "runtime/services/commands/command.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {

namespace {

using Form = CommandParameter::Form;

constexpr std::string_view kBean = "com/sun/management/internal/DiagnosticCommandImpl";
constexpr std::string_view kParameter = "com/sun/management/internal/DiagnosticCommandArgumentInfo";

constinit const KnownClass infoClass("com/sun/management/internal/DiagnosticCommandInfo");
constinit const KnownClass parameterClass(kParameter);
constinit const KnownMethod initParameter(
    kParameter, "<init>", "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZZZI)V");
constinit const KnownMethod asList("java/util/Arrays", "asList", "([Ljava/lang/Object;)Ljava/util/List;");

// As on HotSpot, a client of JMX cannot change how JMX is served.
std::vector<const Command*> offeredCommands() {
  std::vector<const Command*> commands = CommandTable::all();
  std::erase_if(commands, [](const Command* command) {
    return command->name == "ManagementAgent.start" || command->name == "ManagementAgent.stop";
  });
  return commands;
}

Throws<Ref> commandNames(Thread& thread) {
  return newArrayOf(thread, kStringClass, offeredCommands(),
                    [&](const Command* each) { return newString(thread, each->name); });
}

Throws<Ref> newParameterList(Thread& thread, const Command& command) {
  int32_t placedCount = 0;
  const auto newParameter = [&](const CommandParameter& parameter) -> Throws<Ref> {
    const Local name(thread, TRY(newString(thread, parameter.name)));
    const Local description(thread, TRY(newString(thread, parameter.description)));
    const Local type(thread, TRY(newString(thread, parameter.typeName())));
    const bool isNamed = parameter.form == Form::Named;
    return construct(thread, initParameter, name, description, type, /*defaultValue=*/Handle(),
                     parameter.form == Form::Required, isNamed, /*multiple=*/false,
                     isNamed ? -1 : placedCount++);
  };
  const Local array(thread, TRY(newArrayOf(thread, parameterClass, command.parameters, newParameter)));
  return TRY(call(thread, asList, array)).asRef();
}

// The bean always asks about all of commandNames.
Throws<Ref> commandInfos(Thread& thread) {
  const Local impact(thread, TRY(newString(thread, "Depends on the size of the program")));
  return newArrayOf(thread, infoClass, offeredCommands(), [&](const Command* command) -> Throws<Ref> {
    const Local name(thread, TRY(newString(thread, command->name)));
    const Local description(thread, TRY(newString(thread, command->description)));
    const Local parameters(thread, TRY(newParameterList(thread, *command)));
    return newDiagnosticCommandInfo(thread, name, description, impact, parameters);
  });
}

Throws<Ref> execute(Thread& thread, Handle /*bean*/, Handle line) {
  return newString(thread, TRY(runCommand(thread, toStandardUtf8(line.get()))));
}

constexpr std::array kNatives = {
    native<commandNames>(kBean, "getDiagnosticCommands"),
    native<commandInfos>(kBean, "getDiagnosticCommandInfo"),
    native<execute>(kBean, "executeDiagnosticCommand"),
    native<doNothing>(kBean, "setNotificationEnabled"),  // The commands never change.
};
const NativeTable table(kNatives);

}  // namespace

}  // namespace jkiln
