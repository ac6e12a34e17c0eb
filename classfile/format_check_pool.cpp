// Format checks of the constant pool (JVMS 4.4).

#include <utility>

#include "classfile/format_checker.h"
#include "classfile/modified_utf8.h"

namespace jkiln::classfile {
namespace {

constexpr uint16_t kLastVersionWithOverlongUtf8 = 47;

}  // namespace

// Content is judged only once every entry is known to point at entries of the right kind.
bool FormatChecker::checkConstantPool() {
  for (uint32_t index = 1; index < pool_.size(); ++index) {
    if (!checkEntryStructure(index)) return false;
  }
  for (uint32_t index = 1; index < pool_.size(); ++index) {
    if (!checkEntryContent(index)) return false;
  }
  return true;
}

bool FormatChecker::checkEntryStructure(uint32_t index) {
  const Tag tag = pool_.tag(index);
  switch (tag) {
    case Tag::Utf8: {
      const bool lenient = file_.majorVersion <= kLastVersionWithOverlongUtf8;
      return isValidModifiedUtf8(pool_.utf8(index), lenient ? Overlong::Allowed : Overlong::Rejected) ||
             fail("Illegal UTF8 string in constant pool");
    }
    case Tag::Class:
    case Tag::String: return checkIndex(pool_.firstIndex(index), Tag::Utf8);
    case Tag::Fieldref:
    case Tag::Methodref:
    case Tag::InterfaceMethodref:
      return checkIndex(pool_.firstIndex(index), Tag::Class) &&
             checkIndex(pool_.secondIndex(index), Tag::NameAndType);
    case Tag::NameAndType:
      return checkIndex(pool_.firstIndex(index), Tag::Utf8) &&
             checkIndex(pool_.secondIndex(index), Tag::Utf8);
    case Tag::MethodHandle: return checkTagVersion(tag, kJava7) && checkMethodHandleStructure(index);
    case Tag::MethodType:
      return checkTagVersion(tag, kJava7) && checkIndex(pool_.firstIndex(index), Tag::Utf8);
    case Tag::Dynamic:
      return checkTagVersion(tag, kJava11) && checkIndex(pool_.secondIndex(index), Tag::NameAndType);
    case Tag::InvokeDynamic:
      return checkTagVersion(tag, kJava7) && checkIndex(pool_.secondIndex(index), Tag::NameAndType);
    default: return true;
  }
}

bool FormatChecker::checkEntryContent(uint32_t index) {
  switch (pool_.tag(index)) {
    case Tag::Class:
      return isValidClassName(pool_.className(index), nameRules_) ||
             fail("Illegal class name \"{}\"", pool_.className(index));
    case Tag::NameAndType: return checkNameAndType(index);
    case Tag::Fieldref: return checkDescriptorKind("Field", index, false);
    case Tag::Dynamic: return checkDescriptorKind("CONSTANT_Dynamic", index, false);
    case Tag::InterfaceMethodref:
    case Tag::InvokeDynamic: return checkDescriptorKind("Method", index, true);
    case Tag::Methodref:
      if (pool_.memberRef(index).name == "<clinit>") {
        return fail("Bad method name at constant pool index {}", pool_.firstIndex(pool_.secondIndex(index)));
      }
      return checkDescriptorKind("Method", index, true);
    case Tag::MethodHandle: return checkMethodHandleName(index);
    case Tag::MethodType: return checkMethodDescriptor("", pool_.methodType(index));
    default: return true;
  }
}

bool FormatChecker::checkMethodHandleStructure(uint32_t index) {
  const auto [kind, member] = pool_.methodHandle(index);
  switch (kind) {
    case ReferenceKind::GetField:
    case ReferenceKind::GetStatic:
    case ReferenceKind::PutField:
    case ReferenceKind::PutStatic: return checkIndex(member, Tag::Fieldref);
    case ReferenceKind::InvokeVirtual:
    case ReferenceKind::NewInvokeSpecial: return checkIndex(member, Tag::Methodref);
    case ReferenceKind::InvokeStatic:
    case ReferenceKind::InvokeSpecial:
      return (since(kJava8) && pool_.is(member, Tag::InterfaceMethodref)) ||
             checkIndex(member, Tag::Methodref);
    case ReferenceKind::InvokeInterface: return checkIndex(member, Tag::InterfaceMethodref);
    default: return fail("Bad method handle kind at constant pool index {}", index);
  }
}

bool FormatChecker::checkMethodHandleName(uint32_t index) {
  const auto [kind, member] = pool_.methodHandle(index);
  if (kind < ReferenceKind::InvokeVirtual) return true;
  const bool wantsConstructor = kind == ReferenceKind::NewInvokeSpecial;
  return (pool_.memberRef(member).name == "<init>") == wantsConstructor ||
         fail("Bad {} name at constant pool index {}", wantsConstructor ? "constructor" : "method",
              pool_.firstIndex(pool_.secondIndex(member)));
}

bool FormatChecker::checkNameAndType(uint32_t index) {
  const auto [name, descriptor] = pool_.nameAndType(index);
  if (descriptor.starts_with('(')) return checkMethodName(name) && checkMethodDescriptor(name, descriptor);
  return checkFieldName(name) && checkFieldDescriptor(name, descriptor);
}

// The NameAndType has a check of its own, so only its kind is left to match.
bool FormatChecker::checkDescriptorKind(std::string_view role, uint32_t index, bool isMethod) {
  const auto [name, descriptor] = pool_.nameAndType(pool_.secondIndex(index));
  return descriptor.starts_with('(') == isMethod || failSignature(role, name, descriptor);
}

bool FormatChecker::checkIndex(uint32_t index, Tag expected) {
  return pool_.is(index, expected) || fail("Invalid constant pool index {}", index);
}

bool FormatChecker::checkTagVersion(Tag tag, uint16_t sinceVersion) {
  return since(sinceVersion) ||
         fail("Class file version does not support constant tag {}", std::to_underlying(tag));
}

}  // namespace jkiln::classfile
