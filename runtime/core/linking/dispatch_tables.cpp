#include "runtime/core/linking/dispatch_tables.h"

#include <algorithm>

#include "runtime/core/execution/stubs.h"
#include "runtime/core/linking/linking.h"

namespace jkiln {
namespace {

bool isVirtual(const Method& method) {
  return !method.isStatic() && !method.isPrivate() && !method.name().starts_with('<');
}

bool isPackagePrivate(const Method& method) {
  return (method.flags() & (classfile::kAccPublic | classfile::kAccProtected | classfile::kAccPrivate)) == 0;
}

bool canOverride(const Class& klass, const Method& inherited) {
  return !isPackagePrivate(inherited) || inherited.holder->package == klass.package;
}

// JVMS 5.4.5: it is enough to be able to override any method that has stood in the row.
bool canOverrideRow(const Class& klass, uint32_t row) {
  for (const Class* super = klass.super; super != nullptr && row < super->vtableLength;
       super = super->super) {
    if (canOverride(klass, *super->vtable()[row])) return true;
  }
  return false;
}

// Whether all that overrides the one overrides the other too, so that calls of both may use the same row.
bool canShareRow(const Class& klass, const Method& method, const Method& inherited) {
  return isPackagePrivate(method) == isPackagePrivate(inherited) && canOverride(klass, inherited);
}

struct Selection {
  Method* method;
  MethodKind kind;
};

Selection selectForInterface(const Class* receiver, Method* resolved) {
  const MethodKey key(*resolved);
  for (const Class* klass = receiver; klass != nullptr; klass = klass->super) {
    Method* method = klass->findMethod(key);
    if (method == nullptr || !isVirtual(*method)) continue;
    return {.method = method, .kind = method->isPublic() ? method->kind : MethodKind::Inaccessible};
  }
  const InterfaceMethods found = findMaximallySpecific(receiver, key);
  if (found.rival != nullptr) return {.method = found.concrete, .kind = MethodKind::ConflictingDefaults};
  Method* method = found.concrete != nullptr ? found.concrete : found.any != nullptr ? found.any : resolved;
  return {.method = method, .kind = method->kind};
}

// The selected method, or a stand-in for it that throws.
Method* methodFor(Selection selection, MetadataArena& arena) {
  if (selection.kind == selection.method->kind) return selection.method;
  auto* error = arena.create<Method>();
  describeMethod(*error, *selection.method->info, selection.kind);
  error->holder = selection.method->holder;

  return error;
}

}  // namespace

void describeMethod(Method& method, const classfile::MethodInfo& info, MethodKind kind) {
  method.info = &info;
  method.codeBytes.store(info.code.size(), std::memory_order_relaxed);
  method.entry = addressOf(jkilnInterpreterEntry);
  method.kind = kind;
  method.keyHash = MethodKey(info.name, info.descriptor).hash;
  method.argumentSlots = classfile::argumentSlots(info.descriptor) + (info.isStatic() ? 0 : 1);
  method.returnType = classfile::returnType(info.descriptor);
}

VtablePlan planVtable(const Class& klass) {
  VtablePlan plan;
  if (const Class* super = klass.super) {
    plan.rows.reserve(super->vtableLength + klass.methods.size());
    plan.rows.assign(super->vtable(), super->vtable() + super->vtableLength);
  }
  if (klass.isInterface()) {
    uint32_t nextIndex = 0;
    for (Method& method : klass.methods) {
      if (isVirtual(method)) method.dispatchIndex = nextIndex++;
    }
    return plan;
  }

  for (uint32_t row = 0; row < plan.rows.size(); ++row) {
    const Method& inherited = *plan.rows[row];
    Method* method = klass.findMethod(MethodKey(inherited));
    if (method == nullptr || !isVirtual(*method) || !canOverrideRow(klass, row)) continue;
    if (inherited.isFinal() && canOverride(klass, inherited)) plan.overriddenFinal = &inherited;
    if (inherited.dispatchIndex == row && canShareRow(klass, *method, inherited)) method->dispatchIndex = row;
    plan.rows[row] = method;
  }
  if (klass.isFinal()) return plan;
  // Final methods get rows too, which is how an attempt to override one is noticed.
  for (Method& method : klass.methods) {
    if (!isVirtual(method) || method.dispatchIndex != kNoDispatchIndex) continue;
    method.dispatchIndex = plan.rows.size();
    plan.rows.emplace_back(&method);
  }
  return plan;
}

void buildInterfaceTables(Class& klass, MetadataArena& arena) {
  if (klass.isAbstract() || klass.isInterface()) return;
  for (const Class* interface : klass.allInterfaces) {
    const size_t rowCount = std::ranges::count_if(
        interface->methods, [](const Method& method) { return method.dispatchIndex != kNoDispatchIndex; });
    if (rowCount == 0) continue;
    const auto rows = arena.allocateArray<LowPointer<Method>>(rowCount);
    for (Method& method : interface->methods) {
      if (method.dispatchIndex == kNoDispatchIndex) continue;
      rows[method.dispatchIndex] = methodFor(selectForInterface(&klass, &method), arena);
    }
    const_cast<SecondarySuper&>(klass.secondaryRow(interface)).methods = rows.data();
  }
}

InterfaceMethods findMaximallySpecific(const Class* klass, const MethodKey& key) {
  const std::span<Class* const> interfaces = klass->allInterfaces;
  const auto declared = [&](const Class* interface) {
    Method* method = interface->findMethod(key);
    return method != nullptr && isVirtual(*method) ? method : nullptr;
  };

  InterfaceMethods found;
  for (size_t index = 0; index < interfaces.size(); ++index) {
    Method* method = declared(interfaces[index]);
    if (method == nullptr) continue;
    // An interface's subinterfaces all come after it.
    const auto hides = [&](const Class* other) {
      return other->isSubtypeOf(interfaces[index]) && declared(other) != nullptr;
    };
    if (std::ranges::any_of(interfaces.subspan(index + 1), hides)) continue;
    if (found.any == nullptr) found.any = method;
    if (!method->isAbstract()) (found.concrete == nullptr ? found.concrete : found.rival) = method;
  }
  return found;
}

Method* selectMethod(const Class* receiver, Method* resolved) {
  if (resolved->dispatchIndex == kNoDispatchIndex) return resolved;
  if (!resolved->holder->isInterface()) return receiver->vtable()[resolved->dispatchIndex];
  const SecondarySuper& row = receiver->secondaryRow(resolved->holder);
  if (row.super == resolved->holder && row.methods != nullptr)
    return row.methods.get()[resolved->dispatchIndex];

  // Only the compiler asks about a type that has no instances, and so no tables.
  if (receiver == resolved->holder) return resolved;
  return selectForInterface(receiver, resolved).method;
}

}  // namespace jkiln
