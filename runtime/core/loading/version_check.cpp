#include "runtime/core/loading/version_check.h"

#include <algorithm>
#include <map>
#include <set>

namespace jkiln {
namespace {

using classfile::ClassFile;

template <typename Member>
bool isSameMember(const Member& left, const Member& right) {
  return left.name == right.name && left.descriptor == right.descriptor;
}

std::set<std::string_view> namesOf(const ClassFile& file, classfile::IndexTable classes) {
  std::set<std::string_view> names;
  for (const uint16_t index : classes) {
    names.insert(file.pool.className(index));
  }
  return names;
}

bool haveSameRelatives(const ClassFile& first, const ClassFile& next) {
  const auto permitted = [](const ClassFile& file) {
    return file.permittedSubclasses().transform(
        [&](classfile::IndexTable table) { return namesOf(file, table); });
  };
  return first.pool.className(first.nestHostIndex()) == next.pool.className(next.nestHostIndex()) &&
         namesOf(first, first.nestMembers()) == namesOf(next, next.nestMembers()) &&
         permitted(first) == permitted(next) && first.isRecord == next.isRecord &&
         std::ranges::equal(first.recordComponents, next.recordComponents,
                            isSameMember<classfile::RecordComponent>);
}

std::optional<RedefinitionError> findChangeOfMethods(const ClassFile& first, const ClassFile& next) {
  std::map<std::pair<std::string_view, std::string_view>, uint16_t> unmatched;
  for (const classfile::MethodInfo& method : first.methods) {
    unmatched[{method.name, method.descriptor}] = method.flags;
  }
  for (const classfile::MethodInfo& method : next.methods) {
    const auto earlier = unmatched.extract({method.name, method.descriptor});
    if (!earlier) return RedefinitionError::AddedMethod;
    if (earlier.mapped() != method.flags) return RedefinitionError::OtherMethodModifiers;
  }
  return unmatched.empty() ? std::nullopt : std::optional(RedefinitionError::DeletedMethod);
}

}  // namespace

std::optional<RedefinitionError> findIllegalChange(const ClassFile& first, const ClassFile& next) {
  if (first.name != next.name) return RedefinitionError::OtherName;
  if (first.superName != next.superName || !std::ranges::equal(first.interfaceNames, next.interfaceNames))
    return RedefinitionError::OtherHierarchy;
  if (first.flags != next.flags) return RedefinitionError::OtherClassModifiers;
  if (!haveSameRelatives(first, next)) return RedefinitionError::OtherAttributes;
  const auto isSameField = [](const classfile::FieldInfo& left, const classfile::FieldInfo& right) {
    return isSameMember(left, right) && left.flags == right.flags;
  };
  if (!std::ranges::equal(first.fields, next.fields, isSameField)) return RedefinitionError::OtherFields;
  return findChangeOfMethods(first, next);
}

}  // namespace jkiln
