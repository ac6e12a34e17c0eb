#pragma once

#include "runtime/core/loading/dictionary.h"

// java.lang.invoke.MemberName: the library's name for a field or method, which the VM resolves. Its `clazz`
// keeps the member's class alive.
namespace jkiln {

// Fills in the member's class, flags and target. `caller` is null for a trusted lookup.
Throws<> resolveMemberName(Thread& thread, Handle memberName, Class* caller, bool constrainLoaders);
void initializeMemberName(Ref memberName, Field* field);
// Makes the MemberName stand for the method, as for a stack frame. Its name and type are left for `expand`.
void initializeMemberName(Ref memberName, Method* method);

// Fills in the class, name and type of a resolved member, where they are null.
Throws<> expandMemberName(Thread& thread, Handle memberName);

// Null if the MemberName is unresolved or names a field. LinkToStatic and LinkToSpecial call this method;
// LinkToVirtual and LinkToInterface call what selectMethod gives for it.
Method* methodOfMemberName(Ref memberName);
// Null if the MemberName is unresolved or names a method.
Field* fieldOfMemberName(Ref memberName);
// Whether a call of the member selects by its receiver.
bool isDispatched(Ref memberName);

}  // namespace jkiln
