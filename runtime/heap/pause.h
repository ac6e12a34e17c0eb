#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace jkiln {

class StoppedWorld;
class Workers;

// Old is a young collection that also ends the marking of the old space.
enum class Collection : uint8_t { Young, Full, Old };
inline constexpr size_t kCollectionCount = 3;

enum class SoftReferences : uint8_t { KeepRecent, ClearAll };

// One collection, as the layers above see it.
struct Pause {
  const StoppedWorld& world;
  Collection kind;         // It may become Old as it goes.
  std::string_view cause;  // A literal.
  SoftReferences soft;
  bool seeksDeadClasses;  // It is full, or begins a cycle that has been asked for.
  Workers& workers;
  // These two are known once it is over.
  bool beginsCycle = false;
  bool evacuatesOld = false;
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
