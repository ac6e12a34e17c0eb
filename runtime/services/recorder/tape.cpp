#include "runtime/services/recorder/tape.h"

#include <cstring>

#include "runtime/heap/thread_buffers.h"
#include "runtime/library/release.h"
#include "runtime/library/thread_object.h"
#include "runtime/services/recorder/event_writers.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jfr {

namespace {

constexpr size_t kBytesWorthWriting = kMiB;
// Where events come faster than anybody relieves the tape, those beyond this are counted as lost.
constexpr size_t kMostWaitingBytes = 128 * kMiB;

}  // namespace

void Tape::start(const StoppedWorld& world) {
  const MutexLock lock(mutex_);
  takeAll();
  beginEpoch(world);
  for (const Thread* thread : world.threads()) {
    if (RecordedThread* recorded = thread->control->recorded)
      recorded->sampledBytes = recorded->bufferedBytes = allocatedBytes(*thread);
  }
  isRunning_ = true;
}

void Tape::stop(Thread& thread) {
  setOutput(thread, std::nullopt);
  isRunning_ = false;
  const MutexLock lock(mutex_);
  takeAll();
  constants_.beginEpoch();
}

void Tape::setOutput(Thread& thread, const std::optional<std::string>& path) {
  std::array<Segment, 2> rest;
  Moment now;
  {
    const std::unique_ptr<StoppedWorld> world = stopBetweenEpochs(thread);
    const MutexLock lock(mutex_);
    now = Moment();
    // Readers order the chunks by this, so it goes forward even if the clock is set back.
    now.wallClockNanos = lastOutputNanos_ = std::max(now.wallClockNanos, lastOutputNanos_ + 1);
    if (std::exchange(destination_, Destination::NextFile) == Destination::File) {
      rest = takeAll();
      beginEpoch(*world);
    }
  }
  const NativeScope scope(thread);
  const MutexLock fileLock(fileMutex_);
  if (file_) {
    for (const Segment& segment : rest) {
      file_->append(segment);
    }
    file_->publish(metadata_,
                   isChunkLast_.exchange(false) ? ChunkFile::State::Last : ChunkFile::State::Finished, now);
  }
  if (file_ || !isRunning_) chunkStart_ = now;
  file_.reset();
  if (path) file_.emplace(*path, chunkStart_, schema_.find("jdk.types.ChunkHeader")->id);
  chunkBytes_ = 0;
  const MutexLock lock(mutex_);
  destination_ = path ? Destination::File : Destination::Memory;
}

void Tape::setMetadata(Thread& thread, std::string descriptor) {
  const NativeScope scope(thread);
  const MutexLock lock(fileMutex_);
  metadata_ = {metadata_.number + 1, std::move(descriptor)};
}

bool Tape::writeOut() {
  std::array<Segment, 2> segments;
  {
    const MutexLock lock(mutex_);
    if (destination_ != Destination::File || !isRunning_) return false;
    segments = takeAll();
  }
  for (const Segment& segment : segments) {
    file_->append(segment);
  }
  chunkBytes_ = file_->size();
  return true;
}

void Tape::flush(Thread& thread) {
  const NativeScope scope(thread);
  const MutexLock lock(fileMutex_);
  if (writeOut()) file_->publish(metadata_, ChunkFile::State::Growing, Moment());
}

// The memory holds two epochs, so that it is never left empty.
void Tape::relieve(Thread& thread) {
  const auto isFull = [&](Destination destination, size_t limit) {
    const MutexLock lock(mutex_);
    return destination_ == destination && events_.size() + constants_.pendingBytes() > limit;
  };
  if (isFull(Destination::File, kBytesWorthWriting)) {
    const NativeScope scope(thread);
    const MutexLock lock(fileMutex_);
    writeOut();
  } else if (isFull(Destination::Memory, memoryBytes / 2)) {
    const std::unique_ptr<StoppedWorld> world = stopBetweenEpochs(thread);
    if (!isFull(Destination::Memory, memoryBytes / 2)) return;
    const MutexLock lock(mutex_);
    lastEpoch_ = takeSegment();
    beginEpoch(*world);
  }
}

Segment Tape::takeSegment() {
  for (const auto& [key, recorded] : threads_) {
    drain(*recorded);
  }
  if (lostBytes_ != reportedLostBytes_) {
    const auto entries = std::to_array<Entry>(
        {{"startTime", Moment().ticks}, {"amount", lostBytes_ - reportedLostBytes_}, {"total", lostBytes_}});
    append(*schema_.find("jdk.DataLoss"), entries);
    reportedLostBytes_ = lostBytes_;
  }
  return {std::exchange(events_, {}), constants_.takePending()};
}

