#pragma once

#include <string_view>

#include "runtime/base/throws.h"
#include "runtime/model/class.h"

namespace jkiln {

// The library generates a class for each LambdaForm and for each species of bound handle, which takes it most
// of a millisecond. These keep the bytes as ClassMemos, and define the class from them in later runs.

// InvokerBytecodeGenerator.generateCustomizedCode.
bool isFormGenerator(const Method& method);
// The native method that the library's calls of that are linked to. In any thread state.
Method* standInFor(Method* generator);
// Its body. Returns the MemberName of the form's code.
Throws<Ref> compileForm(Thread& thread, Handle form, Handle invokerType);

// The library asks the boot loader for a species before it generates one. Empty if there is none of that
// name.
std::string_view findSpecies(std::string_view className);
void noteIfSpecies(const Class& klass);

}  // namespace jkiln
