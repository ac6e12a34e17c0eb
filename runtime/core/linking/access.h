#pragma once

#include <string>

#include "runtime/model/class.h"

// The parts of access control (JVMS 5.4.4) that only linking needs. All may be called in any thread state.
namespace jkiln {

// As canAccessMember, but false where it would have to load a nest host.
bool isKnownAccessible(Class* from, const Class* referenced, Class* holder, uint16_t flags);

// Why the class is not in the nest that it claims, as a suffix for a message. Empty if it is, or claims none.
std::string describeRejectedNest(Class* klass);
// Why `from` cannot access a public class.
std::string describeModuleBarrier(const Class* from, const Class* target);
// The message of the IllegalAccessError for any class that `from` cannot access.
std::string describeInaccessibleClass(const Class* from, const Class* target);

}  // namespace jkiln