std::array<Segment, 2> Tape::takeAll() { return {std::exchange(lastEpoch_, {}), takeSegment()}; }

void Tape::beginEpoch(const StoppedWorld& world) {
  ++epoch_;
  constants_.beginEpoch();
  lockers_.clear();
  ageStringPool(world);
  for (const Thread* thread : world.threads()) {
    if (thread->object == nullptr || thread->control->osId == 0) continue;
    introduceLocked(*thread);
    interruptWriter(world, *thread->control->recorded);
  }
}

void Tape::write(const Type& event, Entries entries) {
  const MutexLock lock(mutex_);
  if (events_.size() < kMostWaitingBytes) {
    append(event, entries);
  } else {
    lostBytes_ += event.fields.size();  // Each takes a byte at least.
  }
}

void Tape::append(const Type& event, Entries entries) {
  Encoder content;
  content.number(event.id);
  constants_.encode(content, event, entries);
  events_.event(content.bytes());
}

uint64_t Tape::idOf(std::string_view typeName, const Value& value) {
  const MutexLock lock(mutex_);
  return constants_.idOfValue(*schema_.find(typeName), value);
}

void Tape::addText(uint64_t id, std::string_view text) {
  const MutexLock lock(mutex_);
  constants_.addText(id, text);
}

void Tape::noteLoss(size_t bytes) {
  const MutexLock lock(mutex_);
  lostBytes_ += bytes;
}

RecordedThread& Tape::recordedOf(const Thread& thread) {
  if (thread.control->recorded != nullptr) return *thread.control->recorded;
  const MutexLock lock(mutex_);
  return recordedLocked(thread);
}

RecordedThread& Tape::recordedLocked(const Thread& thread) {
  if (thread.control->recorded == nullptr) {
    auto recorded = std::make_unique<RecordedThread>();
    thread.control->recorded = recorded.get();
    threads_[thread.control->recorded] = std::move(recorded);
  }
  return *thread.control->recorded;
}

void Tape::introduce(const Thread& thread) {
  const MutexLock lock(mutex_);
  introduceLocked(thread);
}

void Tape::introduceLocked(const Thread& thread) {
  RecordedThread& recorded = recordedLocked(thread);
  recorded.javaId =
      static_cast<int64_t>(constants_.idOfValue(*schema_.find("java.lang.Thread"), Ref(thread.object)));
  if (thread.currentObject == thread.object) lockers_[thread.lockWord] = {recorded.javaId};
}

void Tape::forget(const Thread& thread) {
  RecordedThread* recorded = std::exchange(thread.control->recorded, nullptr);
  const MutexLock lock(mutex_);
  drain(*recorded);
  excluded_.erase(recorded->javaId);
  lockers_[thread.lockWord] = {recorded->javaId, os::monotonicNanos()};
  threads_.erase(recorded);
}

int64_t Tape::javaIdOf(uint32_t lockWord, int64_t nanos) {
  const MutexLock lock(mutex_);
  const auto found = lockers_.find(lockWord);
  return found != lockers_.end() && nanos < found->second.endNanos ? found->second.javaId : 0;
}

// The oldest library's writer knows nothing of exclusion.
void Tape::drain(RecordedThread& recorded) {
  const char* end = recorded.committed.load(std::memory_order_acquire);
  const std::string_view events(std::exchange(recorded.drained, end), end);
  if (!jdkRelease().hasEventHandlers || !excluded_.contains(recorded.javaId)) events_.append(events);
}

void Tape::renewBuffer(RecordedThread& recorded, size_t unfinished, size_t bytes) {
  const MutexLock lock(mutex_);
  drain(recorded);
  std::vector<char> buffer(bytes);
  std::copy_n(recorded.drained, unfinished, buffer.begin());
  recorded.buffer = std::move(buffer);
  recorded.committed = recorded.drained = recorded.buffer.data();
}

void Tape::setExcluded(int64_t javaId, bool isExcluded) {
  const MutexLock lock(mutex_);
  for (const auto& [key, recorded] : threads_) {
    if (recorded->javaId == javaId) drain(*recorded);
  }
  if (isExcluded) {
    excluded_.insert(javaId);
  } else {
    excluded_.erase(javaId);
  }
  hasExcluded_ = !excluded_.empty();
}

bool Tape::isExcluded(int64_t javaId) {
  if (!hasExcluded_) return false;
  const MutexLock lock(mutex_);
  return excluded_.contains(javaId);
}

}  // namespace jkiln::jfr
