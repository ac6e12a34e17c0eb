#pragma once

#include <cstdint>
#include <optional>

#include "classfile/allocator.h"
#include "classfile/bytes.h"

namespace jkiln::classfile {

enum class DeflateFraming : uint8_t { Raw, Zlib };

// Nothing if the data is damaged or does not inflate to exactly `size` bytes. A size that the data could not
// reach, or that no Java array could hold, is refused before anything is allocated.
std::optional<Bytes> inflateExactly(Bytes compressed, uint64_t size, DeflateFraming framing,
                                    Allocator allocator);

}  // namespace jkiln::classfile
