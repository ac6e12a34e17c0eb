#pragma once

#include <string_view>

#include "runtime/model/class.h"

// The methods of MethodHandle and VarHandle that take any descriptor (JVMS 2.9.3). The VM implements
// invokeBasic and the linkTo methods itself; the library links each call of the others.
namespace jkiln {

// Null if `klass` declares none of that name.
Method* findSignaturePolymorphic(const Class* klass, std::string_view name);
// Whether it is such a method as it is declared, which cannot be called.
bool isSignaturePolymorphic(const Method* method);

// For invokeBasic and the linkTo methods, the one Method that serves all calls whose descriptors erase alike.
// For the others, `declared` itself.
Method* specializeIfPrimitive(Method* declared, std::string_view descriptor);

}  // namespace jkiln
