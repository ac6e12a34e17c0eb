#include "runtime/threads/lock_words.h"

#include "runtime/abi/object_layout.h"
#include "runtime/base/check.h"

namespace jkiln {
namespace {

constexpr uint32_t kLastOwner = UINT32_MAX >> status::kOwnerShift;

}  // namespace

uint32_t LockWords::take() {
  const MutexLock lock(mutex_);
  if (returned_.empty()) {
    if (lastOwner_ == kLastOwner) fatal("more than {} threads run or hold monitors", kLastOwner);
    return ++lastOwner_ << status::kOwnerShift | status::kThinLock;
  }
  const uint32_t word = returned_.back();
  returned_.pop_back();
  return word;
}

void LockWords::giveBack(uint32_t word) {
  const MutexLock lock(mutex_);
  returned_.push_back(word);
}

}  // namespace jkiln
