#pragma once

#include "runtime/model/member.h"

// Calling the native methods that lie in libraries.
namespace jkiln {

// Makes every later call of the method reach the C function. Returns the method's new body.
NativeFunction bindToLibrary(Method* method, void* function);
// Makes the next call look for a function again.
void unbindFromLibrary(Method* method);

}  // namespace jkiln
