#pragma once

#include <cstdint>

#include "runtime/heap/object.h"

namespace jkiln::jit::leaf {

// The leaf calls for Base64 (RFC 4648). leaf_calls.h describes each.

void encodeBase64(Object* source, int32_t index, int32_t end, Object* target, int32_t targetIndex,
                  int32_t isForUrls);
int32_t decodeBase64(Object* source, int32_t index, int32_t end, Object* target, int32_t targetIndex,
                     int32_t isForUrls);

}  // namespace jkiln::jit::leaf
