#pragma once

#include <cstdint>
#include <vector>

#include "jit/ir/ir.h"

namespace jkiln::jit::quick {

// Two orders of a graph's blocks: one to reason in, and one for the code.
class Schedule {
 public:
  explicit Schedule(const Graph& graph);

  // Only back edges lead backwards, each loop is in one piece, and a block's likeliest successor follows it.
  const std::vector<const Block*>& order() const { return order_; }
  // The same, with colder blocks moved to the end. Each block but the entry follows some predecessor.
  const std::vector<const Block*>& layout() const { return layout_; }

  // How many unlikely edges must be taken to reach it.
  uint32_t coldness(const Block& block) const { return places_[block.id].coldness; }
  // Of the innermost natural loop that holds it, or null.
  const Block* headerOf(const Block& block) const { return places_[block.id].header; }
  bool isHeader(const Block& block) const { return headerOf(block) == &block; }
  // A part of order().
  std::span<const Block* const> loopOf(const Block& header) const {
    const Place& place = places_[header.id];
    return std::span(order_).subspan(place.index, place.loopSize);
  }

 private:
  class Sorter;

  struct Place {
    uint32_t index = 0;
    uint32_t coldness = UINT32_MAX;
    uint32_t loopSize = 0;
    const Block* header = nullptr;
  };

  std::vector<const Block*> order_;
  std::vector<const Block*> layout_;
  std::vector<Place> places_;  // By the id of the block.
};

}  // namespace jkiln::jit::quick
