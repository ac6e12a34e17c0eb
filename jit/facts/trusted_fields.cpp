#include "jit/facts/trusted_fields.h"

#include <algorithm>

#include "classfile/instruction.h"
#include "runtime/library/class_object.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln::jit {
namespace {

// From this version on, only an initializer may write a final field (JVMS 6.5, putstatic).
constexpr uint16_t kFirstVersionWithStrictFinals = 53;

// The library never writes the final fields of these by reflection, and its modules keep others from it.
constexpr std::string_view kTrustedPrefixes[] = {
    "java/lang/invoke/",
    "sun/invoke/",
    "jdk/internal/foreign/",
    "jdk/internal/reflect/",
    "jdk/internal/vm/vector/",
    "jdk/incubator/vector/",
    "java/util/concurrent/atomic/AtomicIntegerFieldUpdater$",
    "java/util/concurrent/atomic/AtomicLongFieldUpdater$",
    "java/util/concurrent/atomic/AtomicReferenceFieldUpdater$",
};
// Nor of these, but serializers and cloners do.
constexpr std::string_view kTrustedClasses[] = {
    "java/lang/Boolean",
    "java/lang/Byte",
    "java/lang/Character",
    "java/lang/Short",
    "java/lang/Integer",
    "java/lang/Long",
    "java/lang/Float",
    "java/lang/Double",
    "java/lang/Enum",
    "java/lang/String",
    "java/lang/reflect/Constructor",
    "java/lang/reflect/Field",
    "java/lang/reflect/Method",
};

bool isWrittenByTheVm(const Field& field) {
  const std::string_view holder = field.holder->name;
  const std::string_view name = field.name();
  if (holder == "java/lang/System") return name == "in" || name == "out" || name == "err";
  return holder == "java/lang/invoke/CallSite" && name == "target";
}

bool writesStatic(const classfile::Code& code, const classfile::ConstantPool& pool, std::string_view name) {
  for (uint32_t bci = 0; bci < code.size();) {
    const uint32_t length = classfile::checkedLength(code.bytes, bci);
    if (length == 0) return true;
    if (static_cast<classfile::Op>(code.bytes[bci]) == classfile::Op::PutStatic &&
        pool.memberRef(classfile::decode(code.bytes, bci).index).name == name) {
      return true;
    }
    bci += length;
  }
  return false;
}

bool isWrittenOutsideInitializer(const Field& field) {
  const classfile::ClassFile& file = *field.holder->file;
  if (file.majorVersion >= kFirstVersionWithStrictFinals) return false;
  return std::ranges::any_of(file.methods, [&](const classfile::MethodInfo& method) {
    return method.name != "<clinit>" && writesStatic(method.code, file.pool, field.name());
  });
}

}  // namespace

bool neverChanges(const Field& field) {
  if (!field.isFinal() || isWrittenByTheVm(field)) return false;
  if (field.isStatic()) return !isWrittenOutsideInitializer(field);
  return isBeyondReflection(field) || (field.holder->loader == bootLoader() &&
                                       std::ranges::count(kTrustedClasses, field.holder->name) != 0);
}

bool isBeyondReflection(const Field& field) {
  const auto isInPackage = [&](std::string_view prefix) { return field.holder->name.starts_with(prefix); };
  return isFinalToReflection(field) ||
         (field.holder->loader == bootLoader() && std::ranges::any_of(kTrustedPrefixes, isInPackage));
}

// A program's own final fields are written by its frameworks so often that trusting them would not pay.
bool keepsFirstValue(const Field& field) {
  if (field.isStatic()) return false;
  return neverChanges(field) ||
         (field.isFinal() && isPrivileged(field.holder->loader) && !isWrittenByTheVm(field));
}

}  // namespace jkiln::jit
