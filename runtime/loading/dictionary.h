#pragma once

#include <optional>
#include <string_view>

#include "runtime/loading/loader.h"

// What each name means to each loader, and the constraints on what it may come to mean (JVMS 5.3.4).
namespace jkiln {

// Records `loader` as an initiating loader of `klass`, unless it has a class of that name already. Returns
// the class that the name now means; if that is another one the caller decides whether that is an error.
// Throws LinkageError if a constraint forbids it.
Throws<Class*> recordClass(Thread& thread, Loader* loader, Class* klass);
// Records nothing, but throws as that would. Returns the class that the name means already, or null.
Throws<Class*> findRival(Thread& thread, Loader* loader, const Class* klass);

// Demands that two loaders agree, now and in future, on each class in a field's or method's descriptor.
// Returns the name of a class on which they cannot. It may be called in any thread state.
std::optional<std::string_view> constrainLoaders(Loader* first, Loader* second, std::string_view descriptor);

// Forgets the loaders and classes of spaces that are not live.
void dropDeadConstraints();

}  // namespace jkiln
