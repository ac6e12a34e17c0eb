#include "runtime/threads/lock_words.h"

#include <mutex>
#include <vector>

#include "runtime/heap/object.h"

namespace jkiln {
namespace {

constexpr uint32_t kLastOwner = UINT32_MAX >> status::kOwnerShift;

std::mutex mutex;
uint32_t lastOwner = 0;
std::vector<uint32_t> returned;

}  // namespace

uint32_t takeLockWord() {
  const std::scoped_lock lock(mutex);
  if (returned.empty()) {
    if (lastOwner == kLastOwner) fatal("more than {} threads run or hold monitors", kLastOwner);
    return ++lastOwner << status::kOwnerShift | status::kThinLock;
  }
  const uint32_t word = returned.back();
  returned.pop_back();
  return word;
}

void returnLockWord(uint32_t word) {
  const std::scoped_lock lock(mutex);
  returned.push_back(word);
}

}  // namespace jkiln
