#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "classfile/descriptor.h"
#include "runtime/abi/transfer.h"
#include "runtime/model/ref.h"

// Where C's calling convention has a value. The library's foreign linker decides that, and says so with
// VMStorage objects; the VM only moves the values.
namespace jkiln {

struct Place {
  enum class Kind : uint8_t {
    Integer,  // `index` is the library's number of the register.
    Float,
    Stack,  // `index` is in bytes.
    // Values that the stub uses itself.
    Function,
    ReturnBuffer,
    CapturedState,
    Offset,  // To be added to the value before, which is an array.
  };

  Kind kind;
  uint32_t index = 0;
  uint32_t bytes = 0;  // On the stack.

  // What a result in this register takes of a return buffer.
  size_t bufferBytes() const { return kind == Kind::Float ? 16 : 8; }
};

// Of a VMStorage[].
std::vector<Place> placesOf(Ref storages);
size_t stackWordsOf(std::span<const Place> places);

// Of a MethodType.
classfile::Type returnTypeOf(Ref methodType);
classfile::Type parameterTypeOf(Ref methodType, size_t index);

// The registers of a call, by the library's numbers. The stubs hold the offsets as numbers.
struct CRegisters {
  std::array<uint64_t, 10> integers;
  std::array<uint64_t, kFloatRegisters> floats;

  uint64_t& at(Place place) {
    return place.kind == Place::Kind::Float ? floats[place.index] : integers[place.index];
  }
};

// Where a function leaves its result. The library has one that takes several registers in a return buffer.
class ResultPlaces {
 public:
  // AArch64 returns a struct in up to four vector registers.
  static constexpr size_t kMost = 4;
  static constexpr size_t kMostBufferBytes = kMost * 16;

  // Of a VMStorage[].
  explicit ResultPlaces(Ref storages);

  size_t count() const { return count_; }
  Place first() const { return places_.front(); }
  // Calls `visit(place, its offset in the buffer)`.
  template <typename Visit>
  void forEach(Visit visit) const {
    size_t offset = 0;
    for (const Place place : std::span(places_).first(count_)) {
      visit(place, offset);
      offset += place.bufferBytes();
    }
  }

 private:
  std::array<Place, kMost> places_{};
  size_t count_ = 0;
};

// Loads all registers that may hold an argument, and afterwards stores all that may hold a result.
extern "C" void jkilnCallC(CRegisters* registers, uint64_t function, const uint64_t* stack,
                           size_t stackWords);

namespace cpu {
// VMStorage.type of a stack slot. That of the stub's own values is the next.
extern const int8_t kStackStorage;
// The integer registers that C fills with arguments, in its order.
std::span<const uint32_t> cArgumentRegisters();
}  // namespace cpu

}  // namespace jkiln
