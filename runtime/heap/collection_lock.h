#pragma once

namespace jkiln {

class Thread;

// The right to collect, which one thread holds at a time. While it is held, no thread is in a JNI critical
// region. A thread waits for it in the Native state.
class CollectionLock {
 public:
  explicit CollectionLock(Thread& thread);
  CollectionLock(const CollectionLock&) = delete;
  CollectionLock& operator=(const CollectionLock&) = delete;
  ~CollectionLock();

  // False in a critical region, where the caller would wait for itself.
  static bool isObtainable();
};

}  // namespace jkiln
