#pragma once

#include <cstdint>

#include "runtime/model/member.h"

// The objects of java.lang.invoke, as the tiers and the stack walker read them. Nothing here
// can collect, and no argument is null.
namespace jkiln {

// Valid once the library has booted as far as java.lang.invoke.
const MethodHandleOffsets& methodHandleOffsets();

// The static method that invokeBasic calls on this handle. Null if its form is not yet prepared.
Method* methodOfHandle(Ref handle);

// The method of a resolved MemberName that is known to name one.
Method* vmTargetOf(Ref memberName);

}  // namespace jkiln
