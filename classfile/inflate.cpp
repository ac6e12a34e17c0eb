#include "classfile/inflate.h"

#include <zlib.h>

namespace jkiln::classfile {

std::optional<Bytes> inflateExactly(Bytes compressed, uint64_t size, DeflateFraming framing,
                                    Allocator allocator) {
  constexpr uint64_t kBestDeflateRatio = 1032;
  if (compressed.size() > INT32_MAX || size > INT32_MAX || size > compressed.size() * kBestDeflateRatio) {
    return std::nullopt;
  }
  if (size == 0) return Bytes();

  const std::span<uint8_t> content = allocator.allocateArray<uint8_t>(size);
  z_stream stream{};
  stream.next_in = const_cast<Bytef*>(compressed.data());
  stream.avail_in = static_cast<uInt>(compressed.size());
  stream.next_out = content.data();
  stream.avail_out = static_cast<uInt>(size);
  if (inflateInit2(&stream, framing == DeflateFraming::Raw ? -MAX_WBITS : MAX_WBITS) != Z_OK)
    return std::nullopt;
  const bool complete = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
  inflateEnd(&stream);
  return complete ? std::optional<Bytes>(content) : std::nullopt;
}

}  // namespace jkiln::classfile
