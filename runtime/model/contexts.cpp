#include "runtime/model/contexts.h"

#include <algorithm>

#include "runtime/base/hashing.h"
#include "runtime/model/class.h"

namespace jkiln {

uint64_t contextKey(const Method& method, uint32_t bci, uint64_t inner) {
  const uint64_t position = &method - method.holder->methods.data();
  return combineHashes(combineHashes(method.holder->fingerprint, position << 32 | bci), inner);
}

uint32_t framesBlamedFor(DeoptReason reason) {
  switch (reason) {
    case DeoptReason::ContextGuess: return UINT32_MAX;
    // These are guesses about the operands, which the caller mostly brings.
    case DeoptReason::ClassGuess:
    case DeoptReason::LoopGuess:
    case DeoptReason::IntrinsicGuess:
    case DeoptReason::LongLoop: return 2;
    default: return 0;
  }
}

const Survey::Site* Survey::find(uint64_t key) const {
  const auto found = std::ranges::lower_bound(sites, key, {}, &Site::key);
  return found != sites.end() && found->key == key ? &*found : nullptr;
}

}  // namespace jkiln
