#include "jit/quick/liveness.h"

#include <numeric>

namespace jkiln::jit::quick {
namespace {

// A set of values that is cleared and walked in proportion to its size, and counts each bank's.
class LiveSet {
 public:
  explicit LiveSet(const Program& program) : program_(program), indices_(program.size()) {}

  std::span<const Value> members() const { return members_; }
  int countOf(size_t bank) const { return counts_[bank]; }

  void clear() {
    members_.clear();
    counts_ = {};
  }

  void add(std::span<const Value> values) {
    for (const Value value : values) {
      if (contains(value)) continue;
      indices_[value] = members_.size();
      members_.push_back(value);
      ++counts_[bankOf(program_.nodeOf(value).type)];
    }
  }

  void remove(Value value) {
    if (!contains(value)) return;
    indices_[members_.back()] = indices_[value];
    members_[indices_[value]] = members_.back();
    members_.pop_back();
    --counts_[bankOf(program_.nodeOf(value).type)];
  }

 private:
  bool contains(Value value) const {
    return indices_[value] < members_.size() && members_[indices_[value]] == value;
  }

  const Program& program_;
  std::vector<uint32_t> indices_;
  std::vector<Value> members_;
  std::array<int, kBankCount> counts_{};
};

}  // namespace

Lists::Lists(size_t keyCount, std::span<const Entry> entries)
    : starts_(keyCount + 1), items_(entries.size()) {
  for (const Entry& entry : entries) {
    ++starts_[entry.key];
  }
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  for (size_t index = entries.size(); index-- > 0;) {
    items_[--starts_[entries[index].key]] = entries[index].item;
  }
}

Liveness::Liveness(const Graph& graph, const Schedule& schedule, const Program& program)
    : ends_(program.size()), callFrequencies_(program.size()), demands_(graph.blockCount()) {
  findLiveSets(graph, schedule, program, findUsers(schedule, program));
  measure(schedule, program);
}

// For each value, the first position that uses it in each block but its own.
Lists Liveness::findUsers(const Schedule& schedule, const Program& program) {
  std::vector<Lists::Entry> users;
  std::vector<Lists::Entry> readers;
  users.reserve(program.size());
  readers.reserve(size_t{2} * program.size());
  for (const Block* block : schedule.order()) {
    const Position start = program.startOf(*block);
    const uint32_t coldness = schedule.coldness(*block);
    for (Position position = start; position < program.endOf(*block); ++position) {
      ends_[position] = position;
      for (const Value value : program.usesAt(position)) {
        if (std::exchange(ends_[value], position) < start) users.push_back({value, position});
      }
      for (const Value value : program.operandsAt(position)) {
        if (coldness == 0 || coldness <= schedule.coldness(*program.nodeOf(value).block)) {
          readers.push_back({value, position});
        }
      }
    }
  }
  readers_ = Lists(program.size(), readers);
  return {program.size(), users};
}

// A value is live into each block on the way back from a use to its definition.
void Liveness::findLiveSets(const Graph& graph, const Schedule& schedule, const Program& program,
                            const Lists& users) {
  std::vector<Lists::Entry> entries;
  entries.reserve(size_t{8} * schedule.order().size());
  std::vector<Value> lastMarked(graph.blockCount(), kNoValue);
  std::vector<const Block*> work;
  for (Value value = 0; value < program.size(); ++value) {
    const Block* home = program.nodeOf(value).block;
    const auto mark = [&](const Block* block) {
      if (block == home || std::exchange(lastMarked[block->id], value) == value) return;
      entries.push_back({block->id, value});
      work.push_back(block);
    };
    for (const Position position : users[value]) {
      mark(program.nodeOf(position).block);
    }
    while (!work.empty()) {
      const Block* block = work.back();
      work.pop_back();
      for (const Block* predecessor : block->predecessors) {
        ends_[value] = std::max(ends_[value], program.endOf(*predecessor) - 1);
        mark(predecessor);
      }
    }
  }
  liveIn_ = Lists(graph.blockCount(), entries);
  if (!liveInto(*graph.entry()).empty()) {
    fatal("v{} is used where it is not defined", program.nodeOf(liveInto(*graph.entry()).front()).id);
  }
}

void Liveness::measure(const Schedule& schedule, const Program& program) {
  LiveSet live(program);
  for (const Block* block : schedule.order()) {
    Demand& demand = demands_[block->id];
    live.clear();
    for (const Edge& edge : block->successors) {
      live.add(liveInto(*edge.target));
    }
    for (Position position = program.endOf(*block); position-- > program.startOf(*block);) {
      live.remove(position);
      live.add(program.stateValuesAt(position));
      if (isCall(program.nodeOf(position))) {
        demand.hasCall = true;
        for (const Value value : live.members()) {
          callFrequencies_[value] = std::max(callFrequencies_[value], static_cast<float>(block->frequency));
        }
      }
      live.add(program.operandsAt(position));
      for (size_t bank = 0; bank < kBankCount; ++bank) {
        demand.registers[bank] = std::max(demand.registers[bank], live.countOf(bank));
      }
    }
  }
}

}  // namespace jkiln::jit::quick
