#include <libdeflate.h>

#include "runtime/core/execution/mapped_faults.h"
#include "runtime/core/execution/slices.h"
#include "runtime/services/natives/natives.h"

// The bulk natives of CRC32 and Adler32. The JDK's own hold up collections for the whole of an array, and
// crash on a mapped file that has been cut short. Their callers have checked the bounds.
namespace jkiln {
namespace {

using Checksum = uint32_t (*)(uint32_t sum, const void* data, size_t bytes);

template <Checksum kChecksum>
Throws<int32_t> sumArray(Thread& thread, int32_t sum, Handle array, int32_t offset, int32_t length) {
  TRY(forEachSlice(thread, length, Direction::Up, [&](size_t start, size_t count) {
    sum = kChecksum(sum, array->elements<char>().data() + offset + start, count);
    return Throws<>();
  }));
  return sum;
}

template <Checksum kChecksum>
Throws<int32_t> sumMemory(Thread& thread, int32_t sum, int64_t address, int32_t offset, int32_t length) {
  const char* data = reinterpret_cast<const char*>(address) + offset;
  TRY(forEachSlice(thread, length, Direction::Up, [&](size_t start, size_t count) -> Throws<> {
    if (tryMappedAccess(thread, [&] { sum = kChecksum(sum, data + start, count); })) return {};
    return throwMappedFault(thread);
  }));
  return sum;
}

constexpr std::array kNatives = {
    native<sumArray<libdeflate_crc32>>("java/util/zip/CRC32", "updateBytes0"),
    native<sumMemory<libdeflate_crc32>>("java/util/zip/CRC32", "updateByteBuffer0"),
    native<sumArray<libdeflate_adler32>>("java/util/zip/Adler32", "updateBytes"),
    native<sumMemory<libdeflate_adler32>>("java/util/zip/Adler32", "updateByteBuffer"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
