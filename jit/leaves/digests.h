#pragma once

#include <cstdint>

#include "runtime/heap/object.h"

// The leaf calls for checksums and message digests. leaf_calls.h describes each.
namespace jkiln::jit::leaf {

int32_t crc32(int32_t checksum, Object* base, int64_t offset, int32_t length);
int32_t adler32(int32_t checksum, Object* base, int64_t offset, int32_t length);
// Only if hasCipherInstructions().
int32_t crc32c(int32_t checksum, Object* base, int64_t offset, int32_t length);
int32_t crc32OfByte(int32_t checksum, int32_t byte);

void md5Block(Object* state, Object* bytes, int32_t index);
void sha1Block(Object* state, Object* bytes, int32_t index);
void sha256Block(Object* state, Object* bytes, int32_t index);
void sha512Block(Object* state, Object* bytes, int32_t index);

}  // namespace jkiln::jit::leaf
