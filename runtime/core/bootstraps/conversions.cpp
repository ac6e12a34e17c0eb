#include "runtime/core/bootstraps/conversions.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "runtime/core/objects/boxes.h"
#include "runtime/library/class_object.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {

namespace {

using classfile::CodeWriter;
using classfile::Op;
using classfile::Type;

// By Type.
constexpr auto kWrapperNames = std::to_array<std::string_view>(
    {"", "java/lang/Boolean", "java/lang/Byte", "java/lang/Character", "java/lang/Short", "java/lang/Integer",
     "java/lang/Float", "java/lang/Long", "java/lang/Double"});

// Void for any other class.
Type wrappedBy(const Class* klass) {
  const auto* found = std::ranges::find(kWrapperNames, klass->name);
  return found != kWrapperNames.end() ? static_cast<Type>(found - kWrapperNames.begin()) : Type::Void;
}

bool widens(Type from, Type to) { return widenPrimitive(0, from, to).has_value(); }

bool isNumber(Type primitive) { return primitive != Type::Boolean && primitive != Type::Char; }

void writeWidening(CodeWriter& code, Type from, Type to) {
  from = classfile::stackType(from);
  if (from == classfile::stackType(to)) return;
  if (to == Type::Long) return code.add(Op::I2L);
  if (to == Type::Float) return code.add(from == Type::Int ? Op::I2F : Op::L2F);
  code.add(from == Type::Int ? Op::I2D : from == Type::Long ? Op::L2D : Op::F2D);
}

// A Number gives whichever number is asked of it.
void writeUnboxing(CodeWriter& code, const Class* from, Type to) {
  const Type wrapped = wrappedBy(from);
  const Type unboxed = wrapped == Type::Char ? wrapped : to;
  const std::string_view holder = wrapped != Type::Void ? from->name
                                  : isNumber(to)        ? "java/lang/Number"
                                                        : wrapperNameOf(to);
  if (wrapped == Type::Void) code.useClass(Op::CheckCast, holder);
  code.invoke(Op::InvokeVirtual, {holder, fmt::format("{}Value", classfile::typeName(unboxed)),
                                  fmt::format("(){}", classfile::descriptorChar(unboxed))});
  writeWidening(code, unboxed, to);
}

}  // namespace

std::string_view wrapperNameOf(Type primitive) { return kWrapperNames[std::to_underlying(primitive)]; }

bool adaptsStrictly(const Class* from, const Class* to) {
  if (to->isPrimitive()) {
    const Type primitive = from->isPrimitive() ? from->type : wrappedBy(from);
    return primitive != Type::Void && widens(primitive, to->type);
  }
  if (!from->isPrimitive()) return from->isSubtypeOf(to);
  if (to->super == nullptr) return true;
  const Class* wrapper = findLoadedClass(bootLoader(), wrapperNameOf(from->type));
  return wrapper != nullptr && wrapper->isSubtypeOf(to);
}

bool adaptsLoosely(const Class* from, const Class* to) {
  const bool mayBeCast = !from->isPrimitive() && (!to->isPrimitive() || wrappedBy(from) == Type::Void);
  return mayBeCast || adaptsStrictly(from, to);
}

void writeBoxing(CodeWriter& code, Type primitive) {
  const std::string_view wrapper = wrapperNameOf(primitive);
  code.invoke(Op::InvokeStatic,
              {wrapper, "valueOf", fmt::format("({})L{};", classfile::descriptorChar(primitive), wrapper)});
}

void writeConversion(CodeWriter& code, const Class* from, const Class* to) {
  if (from->isPrimitive()) {
    to->isPrimitive() ? writeWidening(code, from->type, to->type) : writeBoxing(code, from->type);
  } else if (to->isPrimitive()) {
    writeUnboxing(code, from, to->type);
  } else if (from != to && to->super != nullptr) {
    code.useClass(Op::CheckCast, to->name);
  }
}

}  // namespace jkiln
