#include "runtime/library/class_object.h"

#include "runtime/library/known.h"
#include "runtime/library/release.h"

namespace jkiln {
namespace {

constexpr std::string_view kClass = "java/lang/Class";
constexpr uint16_t kAbstractFinal = classfile::kAccAbstract | classfile::kAccFinal;

constinit const KnownField declaredModifiers(kClass, "modifiers", "C");
// The complement of the modifiers, so that zero means that they have not been asked for.
constinit const KnownField cachedModifiers(kClass, "vmmodifiers", "I");

}  // namespace

std::optional<classfile::InnerClass> innerClassRow(const classfile::ClassFile& describer,
                                                   const Class* klass) {
  for (const classfile::InnerClass row : describer.innerClasses()) {
    if (describer.pool.className(row.innerClassIndex) == klass->file->name) return row;
  }
  return std::nullopt;
}

int32_t findModifiers(const Class* klass) {
  constexpr uint16_t kVisibility = classfile::kAccPublic | classfile::kAccProtected | classfile::kAccPrivate;
  if (klass->isPrimitive()) return classfile::kAccPublic | kAbstractFinal;
  if (klass->isArray()) return (findModifiers(klass->elementType()) & kVisibility) | kAbstractFinal;
  const std::optional<classfile::InnerClass> row =
      klass->file != nullptr ? innerClassRow(*klass->file, klass) : std::nullopt;
  return (row ? row->flags : klass->flags) & classfile::kInnerClassFlags & ~classfile::kAccSuper;
}

int32_t classModifiers(const Class* klass) {
  if (jdkRelease().declaresClassFields) return getField<uint16_t>(klass->mirror, declaredModifiers);
  auto complement = klass->mirror->load<int32_t>(cachedModifiers.offset());
  if (complement == 0) {
    complement = ~findModifiers(klass);
    klass->mirror->store<int32_t>(cachedModifiers.offset(), complement);
  }
  return ~complement;
}

bool isRecord(const Class* klass) {
  return klass->file != nullptr && klass->file->isRecord && klass->isFinal() &&
         klass->super->name == "java/lang/Record";
}

bool isFinalToReflection(const Field& field) {
  return field.isFinal() && (field.isStatic() || field.holder->isHidden || isRecord(field.holder));
}

}  // namespace jkiln
