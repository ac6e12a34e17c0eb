#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/heap/heap.h"

// The VM's memory as monitoring tools see it, and what each collection did to it. In any thread state.
namespace jkiln {

enum class Pool : uint8_t { Young, Old, Metadata, Code };
inline constexpr size_t kPoolCount = 4;

// By Pool.
using PoolUsages = std::array<MemoryUsage, kPoolCount>;

PoolUsages poolUsages();
// A pool shrinks only in a collection, so its peak is its use just before one, or now.
MemoryUsage peakUsage(Pool pool);
void resetPeakUsage(Pool pool);

struct CollectionRecord {
  Collection kind = Collection::Young;
  uint64_t number = 0;     // From 1, among those of its kind.
  std::string_view cause;  // A literal.
  int64_t startNanos = 0;  // On the monotonic clock.
  int64_t endNanos = 0;
  PoolUsages before;
  PoolUsages after;
};

std::optional<CollectionRecord> lastCollection(Collection kind);
// The observer is called after each collection, while the world is still stopped.
void observeCollections(void (*observer)(const CollectionRecord& record));

// Lives for the whole of a collection.
class CollectionRecorder {
 public:
  CollectionRecorder(Collection kind, std::string_view cause);
  CollectionRecorder(const CollectionRecorder&) = delete;
  CollectionRecorder& operator=(const CollectionRecorder&) = delete;
  ~CollectionRecorder();

 private:
  CollectionRecord record_;
};

}  // namespace jkiln
