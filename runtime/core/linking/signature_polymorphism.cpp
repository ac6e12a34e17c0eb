#include "runtime/core/linking/signature_polymorphism.h"

#include <mutex>
#include <optional>
#include <string>

#include "runtime/core/linking/dispatch_tables.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/linking_state.h"
#include "runtime/heap/object.h"
#include "runtime/library/method_handles.h"
#include "runtime/model/class_space.h"

namespace jkiln {
namespace {

// Only the boot loader can define classes of these names.
bool declaresPolymorphicMethods(const Class* klass) {
  return klass->name == "java/lang/invoke/MethodHandle" || klass->name == "java/lang/invoke/VarHandle";
}

bool hasPolymorphicFlags(const Method& method) {
  constexpr uint16_t kFlags = classfile::kAccNative | classfile::kAccVarargs;
  return (method.flags() & kFlags) == kFlags;
}

std::optional<MethodKind> primitiveKind(std::string_view name) {
  if (name == "invokeBasic") return MethodKind::InvokeBasic;
  if (name == "linkToStatic") return MethodKind::LinkToStatic;
  if (name == "linkToSpecial") return MethodKind::LinkToSpecial;
  if (name == "linkToVirtual") return MethodKind::LinkToVirtual;
  if (name == "linkToInterface") return MethodKind::LinkToInterface;
  if (name == "linkToNative") return MethodKind::Native;
  return std::nullopt;
}

void appendErased(std::string& text, std::string_view descriptor) {
  const classfile::Type type = classfile::stackType(classfile::typeOf(descriptor));
  if (type == classfile::Type::Reference) {
    text += "Ljava/lang/Object;";
  } else {
    text += classfile::descriptorChar(type);
  }
}

}  // namespace

Method* findSignaturePolymorphic(const Class* klass, std::string_view name) {
  if (!declaresPolymorphicMethods(klass)) return nullptr;
  for (Method& method : klass->methods) {
    if (hasPolymorphicFlags(method) && method.name() == name) return &method;
  }
  return nullptr;
}

bool isSignaturePolymorphic(const Method* method) {
  return hasPolymorphicFlags(*method) && declaresPolymorphicMethods(method->holder);
}

Method* specializeIfPrimitive(Method* declared, std::string_view descriptor) {
  const std::optional<MethodKind> kind = primitiveKind(declared->name());
  if (!kind) return declared;

  std::string name = std::string(declared->name()) + '(';
  for (const std::string_view parameter : classfile::Parameters(descriptor)) {
    appendErased(name, parameter);
  }
  name += ')';
  appendErased(name, classfile::returnDescriptor(descriptor));

  Linking& linking = the<Linking>();
  const MutexLock lock(linking.primitivesMutex);
  if (HandlePrimitive* existing = linking.primitives.find(name)) return &existing->method;
  MetadataArena& arena = arenaOf(declared->holder);
  auto* primitive = arena.create<HandlePrimitive>();
  primitive->name = arena.copy(name);
  primitive->info = *declared->info;
  primitive->info.descriptor = primitive->name.substr(declared->name().size());
  primitive->info.flags = (declared->flags() & ~classfile::kAccVarargs) | classfile::kAccSynthetic;
  primitive->info.vmAnnotations.add(classfile::VmAnnotation::Hidden);
  describeMethod(primitive->method, primitive->info, *kind);
  primitive->method.holder = declared->holder;
  linking.primitives.add(arena, primitive);
  return &primitive->method;
}

Method* methodHandleTarget(const Method* primitive, const Slot* arguments) {
  if (primitive->kind == MethodKind::InvokeBasic) {
    return arguments[0].object == nullptr ? nullptr : methodOfHandle(arguments[0].object);
  }
  Method* method = vmTargetOf(arguments[primitive->argumentSlots - 1].object);
  if (primitive->kind == MethodKind::LinkToStatic) return method;
  if (arguments[0].object == nullptr) return nullptr;
  return primitive->kind == MethodKind::LinkToSpecial ? method
                                                      : selectMethod(arguments[0].object->klass(), method);
}

}  // namespace jkiln
