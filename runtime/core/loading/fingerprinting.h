#pragma once

namespace jkiln {

struct Class;
class Thread;

// Sets Class::fingerprint. `thread` is the one that is defining the class.
void takeFingerprint(const Thread& thread, Class* klass);

}  // namespace jkiln
