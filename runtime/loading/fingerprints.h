#pragma once

#include <functional>

#include "runtime/loading/class.h"

// What names a class in every process: a hash of its bytes, of its supertypes' fingerprints, and of how far
// the VM trusts it. Two classes with the same one have the same layout and code, but may lie in different
// loaders, and so mean other things by the same names.
namespace jkiln {

uint64_t combineHashes(uint64_t first, uint64_t second);
uint64_t hashText(std::string_view text, uint64_t seed = 0);

// Sets Class::fingerprint. `thread` is the one that is defining the class.
void takeFingerprint(const Thread& thread, Class* klass);

uint64_t fingerprintOf(const Method& method);
uint64_t fingerprintOf(const Field& field);

void indexByFingerprint(Class* klass);
void removeFromFingerprintIndex(const Class* klass);
// The newest class with that fingerprint that `isWanted`, or null. The thread is in the Java state.
Class* findByFingerprint(uint64_t fingerprint, const std::function<bool(const Class*)>& isWanted);
// Likewise the newest that `likeliest` has defined, or else the newest of all.
Class* findByFingerprint(uint64_t fingerprint, const Loader* likeliest);

}  // namespace jkiln
