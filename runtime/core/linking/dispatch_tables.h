#pragma once

#include <vector>

#include "runtime/model/class.h"

// Method selection (JVMS 5.4.6), done once for each class. A vtable has rows only for methods of classes. A
// method of an interface is always reached through the receiver's table for that interface.
namespace jkiln {

// Fills in all that follows from the declaration.
void describeMethod(Method& method, const classfile::MethodInfo& info, MethodKind kind);

struct VtablePlan {
  std::vector<LowPointer<Method>> rows;
  const Method* overriddenFinal = nullptr;  // If there is one, the class must be refused.
};

// Also gives each method its dispatchIndex. It reads only the flags, superclass, package and methods.
VtablePlan planVtable(const Class& klass);

// Fills the rows of the secondary supertypes, for a class that can have instances.
void buildInterfaceTables(Class& klass, MetadataArena& arena);

// JVMS 5.4.3.3: the maximally-specific methods of the class's superinterfaces.
struct InterfaceMethods {
  Method* any = nullptr;
  Method* concrete = nullptr;
  Method* rival = nullptr;  // A second one that is not abstract.
};
InterfaceMethods findMaximallySpecific(const Class* klass, const MethodKey& key);

// Calls `visit(inherited, selected)` for each method of a supertype for which `klass` has its own selection.
template <typename Visit>
void forEachOverride(const Class* klass, Visit visit) {
  if (klass->super == nullptr) return;
  for (uint32_t row = 0; row < klass->super->vtableLength; ++row) {
    Method* inherited = klass->super->vtable()[row];
    if (inherited != klass->vtable()[row]) visit(inherited, klass->vtable()[row].get());
  }
  for (const Class* interface : klass->allInterfaces) {
    const LowPointer<Method>* selected = klass->secondaryRow(interface).methods;
    if (selected == nullptr) continue;
    for (Method& method : interface->methods) {
      if (method.dispatchIndex == kNoDispatchIndex) continue;
      if (selected[method.dispatchIndex] != &method) visit(&method, selected[method.dispatchIndex].get());
    }
  }
}

}  // namespace jkiln
