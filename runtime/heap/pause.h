#pragma once

#include <cstdint>
#include <string_view>

namespace jkiln {

class StoppedWorld;
class Workers;

enum class Collection : uint8_t { Young, Full };

enum class SoftReferences : uint8_t { KeepRecent, ClearAll };

// One collection, as the layers above see it.
struct Pause {
  const StoppedWorld& world;
  Collection kind;
  std::string_view cause;  // A literal.
  SoftReferences soft;
  Workers& workers;
};

// For an owner that has work to do at each collection, other than to offer roots. Both calls come while the
// world is stopped. Observers are told `before` from the highest layer down, and `after` from the lowest up.
class CollectionObserver {
 public:
  virtual void beforeCollection(const Pause& /*pause*/) {}
  virtual void afterCollection(const Pause& /*pause*/) {}

 protected:
  ~CollectionObserver() = default;
};

}  // namespace jkiln
