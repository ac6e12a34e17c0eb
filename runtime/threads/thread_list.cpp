#include "runtime/threads/thread_list.h"

#include "runtime/abi/object_layout.h"

namespace jkiln {

ThreadControl& ThreadList::takeControl() {
  const ThreadListLock lock;
  if (unusedControls_.empty()) return *new ThreadControl(lockWords.take() >> status::kOwnerShift);
  ThreadControl* control = unusedControls_.back().release();
  unusedControls_.pop_back();
  return *control;
}

void ThreadList::add(Thread& thread) {
  const ThreadListLock lock;
  if (worldStopper_ != nullptr) thread.hold = Hold::ForWorld;  // An exit handler has made it.
  threads_.push_back(&thread);
}

void ThreadList::remove(Thread& thread) {
  const ThreadListLock lock;
  std::erase(threads_, &thread);
  for (ThreadObserver* observer : observers_) {
    observer->threadDestroyed(thread);
  }
  unusedControls_.emplace_back(thread.control);
}

ThreadListLock::ThreadListLock() { lock(); }

ThreadListLock::ThreadListLock(Thread& requester) {
  if (requester.state == ThreadState::Java) {
    const NativeScope scope(requester);
    lock();
  } else {
    lock();
  }
}

void ThreadListLock::lock() {
  if (isNested_) return;
  list_.mutex_.lock();
  list_.lockHolder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
}

ThreadListLock::~ThreadListLock() {
  if (isNested_) return;
  list_.lockHolder_.store({}, std::memory_order_relaxed);
  list_.mutex_.unlock();
}

}  // namespace jkiln
