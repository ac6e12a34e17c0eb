#include "runtime/linking/signature_polymorphism.h"

#include <mutex>
#include <optional>
#include <string>

#include "runtime/linking/dispatch_tables.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/name_table.h"

namespace jkiln {
namespace {

struct Primitive {
  std::string_view name;  // The method's, followed by its descriptor.
  classfile::MethodInfo info;
  Method method;
};

std::mutex primitivesMutex;
NameTable<Primitive> primitives;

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

  const std::scoped_lock lock(primitivesMutex);
  if (Primitive* existing = primitives.find(name)) return &existing->method;
  Arena& arena = arenaOf(declared->holder);
  auto* primitive = arena.create<Primitive>();
  primitive->name = arena.copy(name);
  primitive->info = *declared->info;
  primitive->info.descriptor = primitive->name.substr(declared->name().size());
  primitive->info.flags = (declared->flags() & ~classfile::kAccVarargs) | classfile::kAccSynthetic;
  primitive->info.vmAnnotations.add(classfile::VmAnnotation::Hidden);
  describeMethod(primitive->method, primitive->info, *kind);
  primitive->method.holder = declared->holder;
  primitives.add(arena, primitive);
  return &primitive->method;
}

}  // namespace jkiln
