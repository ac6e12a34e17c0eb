#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "jit/quick/location.h"
#include "jit/quick/program.h"

namespace jkiln::jit::quick {

// Lists of numbers, one for each key, in one piece of memory.
class Lists {
 public:
  struct Entry {
    uint32_t key;
    uint32_t item;
  };

  Lists() = default;
  // Each list has its items in the order of `entries`.
  Lists(size_t keyCount, std::span<const Entry> entries);

  std::span<const uint32_t> operator[](uint32_t key) const {
    return std::span(items_).subspan(starts_[key], starts_[key + 1] - starts_[key]);
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> items_;
};

// Where each value is needed. It takes time in proportion to the sets that it finds, with no iteration to a
// fixed point.
class Liveness {
 public:
  struct Demand {
    std::array<int, kBankCount> registers{};  // The most values that are live at once.
    bool hasCall = false;
  };

  Liveness(const Graph& graph, const Schedule& schedule, const Program& program);

  // In rising order, and without the block's own phis.
  std::span<const Value> liveInto(const Block& block) const { return liveIn_[block.id]; }
  bool isLiveInto(const Block& block, Value value) const {
    return std::ranges::binary_search(liveInto(block), value);
  }
  // The value is dead at every later position.
  Position endOf(Value value) const { return ends_[value]; }
  // Where it is an operand, in rising order. Blocks that are colder than its own do not count.
  std::span<const Position> readersOf(Value value) const { return readers_[value]; }
  // The frequency of the most frequent call that it must outlast, or 0.
  float callFrequencyOf(Value value) const { return callFrequencies_[value]; }
  const Demand& demandOf(const Block& block) const { return demands_[block.id]; }

 private:
  Lists findUsers(const Schedule& schedule, const Program& program);
  void findLiveSets(const Graph& graph, const Schedule& schedule, const Program& program, const Lists& users);
  void measure(const Schedule& schedule, const Program& program);

  Lists liveIn_;
  Lists readers_;
  std::vector<Position> ends_;
  std::vector<float> callFrequencies_;
  std::vector<Demand> demands_;
};

}  // namespace jkiln::jit::quick
