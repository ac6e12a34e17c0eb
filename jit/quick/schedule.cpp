#include "jit/quick/schedule.h"

#include <algorithm>
#include <optional>

#include "jit/passes/loops.h"

namespace jkiln::jit::quick {
namespace {

// A path out of line costs two jumps when it is taken, and saves one when it is not.
constexpr float kUnlikely = 0.06F;

bool neverReturns(const Block& block) {
  return block.last->is(Op::Deoptimize) || block.last->is(Op::Unreachable);
}

}  // namespace

// A topological sort, depth first, that finishes each loop before it takes up the loop's exits.
class Schedule::Sorter {
 public:
  Sorter(const Graph& graph, Schedule& schedule)
      : schedule_(schedule), ranks_(graph.blockCount()), waits_(graph.blockCount()) {
    for (uint32_t rank = 0; rank < graph.blocks.size(); ++rank) {
      ranks_[graph.blocks[rank]->id] = rank;
    }
    for (const Block* block : graph.blocks) {
      for (const Edge& edge : block->successors) {
        if (isForward(*block, edge)) {
          ++waits_[edge.target->id];
        } else if (!loops_) {
          loops_.emplace(graph);
        }
      }
    }
    schedule.places_[graph.entry()->id].coldness = 0;
    regions_.push_back({.loop = nullptr, .ready = {graph.entry()}});
  }

  void run() {
    while (!regions_.empty()) {
      Region& region = regions_.back();
      if (!region.ready.empty()) {
        const Block* block = region.ready.back();
        region.ready.pop_back();
        place(*block);
        continue;
      }
      if (region.loop != nullptr) {
        Place& header = schedule_.places_[region.loop->header->id];
        header.loopSize = schedule_.order_.size() - header.index;
      }
      regions_.pop_back();
    }
  }

 private:
  // A loop that has been entered, or the whole graph.
  struct Region {
    const Loop* loop;
    std::vector<const Block*> ready;
  };

  bool isForward(const Block& from, const Edge& edge) const {
    return ranks_[edge.target->id] > ranks_[from.id];
  }

  const Loop* loopOf(const Block& block) const { return loops_ ? loops_->loopOf(&block) : nullptr; }

  // An inner loop counts as one block of the loop around it.
  Region& regionOf(const Block& block) {
    const Loop* loop = loopOf(block);
    if (loop != nullptr && loop->header == &block) loop = loop->parent;
    return *std::ranges::find(regions_.rbegin(), regions_.rend(), loop, &Region::loop);
  }

  void place(const Block& block) {
    const Loop* loop = loopOf(block);
    Place& place = schedule_.places_[block.id];
    place.index = schedule_.order_.size();
    place.header = loop != nullptr ? loop->header : nullptr;
    schedule_.order_.push_back(&block);
    if (place.header == &block) regions_.push_back({.loop = loop});

    edges_.assign(block.successors.rbegin(), block.successors.rend());
    if (edges_.size() == 2 && edges_[0].probability > edges_[1].probability) std::swap(edges_[0], edges_[1]);
    for (const Edge& edge : edges_) {
      if (!isForward(block, edge)) continue;
      Region& region = regionOf(*edge.target);
      // However seldom a loop ends, what follows it runs as often as what precedes it.
      const bool isRare = edge.probability < kUnlikely && region.loop == loop && !block.last->is(Op::Switch);
      uint32_t& coldness = schedule_.places_[edge.target->id].coldness;
      coldness = std::min(coldness, place.coldness + (isRare || neverReturns(*edge.target) ? 1 : 0));
      if (--waits_[edge.target->id] == 0) region.ready.push_back(edge.target);
    }
  }

  Schedule& schedule_;
  std::optional<Loops> loops_;
  std::vector<uint32_t> ranks_;  // In reverse post order.
  std::vector<uint32_t> waits_;  // For so many predecessors.
  std::vector<Region> regions_;
  std::vector<Edge> edges_;
};

Schedule::Schedule(const Graph& graph) : places_(graph.blockCount()) {
  order_.reserve(graph.blocks.size());
  Sorter(graph, *this).run();
  JKILN_CHECK(order_.size() == graph.blocks.size());
  layout_ = order_;
  std::ranges::sort(layout_, {}, [&](const Block* block) {
    return std::pair(places_[block->id].coldness, places_[block->id].index);
  });
}

}  // namespace jkiln::jit::quick
