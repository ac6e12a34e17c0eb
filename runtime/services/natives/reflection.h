#pragma once

#include <optional>
#include <string_view>

#include "runtime/base/throws.h"
#include "runtime/model/class.h"

// The objects of java.lang.reflect that stand for members.
namespace jkiln {

// A new Method, or a Constructor for an <init>. It loads the classes that the member's signature names.
Throws<Ref> newReflectedMethod(Thread& thread, Method* method);
Throws<Ref> newReflectedField(Thread& thread, Field* field);
// `executable` is a Method or a Constructor. Neither argument is null.
Method* methodOfReflected(Ref executable);
Field* fieldOfReflected(Ref field);

// An instance on which no constructor has run, after the checks and the initialization that `new` would make.
Throws<Ref> instantiate(Thread& thread, Class* klass);

}  // namespace jkiln
