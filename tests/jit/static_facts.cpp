#include "tests/jit/static_facts.h"

#include "classfile/instruction.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/lookup.h"
#include "tests/support/class_library.h"

namespace jkiln::test {

using classfile::Type;
using jit::ClassId;
using jit::FieldId;
using jit::MethodId;

ClassId StaticFacts::add(std::string_view name, ClassEntry entry) {
  const auto [place, isNew] =
      classIds_.try_emplace(std::string(name), static_cast<ClassId>(classes_.size() + 1));
  entry.facts.name = place->first;
  if (isNew) classes_.push_back(entry);
  return place->second;
}

ClassId StaticFacts::idOf(Class* klass) {
  if (klass == nullptr) return ClassId::None;
  return add(klass->name, {.facts = {.flags = klass->flags,
                                     .shape = klass->shape,
                                     .instanceBytes = klass->instanceBytes,
                                     .checkOffset = klass->checkOffset,
                                     .isPrimary = klass->isPrimary(),
                                     .isLeaf = klass->isFinal(),
                                     .hasFinalizer = klass->hasFinalizer},
                           .klass = klass});
}

MethodId StaticFacts::idOf(Method* method) {
  if (method == nullptr) return MethodId::None;
  const auto [place, isNew] = memberIds_.try_emplace(method, methods_.size() + 1);
  if (isNew) {
    methods_.emplace_back(
        method, jit::MethodFacts{.holder = idOf(method->holder.get()),
                                 .holderName = method->holder->name,
                                 .name = method->name(),
                                 .descriptor = method->descriptor(),
                                 .flags = method->flags(),
                                 .kind = method->kind,
                                 .dispatchIndex = method->dispatchIndex,
                                 .annotations = method->info->vmAnnotations,
                                 .isPrivileged = true,
                                 .code = method->kind == MethodKind::Bytecode ? &method->info->code : nullptr,
                                 .pool = &method->holder->file->pool});
  }
  return MethodId{place->second};
}

FieldId StaticFacts::idOf(const Field* field) {
  if (field == nullptr) return FieldId::None;
  const auto [place, isNew] = memberIds_.try_emplace(field, fields_.size() + 1);
  if (isNew) {
    fields_.push_back({.holder = idOf(field->holder.get()),
                       .name = field->name(),
                       .descriptor = field->descriptor(),
                       .type = field->type,
                       .offset = field->offset,
                       .isStatic = field->isStatic(),
                       .isFinal = field->isFinal(),
                       .isVolatile = field->isVolatile()});
  }
  return FieldId{place->second};
}

std::vector<MethodId> StaticFacts::methodsOf(ClassId klass) {
  std::vector<MethodId> methods;
  for (Method& method : entryOf(klass).klass->methods) {
    methods.push_back(idOf(&method));
  }
  return methods;
}

MethodId StaticFacts::methodNamed(ClassId klass, std::string_view name) {
  for (const MethodId method : methodsOf(klass)) {
    if (about(method).name == name) return method;
  }
  fatal("{} has no method {}", about(klass).name, name);
}

ClassId StaticFacts::classOfDescriptor(std::string_view descriptor) {
  const Type type = classfile::typeOf(descriptor);
  if (type == Type::Reference) return classNamed(ClassId::None, classfile::classNameOf(descriptor));
  return add(descriptor, {.facts = {.shape = Shape::Primitive, .isLeaf = true}});
}

ClassId StaticFacts::classNamed(ClassId /*from*/, std::string_view name) {
  if (const auto known = classIds_.find(name); known != classIds_.end()) return known->second;
  if (!name.starts_with('['))
    return jdkClassBytes(name).empty() ? ClassId::None : idOf(assembler_.find(name));
  const ClassId component = classOfDescriptor(name.substr(1));
  if (component == ClassId::None) return ClassId::None;
  const Type element = classfile::typeOf(name.substr(1));
  return add(name,
             {.facts = {.shape = element == Type::Reference ? Shape::ReferenceArray : Shape::PrimitiveArray,
                        .elementType = element,
                        .checkOffset = offsetof(Class, self),
                        .isLeaf = about(component).isLeaf},
              .component = component});
}

ClassId StaticFacts::arrayOf(ClassId component) {
  const jit::ClassFacts& facts = about(component);
  const bool isNamed = entryOf(component).klass != nullptr;
  return classNamed(ClassId::None,
                    isNamed ? fmt::format("[L{};", facts.name) : fmt::format("[{}", facts.name));
}

ClassId StaticFacts::primitiveArrayOf(Type element) {
  return classNamed(ClassId::None, fmt::format("[{}", classfile::descriptorChar(element)));
}

Class* StaticFacts::membersOf(ClassId klass) {
  return about(klass).isArray() ? assembler_.find("java/lang/Object") : entryOf(klass).klass;
}

ClassId StaticFacts::classAt(MethodId from, uint32_t poolIndex) {
  return classNamed(ClassId::None, about(from).pool->className(poolIndex));
}

FieldId StaticFacts::fieldNamed(ClassId holder, std::string_view name, std::string_view descriptor) {
  return holder != ClassId::None ? idOf(lookUpField(membersOf(holder), name, descriptor)) : FieldId::None;
}

FieldId StaticFacts::fieldAt(MethodId from, uint32_t bci) {
  const classfile::MemberRef member =
      about(from).pool->memberRef(classfile::decode(about(from).code->bytes, bci).index);
  return fieldNamed(classNamed(ClassId::None, member.className), member.name, member.descriptor);
}

std::optional<jit::CallFacts> StaticFacts::callAt(MethodId from, uint32_t bci) {
  const classfile::Instruction invoke = classfile::decode(about(from).code->bytes, bci);
  if (invoke.op == classfile::Op::InvokeDynamic) return std::nullopt;
  const classfile::MemberRef member = about(from).pool->memberRef(invoke.index);
  const ClassId named = classNamed(ClassId::None, member.className);
  Method* method =
      named != ClassId::None ? lookUpMethod(membersOf(named), member.name, member.descriptor) : nullptr;
  if (method == nullptr) return std::nullopt;

  jit::CallFacts link{.method = idOf(method), .index = method->dispatchIndex};
  if (invoke.op == classfile::Op::InvokeInterface) link.receiverType = named;
  if (invoke.op != classfile::Op::InvokeSpecial && method->dispatchIndex != kNoDispatchIndex) {
    link.dispatch = method->holder->isInterface() ? Dispatch::Interface : Dispatch::Virtual;
  }
  return link;
}

bool StaticFacts::isSubtype(ClassId klass, ClassId target) {
  if (klass == target) return true;
  if (about(klass).shape == Shape::Primitive || about(target).shape == Shape::Primitive) return false;
  if (about(target).isArray())
    return about(klass).isArray() && isSubtype(componentOf(klass), componentOf(target));
  const std::string_view name = about(target).name;
  if (about(klass).isArray() && (name == "java/lang/Cloneable" || name == "java/io/Serializable"))
    return true;
  return membersOf(klass)->isSubtypeOf(membersOf(target));
}

ClassId StaticFacts::superclassOf(ClassId klass) {
  return idOf(about(klass).isArray() ? membersOf(klass) : membersOf(klass)->super.get());
}

MethodId StaticFacts::select(ClassId receiver, MethodId resolved) {
  if (about(receiver).isInterface() || !isSubtype(receiver, about(resolved).holder)) return MethodId::None;
  return idOf(selectMethod(membersOf(receiver), methods_[static_cast<size_t>(resolved) - 1].first));
}

}  // namespace jkiln::test
