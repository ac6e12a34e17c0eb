#pragma once

#include <cstdint>

#include "jit/ir/leaf_calls.h"
#include "runtime/heap/object.h"

// The leaf calls for AES and its modes, which need hasCipherInstructions(). leaf_calls.h describes each.
namespace jkiln::jit::leaf {

void aesEncrypt(Object* keys, Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex);
void aesDecrypt(Object* keys, Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex);
void aesEncryptChained(Object* keys, Object* chain, Object* source, int32_t sourceIndex, Object* target,
                       int32_t targetIndex, int32_t length);
void aesDecryptChained(Object* keys, Object* chain, Object* source, int32_t sourceIndex, Object* target,
                       int32_t targetIndex, int32_t length);
void aesEncryptEach(Object* keys, Object* unused, Object* source, int32_t sourceIndex, Object* target,
                    int32_t targetIndex, int32_t length);
void aesDecryptEach(Object* keys, Object* unused, Object* source, int32_t sourceIndex, Object* target,
                    int32_t targetIndex, int32_t length);
void aesCounterMode(Object* keys, Object* counter, Object* source, int32_t sourceIndex, Object* target,
                    int32_t targetIndex, int32_t length);
void ghashBlocks(Object* bytes, int32_t index, int32_t count, Object* state, Object* subkey);

}  // namespace jkiln::jit::leaf
