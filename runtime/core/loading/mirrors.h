#pragma once

#include "runtime/base/throws.h"
#include "runtime/model/class.h"

// The java.lang.Class objects.
namespace jkiln {

// Gives mirrors to java.lang.Class and to its supertypes, which were loaded before any could be made.
Throws<> startMirrors(Thread& thread, Class* classClass);

// Lays out the static fields, and allocates the object that holds them. Does nothing before startMirrors.
Throws<> createMirror(Thread& thread, Class* klass, Handle protectionDomain = {}, Handle classData = {});

// Gives their module to the classes that were loaded before java.base was defined.
void adoptEarlyMirrors();

Ref protectionDomainOf(const Class* klass);

}  // namespace jkiln
