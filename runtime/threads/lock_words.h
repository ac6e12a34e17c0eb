#pragma once

#include <cstdint>

// What names the owner of a monitor: see Thread::lockWord.
namespace jkiln {

// One that no thread has.
uint32_t takeLockWord();
// It owns no monitor.
void returnLockWord(uint32_t word);

}  // namespace jkiln
