#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"
#include "runtime/services/foreign/places.h"

namespace jkiln {

// The C functions that the foreign linker has made for method handles. Each is a copy of one trampoline,
// which finds its Target at a fixed distance from itself. So code is written a block at a time, and never
// changes.
class UpcallStubs : public Part<UpcallStubs> {
 public:
  class Target {
   public:
    virtual ~Target() = default;
    // `registers` have the arguments, and take the results. `stack` is the first argument on the stack.
    virtual void run(CRegisters& registers, const uint64_t* stack) const = 0;
  };

  // The function's address. Zero if the system has no memory for it.
  uintptr_t add(std::unique_ptr<Target> target);
  // False if it has been removed already.
  bool remove(uintptr_t function);

 private:
  bool addBlock() REQUIRES(mutex_);

  Mutex mutex_{LockRank::UpcallStubs};
  std::vector<uintptr_t> free_ GUARDED_BY(mutex_);
};

}  // namespace jkiln
