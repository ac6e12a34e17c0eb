#pragma once

#include "runtime/heap/old_space.h"

namespace jkiln {

// Where one worker puts the objects that it promotes. It fills holes in the order of their addresses, so that
// objects that were made together stay together. One that would waste a hole goes to a second cursor.
class PromotionBuffer {
 public:
  // A larger object is allocated by itself.
  static constexpr size_t kLargestBufferedBytes = 1024;

  explicit PromotionBuffer(OldSpace& old) : old_(old) {}

  // 0 unless `slackBytes` of the buffer's own follow the object.
  [[gnu::always_inline]] uintptr_t tryAllocate(size_t bytes, size_t slackBytes) {
    return main_.top + bytes + slackBytes <= main_.end ? bump(main_, bytes) : 0;
  }
  // Undoes the latest tryAllocate.
  void takeBack(uintptr_t start) { main_.top = start; }

  uintptr_t allocate(size_t bytes);
  void retire();

 private:
  struct Cursor {
    uintptr_t start = 0;
    uintptr_t top = 0;
    uintptr_t end = 0;

    size_t restBytes() const { return end - top; }
  };

  [[gnu::always_inline]] uintptr_t bump(Cursor& cursor, size_t bytes) {
    old_.record(cursor.top, bytes);
    return std::exchange(cursor.top, cursor.top + bytes);
  }

  bool tryAdvance(size_t bytes);
  void move(Cursor& cursor, Range room);

  OldSpace& old_;
  Cursor main_;
  Cursor overflow_;
  HoleChain chain_;
  unsigned misses_ = 0;  // Objects in a row for which the next hole was too small.
};

}  // namespace jkiln
