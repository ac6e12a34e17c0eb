#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "runtime/base/mutex.h"

namespace jkiln {

// Named counters in the layout that jvmstat reads, which is version 2.0 of HotSpot's PerfData.
class CounterMemory {
 public:
  static constexpr size_t kBytes = size_t{32} * 1024;

  enum class Units : uint8_t { None = 1, Bytes, Ticks, Events, String, Hertz };
  enum class Variability : uint8_t { Constant = 1, Monotonic, Variable };

  CounterMemory();

  // Each gives the new counter's content, which is zero, or an empty span if there is no room.
  std::span<uint8_t> addNumber(std::string_view name, Units units, Variability variability);
  std::span<uint8_t> addText(std::string_view name, Units units, Variability variability, size_t bytes);

  std::span<uint8_t> all() const { return {memory_.get(), kBytes}; }
  // A copy of all that is in use. It has no counter that is half made.
  std::string snapshot();

 private:
  std::span<uint8_t> add(std::string_view name, Units units, Variability variability, size_t textBytes);

  Mutex mutex_{LockRank::Counters};
  // Most of it is never touched.
  const std::unique_ptr<uint8_t, decltype(&std::free)> memory_{static_cast<uint8_t*>(std::calloc(kBytes, 1)),
                                                               std::free};
};

}  // namespace jkiln
