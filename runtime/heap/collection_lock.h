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

  // False where the thread would wait for ever: in a critical region, or if it has stopped another in one.
  static bool isObtainable(const Thread& thread);

 private:
  // Not by an exit handler: the other threads have been stopped for good, and one may be holding it.
  const bool isNeeded_;
};

}  // namespace jkiln
