#include "jit/ir/target.h"

#include <type_traits>

#include "runtime/base/hashing.h"

namespace jkiln::jit {
namespace {

uint64_t hashOf(const std::string& text) { return hashText(text); }

uint64_t hashOf(const std::vector<std::string>& texts) {
  uint64_t hash = texts.size();
  for (const std::string& text : texts) {
    hash = hashText(text, hash);
  }
  return hash;
}

template <typename Plain>
  requires std::has_unique_object_representations_v<Plain>
uint64_t hashOf(const Plain& value) {
  return hashText({reinterpret_cast<const char*>(&value), sizeof value});
}

uint64_t hashAll(const auto&... values) {
  uint64_t hash = 0;
  ((hash = combineHashes(hash, hashOf(values))), ...);
  return hash;
}

}  // namespace

// The bindings do not compile unless they name every member, so none can be forgotten.
uint64_t Target::hash() const {
  const auto& [build, release, offsets, alignment, shift, sets, has, functions, chosen] = *this;
  const auto& [usesProfile, keepsLocals, reportsThrows, finalizes, skippedPasses, neverInlined, alwaysInlined,
               blackholes] = chosen;
  return hashAll(build, release, offsets, alignment, shift, sets, has, functions, usesProfile, keepsLocals,
                 reportsThrows, finalizes, skippedPasses, neverInlined.patterns, alwaysInlined.patterns,
                 blackholes.patterns);
}

}  // namespace jkiln::jit
