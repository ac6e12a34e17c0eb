#include "runtime/jvmti/ids.h"

#include "runtime/core/loading/redefining.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/jni/environment.h"

namespace jkiln::jvmti {

jmethodID idOf(const MethodBody& body) {
  return reinterpret_cast<jmethodID>(reinterpret_cast<uintptr_t>(jkiln::idOf(body.method.get())) |
                                     (isObsolete(body) ? 1 : 0));
}

std::optional<MethodVersion> findMethod(jmethodID id) {
  if (!the<LoadedClasses>().isLoaded(classSerialOf(id))) return std::nullopt;
  const auto bits = reinterpret_cast<uintptr_t>(id);
  return MethodVersion{methodOf(reinterpret_cast<jmethodID>(bits & ~uintptr_t{1})), (bits & 1) != 0};
}

jlocation locationOf(const MethodBody& body, uint32_t bci) {
  return body.method->kind == MethodKind::Bytecode ? jlocation{body.code.originalBci(bci)} : -1;
}

// The narrow members of a jvalue are its low bytes.
jvalue valueOf(Thread& thread, Slot value, classfile::Type type) {
  if (type == classfile::Type::Reference) return {.l = newLocalRef(thread, value.asRef())};
  if (type == classfile::Type::Void) return {.j = 0};
  return {.j =
              classfile::slotCount(type) == 2 ? value.asLong() : jlong{static_cast<uint32_t>(value.asInt())}};
}

}  // namespace jkiln::jvmti
