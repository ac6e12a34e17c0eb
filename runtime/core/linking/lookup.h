#pragma once

#include <string_view>

#include "runtime/base/throws.h"
#include "runtime/model/class.h"

// Finding members through supertypes, and who may use them. A function that takes no Thread loads nothing and
// may be called in any thread state. Lookups make no access check, and return null if there is no member.
namespace jkiln {

// JVMS 5.4.3.2: the class, its superinterfaces, then its superclass.
Field* lookUpField(const Class* klass, std::string_view name, std::string_view descriptor);
// JVMS 5.4.3.3 for a class, 5.4.3.4 for an interface. A constructor is found only in `klass` itself.
Method* lookUpMethod(const Class* klass, std::string_view name, std::string_view descriptor);

// JVMS 5.4.4. A class whose claim to a host fails is its own host; only a VirtualMachineError is thrown.
Throws<Class*> nestHostOf(Thread& thread, Class* klass);
Throws<bool> areNestmates(Thread& thread, Class* first, Class* second);

inline bool inSamePackage(const Class* first, const Class* second) {
  return first->package == second->package;
}

// JVMS 5.4.4, modules included.
bool canAccessClass(const Class* from, const Class* target);
// The same for a member of `holder` with those flags, which was named through the class `referenced`.
Throws<bool> canAccessMember(Thread& thread, Class* from, Class* referenced, Class* holder, uint16_t flags);

}  // namespace jkiln
