#include "runtime/core/loading/amendments.h"

#include <array>

#include "classfile/class_writer.h"
#include "runtime/library/known.h"
#include "runtime/library/release.h"
#include "runtime/model/loader.h"

namespace jkiln {

namespace {

using namespace classfile;

constinit const KnownClass eventRoot("jdk/internal/event/Event");
constinit const KnownClass publicEventRoot("jdk/jfr/Event");

struct EventMethod {
  std::string_view name;
  std::string_view descriptor;
};

constexpr auto kEventMethods = std::to_array<EventMethod>(
    {{"begin", "()V"}, {"end", "()V"}, {"commit", "()V"}, {"isEnabled", "()Z"}, {"shouldCommit", "()Z"}});

std::string_view settingsFieldName() {
  return jdkRelease().hasEventHandlers ? "eventHandler" : "eventConfiguration";
}

// The classes of java.base cannot name the recorder's.
std::string_view settingsTypeBelow(const Class& super) {
  if (publicEventRoot.ifLoaded() == nullptr || !super.isSubtypeOf(publicEventRoot.ifLoaded()))
    return "Ljava/lang/Object;";
  return jdkRelease().hasEventHandlers ? "Ljdk/jfr/internal/handlers/EventHandler;"
                                       : "Ljdk/jfr/internal/event/EventConfiguration;";
}

bool isEventClass(const Class* klass) {
  return klass != nullptr && klass->super != nullptr && eventRoot.ifLoaded() != nullptr &&
         klass->isSubtypeOf(eventRoot.ifLoaded());
}

std::optional<std::string> addEventMembers(const ClassFile& file, const Class& super) {
  if (file.findField(settingsFieldName(), settingsTypeBelow(super)) != nullptr) return std::nullopt;
  ClassWriter writer(file);
  writer.addField(kAccPrivate | kAccStatic | kAccSynthetic, settingsFieldName(), settingsTypeBelow(super));
  for (const std::string_view name : {"startTime", "duration"}) {
    if (file.findField(name, "J") == nullptr)
      writer.addField(kAccPrivate | kAccTransient | kAccSynthetic, name, "J");
  }
  for (const auto [name, descriptor] : kEventMethods) {
    if (file.findMethod(name, descriptor) != nullptr) continue;
    CodeWriter code(writer, 1);
    if (returnType(descriptor) != Type::Void) code.pushInt(0);
    code.returnValue(returnType(descriptor));
    writer.addMethod(kAccPublic | kAccSynthetic, name, descriptor, code);
  }
  return writer.finish();
}

// They are final only so that no source code can override them.
std::optional<std::string> openEventMethods(const ClassFile& file) {
  ClassWriter writer(file);
  for (const auto [name, descriptor] : kEventMethods) {
    if (const MethodInfo* method = file.findMethod(name, descriptor))
      writer.changeMethod(*method, method->flags & ~kAccFinal, name);
  }
  // The classes of an EventFactory override this one too.
  if (const MethodInfo* setter = file.findMethod("set", "(ILjava/lang/Object;)V"))
    writer.changeMethod(*setter, setter->flags & ~kAccFinal, setter->name);
  return writer.finish();
}

std::optional<std::string> interceptImageGetter(const ClassFile& file) {
  const MethodInfo* getter = file.findMethod(kImageGetter, kImageGetterType);
  if (getter == nullptr || (getter->flags & kAccNative) != 0) return std::nullopt;
  ClassWriter writer(file);
  writer.changeMethod(*getter, kAccPrivate | kAccSynthetic, kOriginalImageGetter);
  writer.addNativeMethod(getter->flags, kImageGetter, kImageGetterType);
  return writer.finish();
}

}  // namespace

std::optional<std::string> amendClass(const ClassFile& file, const Class* super, const Loader& loader) {
  if (loader.isBoot() && file.name == "jdk/jfr/Event") return openEventMethods(file);
  if (loader.isBuiltIn() && file.name == kImageBuilder) return interceptImageGetter(file);
  return (file.flags & kAccAbstract) == 0 && isEventClass(super) ? addEventMembers(file, *super)
                                                                 : std::nullopt;
}

const Field* eventSettingsOf(const Class& klass) {
  const Field* field = isEventClass(klass.super)
                           ? klass.findField(settingsFieldName(), settingsTypeBelow(*klass.super))
                           : nullptr;
  return field != nullptr && field->isStatic() ? field : nullptr;
}

}  // namespace jkiln
