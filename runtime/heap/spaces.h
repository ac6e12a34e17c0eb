#pragma once

#include <array>
#include <memory>

#include "runtime/heap/barrier.h"
#include "runtime/heap/old_space.h"
#include "runtime/heap/space.h"

namespace jkiln {

// Where objects lie:
//
//   | old | survivor 0 | eden | survivor 1 |
//
// Every young address is above every old one, and null is below both, so one compare tells a young reference.
class Spaces {
 public:
  // Null if the addresses cannot be had.
  static std::unique_ptr<Spaces> reserve(size_t maxHeapBytes, size_t maxEdenBytes);
  Spaces(std::unique_ptr<HeapMemory> memory, size_t oldBytes, size_t edenBytes, size_t survivorBytes);

  // Readies the spaces for such an eden, and for a collection in which all that is young survives. False if
  // the system refuses the memory.
  [[nodiscard]] bool commit(size_t edenBytes);

  HeapMemory& memory() { return *memory_; }

  Space& survivors() { return survivors_[occupied_]; }
  Space& emptySurvivors() { return survivors_[1 - occupied_]; }
  void swapSurvivors() { occupied_ = 1 - occupied_; }
  // In the order of their addresses. Even the empty one may have obstacles.
  std::array<Space*, 3> young() { return {&survivors_.front(), &eden, &survivors_.back()}; }

  uintptr_t youngStart() const { return survivors_[0].base(); }
  size_t youngUsedBytes() const { return eden.usedBytes() + survivors_[occupied_].usedBytes(); }
  size_t usedBytes() const { return old.usedBytes() + youngUsedBytes(); }
  size_t obstacleBytes();

 private:
  const std::unique_ptr<HeapMemory> memory_;

 public:
  OldSpace old;
  Space eden;

 private:
  bool commit(Space& space, size_t bytes);

  std::array<Space, 2> survivors_;
  unsigned occupied_ = 0;
};

}  // namespace jkiln
