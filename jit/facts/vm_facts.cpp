#include "jit/facts/vm_facts.h"

#include <algorithm>

#include "classfile/instruction.h"
#include "jit/facts/trusted_fields.h"
#include "runtime/execution/compiled_method.h"
#include "runtime/jdk/reflection.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/support/containment.h"
#include "runtime/threads/thread.h"

namespace jkiln::jit {
namespace {

using classfile::Type;
using Kind = Question::Kind;

// A JavaScope, unless the thread is in one already.
class HeapScope {
 public:
  explicit HeapScope(Thread& thread) {
    if (thread.state.load(std::memory_order_relaxed) != ThreadState::Java) scope_.emplace(thread);
  }

 private:
  Containment::Pause pause_;
  std::optional<JavaScope> scope_;
};

bool isLeaf(const Class* klass) {
  while (klass->isArray()) {
    klass = klass->component;
  }
  return klass->isPrimitive() || klass->isFinal();
}

bool isLinked(const Class* klass) {
  return klass->state.load(std::memory_order_acquire) != ClassState::Loaded;
}

}  // namespace

template <typename Find, typename... Operands>
auto VmFacts::ask(Kind kind, Find find, Operands... operands) {
  const Question question{kind, {static_cast<uint32_t>(operands)...}};
  auto known = answers_.find(question);
  if (known == answers_.end()) {
    const Containment::Pause pause;
    const auto answer = static_cast<int64_t>(find());
    record_.push_back({question, answer});
    known = answers_.emplace(question, answer).first;
  }
  return static_cast<decltype(find())>(known->second);
}

ClassId VmFacts::idOf(Class* klass) {
  if (klass == nullptr) return ClassId::None;
  const auto [place, isNew] = metadataIds_.try_emplace(klass, classes_.size() + 1);
  if (isNew) {
    if (klass->isCollectable) {
      const HeapScope scope(thread_);
      pinnedMirrors_.emplace_back(klass->mirrorHandle().get());
    }
    classes_.emplace_back(klass,
                          ClassFacts{.name = klass->name,
                                     .flags = klass->flags,
                                     .shape = klass->shape,
                                     .elementType = klass->isArray() ? klass->component->type : Type::Void,
                                     .instanceBytes = klass->instanceBytes,
                                     .checkOffset = klass->checkOffset,
                                     .isPrimary = klass->isPrimary(),
                                     .isLeaf = isLeaf(klass),
                                     .hasFinalizer = klass->hasFinalizer});
  }
  return ClassId{place->second};
}

MethodId VmFacts::idOf(Method* method) {
  if (method == nullptr) return MethodId::None;
  const auto [place, isNew] = metadataIds_.try_emplace(method, methods_.size() + 1);
  const MethodId id{place->second};
  if (isNew) {
    Class* holder = method->holder;
    const bool hasCode = method->kind == MethodKind::Bytecode && isLinked(holder);
    const MethodFacts facts{.holder = ask(
                                Kind::Holder, [&] { return idOf(holder); }, id, MethodId::None),
                            .holderName = holder->name,
                            .name = method->name(),
                            .descriptor = method->descriptor(),
                            .flags = method->flags(),
                            .kind = method->kind,
                            .dispatchIndex = method->dispatchIndex,
                            .annotations = method->info->vmAnnotations,
                            .isPrivileged = isPrivileged(holder->loader),
                            .code = hasCode ? method->code : nullptr,
                            .pool = hasCode ? &holder->file->pool : nullptr};
    methods_.emplace_back(method, facts);
  }
  return id;
}

FieldId VmFacts::idOf(const Field* field) {
  if (field == nullptr) return FieldId::None;
  const auto [place, isNew] = metadataIds_.try_emplace(field, fields_.size() + 1);
  const FieldId id{place->second};
  if (isNew) {
    fields_.push_back({.holder = ask(
                           Kind::Holder, [&] { return idOf(field->holder.get()); }, FieldId::None, id),
                       .name = field->name(),
                       .descriptor = field->descriptor(),
                       .type = field->type,
                       .offset = field->offset,
                       .isStatic = field->isStatic(),
                       .isFinal = field->isFinal(),
                       .isVolatile = field->isVolatile(),
                       .isStable = field->info->vmAnnotations.has(classfile::VmAnnotation::Stable),
                       .isTrustedFinal = neverChanges(*field)});
  }
  return id;
}

ObjectId VmFacts::idOf(Ref object) {
  if (!object) return ObjectId::None;
  // Objects move, so their addresses are no keys.
  const auto found = std::ranges::find(objects_, object, &Global::get);
  const auto index = static_cast<uint32_t>(found - objects_.begin());
  if (found == objects_.end()) objects_.emplace_back(object);
  return ObjectId{index + 1};
}

uint32_t VmFacts::numberOf(std::string_view name) {
  const auto found = std::ranges::find(names_, name);
  const auto index = static_cast<uint32_t>(found - names_.begin());
  if (found == names_.end()) names_.emplace_back(name);
  return index;
}

bool VmFacts::assume(Assumption& assumption) {
  if (!assumption.holds()) return false;
  if (std::ranges::count(assumptions_, &assumption) == 0) assumptions_.push_back(&assumption);
  return true;
}

int64_t VmFacts::bitsOf(Slot value, Type type) {
  if (type == Type::Reference) return static_cast<int64_t>(idOf(value.asRef()));
  return classfile::slotCount(type) == 2 ? value.asLong() : value.asInt();
}

ClassId VmFacts::classAt(MethodId from, uint32_t poolIndex) {
  return ask(
      Kind::ClassAt, [&] { return idOf(peekClass(vmMethod(from)->holder, poolIndex)); }, from, poolIndex);
}

FieldId VmFacts::fieldAt(MethodId from, uint32_t bci) {
  return ask(Kind::FieldAt, [&] { return idOf(peekField(vmMethod(from), bci)); }, from, bci);
}

std::optional<CallFacts> VmFacts::callAt(MethodId from, uint32_t bci) {
  const CallLink* link = peekCall(vmMethod(from), bci);
  if (link == nullptr) return std::nullopt;
  const auto findAppendix = [&] {
    if (link->appendix == nullptr) return ObjectId::None;
    const HeapScope scope(thread_);
    return idOf(Handle(link->appendix).get());
  };
  return CallFacts{.method = ask(
                       Kind::CallAt, [&] { return idOf(link->method.get()); }, from, bci),
                   .dispatch = link->dispatch,
                   .index = link->index,
                   .receiverType = ask(
                       Kind::ReceiverTypeAt, [&] { return idOf(link->receiverType.get()); }, from, bci),
                   .hasAppendix = link->appendix != nullptr,
                   .appendix = ask(Kind::AppendixAt, findAppendix, from, bci)};
}

std::optional<Constant> VmFacts::constantAt(MethodId from, uint32_t poolIndex) {
  const Slot* slot = peekConstant(vmMethod(from)->holder, poolIndex);
  if (slot == nullptr) return std::nullopt;
  const Type type = classfile::constantType(*about(from).pool, poolIndex);
  const auto find = [&] {
    const HeapScope scope(thread_);
    return bitsOf(*slot, type);
  };
  return Constant{type, ask(Kind::ConstantAt, find, from, poolIndex)};
}

ClassId VmFacts::classNamed(ClassId from, std::string_view name) {
  const Loader* loader = from == ClassId::None ? bootLoader() : vmClass(from)->loader;
  const auto find = [&] {
    // Only the boot and platform loaders may define classes in java/, and no name is in both.
    Class* klass = findLoadedClass(loader, name);
    return idOf(klass == nullptr && name.starts_with("java/") ? findLoadedClass(bootLoader(), name) : klass);
  };
  return ask(Kind::ClassNamed, find, from, numberOf(name));
}

FieldId VmFacts::fieldNamed(ClassId holder, std::string_view name, std::string_view descriptor) {
  const auto find = [&] { return idOf(vmClass(holder)->findField(name, descriptor)); };
  return ask(Kind::FieldNamed, find, holder, numberOf(name), numberOf(descriptor));
}

FieldId VmFacts::fieldAtOffset(ClassId klass, uint32_t offset, bool isStatic) {
  const auto find = [&] {
    for (const Class* holder = vmClass(klass); holder != nullptr; holder = holder->super) {
      for (const Field& field : holder->fields) {
        if (field.offset == offset && field.isStatic() == isStatic) return idOf(&field);
      }
      if (isStatic) break;
    }
    return FieldId::None;
  };
  return ask(Kind::FieldAtOffset, find, klass, offset, isStatic);
}

bool VmFacts::isInitialized(ClassId klass) {
  return ask(Kind::IsInitialized, [&] { return vmClass(klass)->isInitialized(); }, klass);
}

bool VmFacts::isSubtype(ClassId klass, ClassId target) {
  return klass == target ||
         ask(Kind::IsSubtype, [&] { return vmClass(klass)->isSubtypeOf(vmClass(target)); }, klass, target);
}

ClassId VmFacts::superclassOf(ClassId klass) {
  return ask(Kind::Superclass, [&] { return idOf(vmClass(klass)->super.get()); }, klass);
}

ClassId VmFacts::componentOf(ClassId array) {
  return ask(Kind::Component, [&] { return idOf(vmClass(array)->component.get()); }, array);
}

ClassId VmFacts::arrayOf(ClassId component) {
  return ask(Kind::ArrayOf, [&] { return idOf(vmClass(component)->arrayClass.load()); }, component);
}

ClassId VmFacts::primitiveArrayOf(Type element) {
  return ask(Kind::PrimitiveArrayOf, [&] { return idOf(primitiveArrayClass(element)); }, element);
}

ObjectId VmFacts::mirrorOf(ClassId klass) {
  const auto find = [&] {
    const HeapScope scope(thread_);
    return idOf(vmClass(klass)->mirrorHandle().get());
  };
  return ask(Kind::Mirror, find, klass);
}

MethodId VmFacts::select(ClassId receiver, MethodId resolved) {
  if (about(receiver).isInterface() || !isSubtype(receiver, about(resolved).holder)) return MethodId::None;
  const auto find = [&] { return idOf(selectMethod(vmClass(receiver), vmMethod(resolved))); };
  return ask(Kind::Select, find, receiver, resolved);
}

ClassId VmFacts::assumeExactClass(ClassId klass) {
  if (about(klass).isLeaf) return klass;
  if (about(klass).isArray()) return ClassId::None;
  const auto find = [&] {
    Class* declared = vmClass(klass);
    if (!declared->isAbstract() && !declared->isInterface()) {
      return assume(declared->noSubclass) ? klass : ClassId::None;
    }
    // Like the rows of a profile, it is held weakly.
    const HeapScope scope(thread_);
    Class* implementor = declared->implementor.load();
    return implementor != nullptr && assume(declared->oneImplementor) ? idOf(implementor) : ClassId::None;
  };
  return ask(Kind::ExactClass, find, klass);
}

bool VmFacts::assumeNotOverridden(MethodId method) {
  return ask(Kind::NotOverridden, [&] { return assume(vmMethod(method)->notOverridden); }, method);
}

ObjectId VmFacts::assumeCallSiteTarget(ObjectId callSite) {
  const auto find = [&] {
    const HeapScope scope(thread_);
    const CallSiteTarget target = targetOfCallSite(vmObject(callSite).get());
    return target.unchanged != nullptr && assume(*target.unchanged) ? idOf(target.handle) : ObjectId::None;
  };
  return ask(Kind::CallSiteTarget, find, callSite);
}

ClassId VmFacts::classOf(ObjectId object) {
  const auto find = [&] {
    const HeapScope scope(thread_);
    return idOf(vmObject(object)->klass());
  };
  return ask(Kind::ClassOf, find, object);
}

ClassId VmFacts::mirroredClass(ObjectId object) {
  if (about(classOf(object)).shape != Shape::Mirror) return ClassId::None;
  const auto find = [&] {
    const HeapScope scope(thread_);
    return idOf(classOfMirror(vmObject(object).get()));
  };
  return ask(Kind::MirroredClass, find, object);
}

int32_t VmFacts::lengthOf(ObjectId array) {
  const auto find = [&] {
    const HeapScope scope(thread_);
    return vmObject(array)->length();
  };
  return ask(Kind::Length, find, array);
}

Constant VmFacts::read(ObjectId object, uint32_t offset, Type type) {
  const auto find = [&] {
    const HeapScope scope(thread_);
    return bitsOf(loadValue(vmObject(object).get(), offset, type, std::memory_order_seq_cst), type);
  };
  return {type, ask(Kind::Read, find, object, offset, type)};
}

MethodId VmFacts::methodOfHandle(ObjectId handle) {
  const auto find = [&] {
    const HeapScope scope(thread_);
    return idOf(jkiln::methodOfHandle(vmObject(handle).get()));
  };
  return ask(Kind::MethodOfHandle, find, handle);
}

MethodId VmFacts::methodOfMemberName(ObjectId memberName) {
  const auto find = [&] {
    const HeapScope scope(thread_);
    return idOf(jkiln::methodOfMemberName(vmObject(memberName).get()));
  };
  return ask(Kind::MethodOfMemberName, find, memberName);
}

MethodHistory VmFacts::historyOf(MethodId method) {
  const MethodProfile& profile = vmMethod(method)->profile;
  MethodHistory history{.hasProfile = profile.cells.load() != nullptr && profile.reached(0),
                        .calls = profile.calls,
                        .loops = profile.loops,
                        .deoptimizations = profile.deoptimizations};
  if (vmMethod(method)->compiled.load() != nullptr) {
    // Code is released only while the world is stopped.
    const HeapScope scope(thread_);
    const CompiledMethod* code = vmMethod(method)->compiled.load();
    if (code != nullptr && code->level == Level::Llvm) history.compiledBytes = code->code.size();
  }
  return history;
}

bool VmFacts::wasReached(MethodId method, uint32_t bci) { return vmMethod(method)->profile.reached(bci); }

bool VmFacts::hasFailed(MethodId method, uint32_t bci, DeoptReason reason) {
  return vmMethod(method)->profile.hasFailed(bci, reason);
}

BranchCounts VmFacts::branchCounts(MethodId method, uint32_t bci) {
  const MethodProfile& profile = vmMethod(method)->profile;
  return {.taken = profile.takenCount(bci), .notTaken = profile.notTakenCount(bci)};
}

std::vector<uint32_t> VmFacts::switchCounts(MethodId method, uint32_t bci, uint32_t rows) {
  const MethodProfile& profile = vmMethod(method)->profile;
  std::vector<uint32_t> counts(rows + 1, profile.defaultCount(bci));
  for (uint32_t row = 0; row < rows; ++row) {
    counts[row] = profile.caseCount(bci, row);
  }
  return counts;
}

SeenTypes VmFacts::seenTypes(MethodId method, uint32_t bci) {
  const TypeProfile* live = vmMethod(method)->profile.types(bci);
  if (live == nullptr) return {};
  const HeapScope scope(thread_);
  const TypeProfile profile = *live;
  SeenTypes seen{.otherCount = profile.otherCount, .nullCount = profile.nullCount};
  seen.total = seen.otherCount + seen.nullCount;
  for (const TypeProfile::Row& row : profile.rows) {
    if (row.klass == nullptr || row.count == 0) continue;
    seen.rows.push_back({idOf(row.klass.get()), row.count});
    seen.total += row.count;
  }
  std::ranges::sort(seen.rows, std::greater(), &SeenTypes::Row::count);
  return seen;
}

}  // namespace jkiln::jit
