// The sites of ObjectMethods.bootstrap: equals, hashCode and toString of a record.
#include <ranges>

#include <fmt/core.h>

#include "runtime/core/bootstraps/conversions.h"
#include "runtime/core/bootstraps/dynamic_site.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/linking/dynamic_linking.h"
#include "runtime/library/string_object.h"

namespace jkiln {

namespace {

using classfile::CodeWriter;
using classfile::MemberSymbol;
using classfile::Op;
using classfile::Tag;
using classfile::Type;
using Components = std::vector<MemberSymbol>;

constexpr std::string_view kObjects = "java/util/Objects";
constexpr std::string_view kBuilder = "java/lang/StringBuilder";
constexpr size_t kFirstGetter = 2;
constexpr uint32_t kMostStackSlots = 4;

constinit const KnownMethod getSimpleName("java/lang/Class", "getSimpleName", "()Ljava/lang/String;");

// Nothing unless the static arguments are the caller, the names, and getters of the caller's own fields.
Throws<std::optional<Components>> componentsOf(const DynamicSite& site) {
  Class* record = site.caller();
  if (!site.has(0, Tag::Class) || site.pool().className(site.arguments[0]) != record->name ||
      !site.has(1, Tag::String))
    return std::nullopt;
  Components components;
  std::string names;
  for (size_t index = kFirstGetter; index < site.arguments.size(); ++index) {
    const auto [kind, memberIndex] = site.pool().methodHandle(site.arguments[index]);
    const classfile::MemberRef member = site.pool().memberRef(memberIndex);
    const Field* field = record->findField(member.name, member.descriptor);
    if (kind != classfile::ReferenceKind::GetField || member.className != record->name || field == nullptr ||
        field->isStatic())
      return std::nullopt;
    TRY(resolveType(site.thread, record, member.descriptor));
    components.push_back({record->name, member.name, member.descriptor});
    names.append(names.empty() ? "" : ";").append(member.name);
  }
  if (names != site.pool().string(site.arguments[1])) return std::nullopt;
  return components;
}

void push(CodeWriter& code, uint32_t slot, const MemberSymbol& component) {
  code.load(Type::Reference, slot);
  code.useField(Op::GetField, component);
}

void writeHashCode(CodeWriter& code, const Components& components) {
  constexpr int16_t kFactor = 31;
  code.pushInt(0);
  for (const MemberSymbol& component : components) {
    code.pushInt(kFactor);
    code.add(Op::IMul);
    push(code, 0, component);
    if (const Type type = classfile::typeOf(component.descriptor); type == Type::Reference) {
      code.invoke(Op::InvokeStatic, {kObjects, "hashCode", "(Ljava/lang/Object;)I"});
    } else if (type == Type::Boolean || classfile::stackType(type) != Type::Int) {
      code.invoke(Op::InvokeStatic,
                  {wrapperNameOf(type), "hashCode", fmt::format("({})I", component.descriptor)});
    }
    code.add(Op::IAdd);
  }
  code.returnValue(Type::Int);
}

// Of the two values on top of the stack.
size_t branchIfUnequal(CodeWriter& code, std::string_view descriptor) {
  const Type type = classfile::stackType(classfile::typeOf(descriptor));
  if (type == Type::Int) return code.branch(Op::IfICmpNe);
  if (type == Type::Reference) {
    code.invoke(Op::InvokeStatic, {kObjects, "equals", "(Ljava/lang/Object;Ljava/lang/Object;)Z"});
    return code.branch(Op::IfEq);
  }
  if (type == Type::Long) {
    code.add(Op::LCmp);
  } else {
    code.invoke(Op::InvokeStatic, {wrapperNameOf(type), "compare", fmt::format("({0}{0})I", descriptor)});
  }
  return code.branch(Op::IfNe);
}

// The library compares the last component first.
void writeEquals(CodeWriter& code, const Class* record, const Components& components) {
  code.load(Type::Reference, 0);
  code.load(Type::Reference, 1);
  const size_t ifSame = code.branch(Op::IfACmpEq);
  code.load(Type::Reference, 1);
  code.useClass(Op::InstanceOf, record->name);
  std::vector<size_t> ifUnequal = {code.branch(Op::IfEq)};
  code.load(Type::Reference, 1);
  code.useClass(Op::CheckCast, record->name);
  code.store(Type::Reference, 1);
  for (const MemberSymbol& component : std::views::reverse(components)) {
    push(code, 0, component);
    push(code, 1, component);
    ifUnequal.push_back(branchIfUnequal(code, component.descriptor));
  }
  code.land(ifSame);
  code.pushInt(1);
  code.returnValue(Type::Boolean);
  for (const size_t branch : ifUnequal) {
    code.land(branch);
  }
  code.pushInt(0);
  code.returnValue(Type::Boolean);
}

void writeToString(CodeWriter& code, std::string_view simpleName, const Components& components) {
  const auto append = [&](std::string_view descriptor) {
    code.invoke(Op::InvokeVirtual, {kBuilder, "append", fmt::format("({})L{};", descriptor, kBuilder)});
  };
  const auto appendText = [&](std::string_view text) {
    code.pushString(text);
    append("Ljava/lang/String;");
  };
  code.useClass(Op::New, kBuilder);
  code.add(Op::Dup);
  code.invoke(Op::InvokeSpecial, {kBuilder, "<init>", "()V"});
  std::string text = fmt::format("{}[", simpleName);
  for (const MemberSymbol& component : components) {
    appendText(fmt::format("{}{}{}=", std::exchange(text, ""), &component == &components.front() ? "" : ", ",
                           component.name));
    push(code, 0, component);
    const Type type = classfile::typeOf(component.descriptor);
    append(type == Type::Reference                     ? "Ljava/lang/Object;"
           : type == Type::Byte || type == Type::Short ? "I"
                                                       : component.descriptor);
  }
  appendText(text + "]");
  code.invoke(Op::InvokeVirtual, {kBuilder, "toString", "()Ljava/lang/String;"});
  code.returnValue(Type::Reference);
}

}  // namespace

Throws<const CallLink*> linkRecordMethod(const DynamicSite& site) {
  const std::optional<Components> components = TRY(componentsOf(site));
  if (!components) return nullptr;
  const auto is = [&](std::string_view name, std::string_view restOfDescriptor) {
    return site.name == name &&
           site.type.descriptor == fmt::format("(L{};{}", site.caller()->name, restOfDescriptor);
  };
  classfile::ClassWriter writer = site.newClass("$$RecordMethod");
  CodeWriter code(writer, kMostStackSlots);
  if (is("hashCode", ")I")) {
    writeHashCode(code, *components);
  } else if (is("equals", "Ljava/lang/Object;)Z")) {
    writeEquals(code, site.caller(), *components);
  } else if (is("toString", ")Ljava/lang/String;")) {
    const Ref simpleName = TRY(call(site.thread, getSimpleName, site.caller()->mirrorHandle())).asRef();
    writeToString(code, toModifiedUtf8(simpleName), *components);
  } else {
    return nullptr;
  }
  DynamicSite::addEntry(writer, site.type.descriptor, code);
  return site.linkTo(TRY(site.defineNestmate(writer)));
}

}  // namespace jkiln
