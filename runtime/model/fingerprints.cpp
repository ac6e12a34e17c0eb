#include "runtime/model/fingerprints.h"

#include <algorithm>
#include <ranges>

#include "runtime/base/hashing.h"

namespace jkiln {

uint64_t fingerprintOf(const Method& method) {
  const uint64_t role = uint64_t{method.dispatchIndex} << 8 | std::to_underlying(method.kind);
  return hashText(method.descriptor(),
                  hashText(method.name(), combineHashes(method.holder->fingerprint, role)));
}

uint64_t fingerprintOf(const Field& field) {
  return combineHashes(field.holder->fingerprint, uint64_t{field.offset} << 1 | (field.isStatic() ? 1 : 0));
}

void FingerprintIndex::add(Class* klass) {
  const MutexLock lock(mutex_);
  classes_[klass->fingerprint].push_back(klass);
}

void FingerprintIndex::remove(const Class* klass) {
  const MutexLock lock(mutex_);
  const auto found = classes_.find(klass->fingerprint);
  if (found == classes_.end()) return;
  std::erase(found->second, klass);
  if (found->second.empty()) classes_.erase(found);
}

Class* FingerprintIndex::find(uint64_t fingerprint, const std::function<bool(const Class*)>& isWanted) {
  const MutexLock lock(mutex_);
  const auto found = classes_.find(fingerprint);
  for (Class* klass :
       std::views::reverse(found != classes_.end() ? found->second : std::span<Class* const>())) {
    if (isWanted(klass)) return klass;
  }
  const auto row = std::ranges::lower_bound(preloaded, fingerprint, {}, &Row::fingerprint);
  // A redefinition changes the class's own.
  return row != preloaded.end() && row->klass->fingerprint == fingerprint && isWanted(row->klass) ? row->klass
                                                                                                  : nullptr;
}

Class* FingerprintIndex::find(uint64_t fingerprint, const Loader* likeliest) {
  Class* own = find(fingerprint, [&](const Class* klass) { return klass->loader == likeliest; });
  return own != nullptr ? own : find(fingerprint, [](const Class* /*klass*/) { return true; });
}

}  // namespace jkiln
