#pragma once

#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/heap/old_space.h"

namespace jkiln {

// The sparse regions that a cycle is to evacuate. They are chosen before marking, which then finds the cards
// that refer to them. An evacuation is a young collection that scans those cards too.
class Candidates {
 public:
  // One worker's way of remembering cards.
  class Recorder {
   public:
    explicit Recorder(Candidates& candidates) : candidates_(candidates), old_(candidates.old_) {}
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    ~Recorder() { flush(); }

    // Both the slot and its target are old.
    [[gnu::always_inline]] void note(const Narrow* slot, Narrow target) {
      const uintptr_t address = addressOf(widen(target));
      if (old_.regions.stateOf(address) == RegionState::Candidate &&
          regionStartOf(address) != regionStartOf(addressOf(slot))) [[unlikely]]
        add(address, addressOf(slot));
    }
    void flush();

   private:
    void add(uintptr_t target, uintptr_t slot);

    Candidates& candidates_;
    const OldSpace& old_;
    std::vector<std::pair<uint32_t, uint32_t>> noted_;  // A candidate's index, and a card's.
  };

  explicit Candidates(OldSpace& old) : old_(old) {}

  // The rest need the world stopped.
  bool empty() const { return next_ == all_.size(); }
  bool hasCondemned() const { return !condemned_.empty(); }
  // Of the regions that use no more than so much: the sparsest, up to a share of all.
  void choose(size_t mostUsedBytes, double mostShare);
  void dropAll();

  // After the sweep: condemns what should take about so long, and hold no more than so much, and dirties its
  // cards. Returns what it holds.
  size_t condemn(int64_t nanos, size_t mostBytes, std::span<const Range> pinned);
  // After the collection that has emptied them.
  void freeCondemned();

 private:
  struct Candidate {
    uintptr_t region;
    std::vector<uint32_t> cards;
  };
  struct Condemned {
    Range regions;
    Range objects;  // Those that start in the regions.
  };

  Range objectsOf(Range region) const;
  void drop(Candidate& candidate);

  OldSpace& old_;
  Mutex mutex_{LockRank::Candidates};  // For recorders.
  std::vector<Candidate> all_;
  size_t next_ = 0;
  std::vector<Condemned> condemned_;
};

}  // namespace jkiln
