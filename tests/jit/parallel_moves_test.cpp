#include "jit/quick/parallel_moves.h"

#include <map>
#include <random>

#include <gtest/gtest.h>

#include "runtime/library/string_object.h"

namespace jkiln::jit::quick {
namespace {

constexpr Register kScratch = 10;

// Each place starts with a value of its own.
class Simulator final : public Mover {
 public:
  using Content = std::pair<Location::Kind, int32_t>;

  static Content firstContentOf(Location place) { return {place.kind, place.index}; }

  Content contentOf(Location place) const {
    const auto found = written_.find(firstContentOf(place));
    return found != written_.end() ? found->second : firstContentOf(place);
  }

  void move(const Move& move) override {
    written_[firstContentOf(move.to)] = contentOf(move.from);
    ++moveCount;
  }

  size_t moveCount = 0;

 private:
  std::map<Content, Content> written_;
};

TEST(ParallelMoves, ACycleCostsOneMoreMove) {
  std::vector<Move> moves;
  constexpr int32_t kLength = 5000;
  moves.reserve(kLength);
  for (int32_t index = 0; index < kLength; ++index) {
    moves.push_back({Location::slot(-kSlotBytes * (index + 1)),
                     Location::slot(-kSlotBytes * ((index + 1) % kLength + 1)), Type::Long});
  }
  Simulator machine;
  ParallelMoves(machine, kScratch).emit(moves);
  EXPECT_EQ(machine.moveCount, kLength + 1U);
}

TEST(ParallelMoves, EveryDestinationGetsWhatItsSourceHeldAtFirst) {
  const std::vector<Location> places = {Location::in(0),     Location::in(1),    Location::in(2),
                                        Location::in(32),    Location::in(33),   Location::slot(-16),
                                        Location::slot(-24), Location::slot(16), Location::slot(-800)};
  for (uint32_t seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    std::vector<Move> wanted = {
        {{Location::Kind::Argument, 16}, places[random() % places.size()], Type::Long}};
    for (const Location to : places) {
      const size_t choice = random() % (places.size() + 1);
      wanted.push_back({to, choice < places.size() ? places[choice] : Location::immediate(7), Type::Long});
    }
    std::vector<Move> moves = wanted;
    std::erase_if(moves, [](const Move& move) { return move.to == move.from; });
    Simulator machine;
    ParallelMoves(machine, kScratch).emit(moves);
    for (const Move& move : wanted) {
      ASSERT_EQ(machine.contentOf(move.to), Simulator::firstContentOf(move.from)) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace jkiln::jit::quick
