#pragma once

#include "runtime/core/linking/linking.h"

namespace jkiln {

// javac compiles lambdas, string concatenation, the methods of records and pattern switches to invokedynamic.
// The library's bootstrap methods for those take milliseconds each, and tens for the first. So for the
// ordinary cases the VM writes a class that does the same, in microseconds.
//
// Null if the site is to be left to the library, as any unusual or faulty one is. Up to then, the loader has
// been asked only for what the library would ask for first.
Throws<const CallLink*> linkKnownCallSite(Thread& thread, const RuntimePool& from, uint32_t poolIndex);

// Whether neither an agent nor a patch may have changed what a class of java.base does.
bool isAsShipped(const Class& klass);

}  // namespace jkiln
