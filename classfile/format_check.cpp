// Format checks of a class's names, flags and members (JVMS 4.1, 4.5 and 4.6).

#include "classfile/format_check.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "classfile/format_checker.h"

namespace jkiln::classfile {
namespace {

class Flags {
 public:
  explicit Flags(uint16_t bits) : bits_(bits) {}

  bool any(uint16_t mask) const { return (bits_ & mask) != 0; }
  bool all(uint16_t mask) const { return (bits_ & mask) == mask; }
  bool several(uint16_t mask) const { return std::popcount(static_cast<unsigned>(bits_ & mask)) > 1; }

 private:
  uint16_t bits_;
};

constexpr uint16_t kVisibility = kAccPublic | kAccProtected | kAccPrivate;

// In these three, a flag that is newer than the file is ignored, as are rules that old compilers broke.
bool areLegalClassFlags(Flags flags, uint16_t version) {
  if (flags.all(kAccAbstract | kAccFinal)) return false;
  if (!flags.any(kAccInterface)) return version < kJava5 || !flags.any(kAccAnnotation);
  if (version >= kJava6 && !flags.any(kAccAbstract)) return false;
  return !flags.any(kAccFinal) && (version < kJava5 || !flags.any(kAccSuper | kAccEnum));
}

bool areLegalFieldFlags(Flags flags, const ClassFile& file) {
  if (flags.several(kVisibility) || flags.all(kAccFinal | kAccVolatile)) return false;
  if (!file.isInterface()) return true;
  return flags.all(kAccPublic | kAccStatic | kAccFinal) && !flags.any(kAccTransient) &&
         (file.majorVersion < kJava5 || !flags.any(kAccEnum));
}

bool areLegalMethodFlags(const MethodInfo& method, const ClassFile& file) {
  const Flags flags(method.flags);
  const uint16_t version = file.majorVersion;
  const uint16_t strict = version < kJava17 ? kAccStrict : 0;
  if (file.isInterface()) {
    if (flags.any(kAccNative | kAccFinal)) return false;
    if (version >= kJava8) {
      return flags.any(kAccPublic) != flags.any(kAccPrivate) &&
             !flags.any(kAccProtected | kAccSynchronized) &&
             !(flags.any(kAccAbstract) && flags.any(kAccPrivate | kAccStatic | strict));
    }
    return flags.all(kAccPublic | kAccAbstract) && !flags.any(kAccStatic) &&
           (version < kJava5 || !flags.any(kAccPrivate | kAccProtected | kAccSynchronized | kAccStrict));
  }
  if (flags.several(kVisibility)) return false;
  if (method.isConstructor()) {
    return !flags.any(kAccStatic | kAccFinal | kAccSynchronized | kAccNative | kAccAbstract) &&
           (version < kJava5 || !flags.any(kAccBridge));
  }
  if (!flags.any(kAccAbstract)) return true;
  return !flags.any(kAccFinal | kAccNative | kAccPrivate | kAccStatic) &&
         (version < kJava5 || !flags.any(kAccSynchronized | strict));
}

// Sorts `values`. Null if all differ.
template <typename T>
const T* findDuplicate(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  const auto duplicate = std::adjacent_find(values.begin(), values.end());
  return duplicate == values.end() ? nullptr : &*duplicate;
}

}  // namespace

bool FormatChecker::check() {
  if (!checkConstantPool() || !checkClassFlags(file_.flags) || !checkSupertypes()) return false;
  for (const FieldInfo& field : file_.fields) {
    if (!checkField(field)) return false;
  }
  for (const MethodInfo& method : file_.methods) {
    if (!checkMethod(method)) return false;
  }
  return checkDistinct("field", file_.fields) && checkDistinct("method", file_.methods) &&
         checkClassAttributes();
}

bool FormatChecker::checkSupertypes() {
  if (file_.name.starts_with('[')) return fail("Bad class name");
  if (file_.superName.starts_with('[')) return fail("Bad superclass name");
  if (file_.isInterface() && file_.superName != "java/lang/Object") {
    return fail("Interfaces must have java.lang.Object as superclass");
  }
  std::vector<std::string_view> interfaces(file_.interfaceNames.begin(), file_.interfaceNames.end());
  for (const std::string_view name : interfaces) {
    if (name.starts_with('[')) return fail("Bad interface name");
  }
  const std::string_view* duplicate = findDuplicate(interfaces);
  return duplicate == nullptr || fail("Duplicate interface name \"{}\"", *duplicate);
}

bool FormatChecker::checkClassFlags(uint16_t flags) {
  return areLegalClassFlags(Flags(flags), file_.majorVersion) ||
         failWith(fmt::format("Illegal class modifiers in class {}: 0x{:X}", file_.name, flags));
}

bool FormatChecker::checkField(const FieldInfo& field) {
  if (!areLegalFieldFlags(Flags(field.flags), file_)) {
    return failWith(fmt::format("Illegal field modifiers in class {}: 0x{:X}", file_.name, field.flags));
  }
  return checkFieldName(field.name) && checkFieldDescriptor(field.name, field.descriptor) &&
         checkFieldAttributes(field);
}

bool FormatChecker::checkMethod(const MethodInfo& method) {
  if (!checkMethodName(method.name)) return false;
  if (method.name != "<clinit>" && !areLegalMethodFlags(method, file_)) {
    return failWith(fmt::format("Method {} in class {} has illegal modifiers: 0x{:X}", method.name,
                                file_.name, method.flags));
  }
  if (method.isConstructor() && file_.isInterface())
    return fail("Interface cannot have a method named <init>");
  if (!checkMethodDescriptor(method.name, method.descriptor)) return false;

  const uint32_t slots = argumentSlots(method.descriptor) + (method.isStatic() ? 0 : 1);
  if (slots > kMaxArgumentSlots) return fail("Too many arguments in method signature");
  if (!method.code.bytes.empty() && slots > method.code.maxLocals)
    return fail("Arguments can't fit into locals");
  return checkMethodAttributes(method);
}

template <typename Member>
bool FormatChecker::checkDistinct(std::string_view role, std::span<const Member> members) {
  std::vector<std::pair<std::string_view, std::string_view>> keys;
  keys.reserve(members.size());
  for (const Member& member : members) {
    keys.emplace_back(member.name, member.descriptor);
  }
  const auto* duplicate = findDuplicate(keys);
  return duplicate == nullptr ||
         fail("Duplicate {} name \"{}\" with signature \"{}\"", role, duplicate->first, duplicate->second);
}

bool FormatChecker::checkFieldName(std::string_view name) {
  return isValidFieldName(name, nameRules_) ||
         failWith(fmt::format("Illegal field name \"{}\" in class {}", name, file_.name));
}

bool FormatChecker::checkMethodName(std::string_view name) {
  return isValidMethodName(name, nameRules_) ||
         failWith(fmt::format("Illegal method name \"{}\" in class {}", name, file_.name));
}

bool FormatChecker::checkFieldDescriptor(std::string_view name, std::string_view descriptor) {
  return isValidFieldDescriptor(descriptor, nameRules_) || failSignature("Field", name, descriptor);
}

bool FormatChecker::checkMethodDescriptor(std::string_view name, std::string_view descriptor) {
  bool legal = isValidMethodDescriptor(descriptor, nameRules_);
  if (name.starts_with('<')) legal = legal && descriptor.ends_with(")V");
  if (name == "<clinit>" && since(kJava7)) legal = descriptor == "()V";
  return legal || failSignature("Method", name, descriptor);
}

bool FormatChecker::failSignature(std::string_view role, std::string_view name, std::string_view descriptor) {
  return failWith(
      fmt::format("{} \"{}\" in class {} has illegal signature \"{}\"", role, name, file_.name, descriptor));
}

std::optional<std::string> findFormatError(const ClassFile& file) {
  FormatChecker checker(file);
  if (checker.check()) return std::nullopt;
  return checker.takeError();
}

}  // namespace jkiln::classfile
