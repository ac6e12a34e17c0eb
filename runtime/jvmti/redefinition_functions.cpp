// The functions of JVMTI that change classes.

#include "runtime/core/loading/mirrors.h"
#include "runtime/core/loading/redefining.h"
#include "runtime/jvmti/function_table.h"
#include "runtime/jvmti/watching.h"

namespace jkiln::jvmti {
namespace {

// Yielding depends on the frames of Continuation being as the library has them.
bool isModifiable(const Class* klass) {
  return klass->file != nullptr && !klass->isHidden && klass->name != "jdk/internal/vm/Continuation";
}

jvmtiError errorOf(RedefinitionError error) {
  using enum RedefinitionError;
  switch (error) {
    case BadFormat: return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    case UnsupportedVersion: return JVMTI_ERROR_UNSUPPORTED_VERSION;
    case FailsVerification: return JVMTI_ERROR_FAILS_VERIFICATION;
    case OtherName: return JVMTI_ERROR_NAMES_DONT_MATCH;
    case OtherHierarchy: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
    case OtherClassModifiers: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    case OtherAttributes: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
    case OtherFields: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
    case AddedMethod: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
    case DeletedMethod: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
    case OtherMethodModifiers: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
    case OutOfMemory: return JVMTI_ERROR_OUT_OF_MEMORY;
  }
  std::unreachable();
}

jvmtiError checkModifiable(jclass given) {
  if (const jvmtiError error = detail::checkClass(given); error != kOk) return error;
  return isModifiable(classOf(given)) ? kOk : JVMTI_ERROR_UNMODIFIABLE_CLASS;
}

Redefinition transformed(Thread& thread, Class* klass, classfile::Bytes bytes, bool isRetransformation) {
  const Local domain(thread, protectionDomainOf(klass));
  const OfferedClassFile offered{klass->loader, klass->name, bytes, domain, klass, isRetransformation};
  return {klass, the<HookSwitch>().hooks->transform(thread, offered)};
}

// A breakpoint is at a place in the old code, so those of a class go with it.
jvmtiError install(Thread& thread, const std::vector<Redefinition>& redefinitions) {
  const auto review = [&](const StoppedWorld& world) {
    if (hooksFor(Hook::Watching) == nullptr) return;
    std::vector<Method*> methods;
    for (const Redefinition& each : redefinitions) {
      std::erase_if(agents().breakpoints, [&](const Breakpoint& breakpoint) {
        return classSerialOf(breakpoint.method) == each.klass->serial;
      });
      for (Method& method : each.klass->methods) {
        methods.push_back(&method);
      }
    }
    reviewMethods(world, methods);
  };
  const std::expected<void, RedefinitionError> outcome = redefineClasses(thread, redefinitions, review);
  return outcome ? kOk : errorOf(outcome.error());
}

jvmtiError isModifiableClass(Environment& /*environment*/, Thread& /*thread*/, Class* klass,
                             jboolean& result) {
  result = static_cast<jboolean>(isModifiable(klass));
  return kOk;
}

jvmtiError redefine(Environment& /*environment*/, Thread& thread, jint count,
                    const jvmtiClassDefinition& first) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> redefinitions;
  for (const jvmtiClassDefinition& each : std::span(&first, count)) {
    if (const jvmtiError error = checkModifiable(each.klass); error != kOk) return error;
    if (each.class_bytes == nullptr) return JVMTI_ERROR_NULL_POINTER;
    if (each.class_byte_count <= 0) return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    redefinitions.push_back(
        transformed(thread, classOf(each.klass), std::span(each.class_bytes, each.class_byte_count), false));
  }
  return install(thread, redefinitions);
}

jvmtiError retransform(Environment& /*environment*/, Thread& thread, jint count, const jclass& first) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> redefinitions;
  for (const jclass each : std::span(&first, count)) {
    if (const jvmtiError error = checkModifiable(each); error != kOk) return error;
    const CurrentPool version(thread, classOf(each));
    const classfile::Bytes base =
        version->retransformationBase.empty() ? version->file->bytes : version->retransformationBase;
    redefinitions.push_back(transformed(thread, classOf(each), base, true));
  }
  return install(thread, redefinitions);
}

jvmtiError setNativeMethodPrefixes(Environment& environment, jint count, char** prefixes) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (count != 0 && (prefixes == nullptr || std::count(prefixes, prefixes + count, nullptr) != 0))
    return JVMTI_ERROR_NULL_POINTER;
  const MutexLock lock(agents().mutex);
  environment.nativePrefixes.assign(prefixes, prefixes + count);
  return kOk;
}

jvmtiError setNativeMethodPrefix(Environment& environment, const char* prefix) {
  return setNativeMethodPrefixes(environment, prefix != nullptr ? 1 : 0, const_cast<char**>(&prefix));
}

}  // namespace

void addRedefinitionFunctions(jvmtiInterface_1_& table) {
  bind<isModifiableClass, When::StartOrLive>(table.IsModifiableClass);
  bind<redefine, When::Live, Capability::RedefineClasses>(table.RedefineClasses);
  bind<retransform, When::Live, Capability::RetransformClasses>(table.RetransformClasses);
  bind<setNativeMethodPrefix, When::Always, Capability::SetNativeMethodPrefix>(table.SetNativeMethodPrefix);
  bind<setNativeMethodPrefixes, When::Always, Capability::SetNativeMethodPrefix>(
      table.SetNativeMethodPrefixes);
}

}  // namespace jkiln::jvmti
