#pragma once

#include <memory>
#include <unordered_map>

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"

namespace jkiln {

// The C functions that the foreign linker has made for method handles, by their addresses.
struct UpcallStubs : Part<UpcallStubs> {
  struct Stub {
    virtual ~Stub() = default;
  };

  Mutex mutex{LockRank::UpcallStubs};
  std::unordered_map<int64_t, std::unique_ptr<Stub>> byEntry GUARDED_BY(mutex);
};

}  // namespace jkiln
