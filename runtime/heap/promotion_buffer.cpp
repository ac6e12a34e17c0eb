#include "runtime/heap/promotion_buffer.h"

namespace jkiln {
namespace {

constexpr size_t kBufferBytes = size_t{32} * 1024;
constexpr size_t kRestWorthKeepingBytes = 256;
constexpr unsigned kMostMisses = 4;
// Of the hole after the one that is being filled.
constexpr size_t kPrefetchedBytes = 384;

}  // namespace

uintptr_t PromotionBuffer::allocate(size_t bytes) {
  if (bytes <= main_.restBytes()) return bump(main_, bytes);
  if (bytes > kLargestBufferedBytes) {
    const Range room = old_.take(bytes, bytes);
    old_.record(room.start, bytes);
    old_.noteFilled(room);
    return room.start;
  }
  if (main_.restBytes() < kRestWorthKeepingBytes && tryAdvance(bytes)) return bump(main_, bytes);
  if (bytes > overflow_.restBytes()) move(overflow_, old_.take(bytes, kBufferBytes));
  return bump(overflow_, bytes);
}

bool PromotionBuffer::tryAdvance(size_t bytes) {
  if (chain_.empty()) chain_ = old_.takeChain();
  if (chain_.empty()) {
    move(main_, old_.take(bytes, kBufferBytes));
    return true;
  }
  if (chain_.firstBytes() < bytes) {
    if (++misses_ >= kMostMisses) chain_.pop();
    return false;
  }
  misses_ = 0;
  move(main_, chain_.pop());
  for (size_t offset = 0; offset < kPrefetchedBytes; offset += 64) {
    __builtin_prefetch(objectAt(chain_.first + offset), 1);
  }
  return true;
}

void PromotionBuffer::move(Cursor& cursor, Range room) {
  old_.noteFilled({cursor.start, cursor.top});
  old_.makeGap({cursor.top, cursor.end});
  cursor = {.start = room.start, .top = room.start, .end = room.end};
}

void PromotionBuffer::retire() {
  for (Cursor* cursor : {&main_, &overflow_}) {
    old_.noteFilled({cursor->start, cursor->top});
    old_.giveBack(Range{cursor->top, cursor->end});
    *cursor = {};
  }
  old_.giveBack(std::exchange(chain_, {}));
}

}  // namespace jkiln
