#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

#include "runtime/base/metadata_arena.h"

// What the interpreter has seen. Counts are written without synchronization, so they are estimates; a reader
// must not rely on two of them agreeing.
namespace jkiln {

struct Class;

// The classes seen at one instruction: the first few by name, the others as one count.
struct TypeProfile {
  struct Row {
    LowPointer<Class> klass;
    uint32_t count;
  };

  std::array<Row, 3> rows;
  uint32_t otherCount;
  uint32_t nullCount;

  void record(Class* klass) {
    for (Row& row : rows) {
      if (row.klass == nullptr) row.klass = klass;
      if (row.klass == klass) {
        ++row.count;
        return;
      }
    }
    ++otherCount;
  }
};

// How much a method has run. What each of its instructions has seen is in its MethodBody.
struct MethodProfile {
  // The interpreter reports to the compiler when a count reaches its limit, and the compiler sets the next.
  // A limit of zero sends every call down the interpreter's slow path.
  uint32_t calls = 0;
  std::atomic<uint32_t> callLimit = 0;
  uint32_t loops = 0;  // Backward branches taken.
  std::atomic<uint32_t> loopLimit = 0;
  uint32_t nextLoopReport = 0;  // Stands in for loopLimit while that is zero because there is OSR code.
  uint32_t nextCallReport = 0;  // Likewise for callLimit. Compiled code that counts uses only these two.

  std::atomic<uint16_t> deoptimizations = 0;  // How often code with this method as its root was retired.
  std::atomic<uint8_t> compilerState = 0;     // Belongs to the compiler.
};

}  // namespace jkiln
