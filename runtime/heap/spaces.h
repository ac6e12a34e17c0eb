#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "runtime/base/alignment.h"
#include "runtime/base/reservation.h"
#include "runtime/heap/object.h"

// Where objects lie:
//
//   | old | survivor 0 | eden | survivor 1 |
//
// Every young address is above every old one, and null is below both, so one compare tells a young reference.
namespace jkiln {

inline constexpr size_t kCardBytes = size_t{1} << kCardShift;
// The old space has room for so many workers to leave a buffer unfilled each.
inline constexpr unsigned kMostCollectorWorkers = 64;

inline uintptr_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
inline Object* objectAt(uintptr_t address) { return reinterpret_cast<Object*>(address); }

// A range that is filled from the bottom.
class Space {
 public:
  void place(uintptr_t base, size_t reservedBytes);

  uintptr_t base() const { return base_; }
  uintptr_t top() const { return top_.load(std::memory_order_relaxed); }
  size_t usedBytes() const { return top() - base_; }
  size_t capacityBytes() const { return limit_ - base_; }
  size_t reservedBytes() const { return reservedBytes_; }
  // What may be backed by memory.
  size_t touchedBytes() const { return std::max(untouched_, top()) - base_; }
  bool holds(uintptr_t address) const { return address - base_ < usedBytes(); }

  // Any number of threads may call these at once. The result is 0 if the space is at its capacity.
  uintptr_t allocate(size_t bytes);
  uintptr_t allocateZeroed(size_t bytes);
  // For memory that has been allocated, and not yet written to.
  void zero(uintptr_t start, size_t bytes) const;
  // Takes back the end of the latest allocation, which has not been written to. False if it is not the
  // latest.
  bool tryGiveBack(uintptr_t start, uintptr_t end);

  // The rest need the world stopped.
  void setCapacity(size_t bytes);
  void setTop(uintptr_t top);
  void clear() { setTop(base_); }
  // Returns to the system what lies beyond both the objects and `keptBytes`.
  void trim(size_t keptBytes);
  // Touches so much, which is committed. From then on the space returns nothing to the system.
  void keepResident(size_t bytes);

 private:
  friend class Spaces;

  uintptr_t base_ = 0;
  uintptr_t limit_ = 0;
  uintptr_t untouched_ = 0;  // Memory above both this and the top is still zero.
  size_t reservedBytes_ = 0;
  size_t committedBytes_ = 0;
  size_t residentBytes_ = 0;
  alignas(64) std::atomic<uintptr_t> top_ = 0;
};

// The spaces, and the tables beside them.
class Spaces {
 public:
  // Null if the addresses cannot be had. Sets cardTableBias.
  static std::unique_ptr<Spaces> reserve(size_t maxHeapBytes, size_t maxEdenBytes);

  // Readies the spaces for these capacities, and for a collection in which all that is young survives. False
  // if the system refuses the memory.
  [[nodiscard]] bool commit(size_t oldBytes, size_t edenBytes);

  // It has addresses for everything that the heap may hold, so a promotion cannot fail.
  Space old;
  Space eden;

  Space& survivors() { return survivors_[occupied_]; }
  Space& emptySurvivors() { return survivors_[1 - occupied_]; }
  void swapSurvivors() { occupied_ = 1 - occupied_; }
  // Those that hold objects, in the order of their addresses.
  std::array<Space*, 3> occupied();

  uintptr_t start() const { return heap_.start(); }
  uintptr_t youngStart() const { return survivors_[0].base(); }
  size_t youngUsedBytes() const { return eden.usedBytes() + survivors_[occupied_].usedBytes(); }
  size_t usedBytes() const { return old.usedBytes() + youngUsedBytes(); }

  // Every object and gap in the old space is recorded, so that a card can be scanned by itself.
  void recordOldObject(uintptr_t start, size_t bytes) {
    for (uintptr_t card = alignUp(start, kCardBytes); card < start + bytes; card += kCardBytes) {
      firstObjects_.as<Narrow>()[card >> kCardShift] = narrow(objectAt(start));
    }
  }
  // The object or gap that covers the first byte of a card.
  Object* firstObjectOn(uintptr_t card) const {
    return widen(firstObjects_.as<Narrow>()[card >> kCardShift]);
  }
  // Keeps a space walkable across memory that holds no object.
  void makeGap(uintptr_t start, uintptr_t end);

  // Scratch tables of the full collection, each with one entry for a card's worth of addresses.
  uint64_t* markBits() const { return markBits_.as<uint64_t>(); }
  Narrow* destinations() const { return destinations_.as<Narrow>(); }
  void clearScratchTables();

 private:
  bool commit(Space& space, size_t bytes);

  std::array<Space, 2> survivors_;
  unsigned occupied_ = 0;
  Reservation heap_;
  Reservation cards_;
  Reservation firstObjects_;
  Reservation markBits_;
  Reservation destinations_;
  Reservation headroom_;
};

}  // namespace jkiln
