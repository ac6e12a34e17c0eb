#pragma once

#include <cstdint>

#include "classfile/descriptor.h"

namespace jkiln {

// How compiled code's integers differ from C's, in a foreign call that is otherwise as Java's own: each
// argument goes to the next register of its kind. The function comes first, and then the return buffer and
// the place for errno, if they are there.
struct alignas(uint64_t) DirectCall {
  enum class Form : uint8_t {
    None,   // The call is not direct.
    Plain,  // The members up to `isCritical` have their defaults.
    Rearranged,
  };
  enum class Buffer : uint8_t { None, TwoIntegers, TwoFloats };

  Form form = Form::None;
  Buffer returnBuffer = Buffer::None;
  bool capturesState = false;
  uint8_t arrayMask = 0;  // A bit for each of C's integers that comes as an array and an offset.
  // The function promises to be brief, so the thread stays in the Java state, and no array can move.
  bool isCritical = false;
  classfile::Type resultType = classfile::Type::Void;
  uint16_t unused = 0;
};

}  // namespace jkiln
