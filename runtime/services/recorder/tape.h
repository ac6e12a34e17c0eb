#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <unordered_set>

#include "runtime/base/mutex.h"
#include "runtime/services/recorder/chunk_file.h"
#include "runtime/services/recorder/constants.h"
#include "runtime/services/recorder/recorded_thread.h"
#include "runtime/threads/stopping.h"

namespace jkiln::jfr {

// Where all events go, whatever recordings want them: to a chunk's file, or else to a bounded memory. A
// function that takes a Thread& is called in the Java state and may wait; the others neither wait nor write.
//
// An epoch is a stretch of events that needs no constant from before. One begins only while the world is
// stopped, so an id is good until its thread next polls.
class Tape {
 public:
  explicit Tape(const Schema& schema) : schema_(schema), constants_(schema) {}

  bool isRunning() const { return isRunning_; }
  uint64_t epoch() const { return epoch_; }
  void start(const StoppedWorld& world);
  void stop(Thread& thread);

  // Finishes the present chunk. With no path, events stay in memory until there is one.
  void setOutput(Thread& thread, const std::optional<std::string>& path);
  int64_t lastOutputNanos() const { return lastOutputNanos_; }
  void markChunkLast() { isChunkLast_ = true; }
  bool isChunkFull() const { return chunkBytes_ > maxChunkBytes; }
  void setMetadata(Thread& thread, std::string descriptor);

  // Lets readers of the chunk see all events so far.
  void flush(Thread& thread);
  // If many events are in memory, writes them out or drops the oldest.
  void relieve(Thread& thread);

  void write(const Type& event, Entries entries);
  uint64_t idOf(std::string_view typeName, const Value& value);
  void addText(uint64_t id, std::string_view text);
  void noteLoss(size_t bytes);

  // Of a thread that has an object. It is the caller, or does not run.
  RecordedThread& recordedOf(const Thread& thread);
  // Makes it known by its lock word.
  void introduce(const Thread& thread);
  void forget(const Thread& thread);
  // Of the platform thread that had the lock word at that time, or 0.
  int64_t javaIdOf(uint32_t lockWord, int64_t nanos);
  // Takes the events in the caller's buffer, and moves the `unfinished` bytes that follow them to the start
  // of a buffer of at least `bytes`.
  void renewBuffer(RecordedThread& recorded, size_t unfinished, size_t bytes);

  void setExcluded(int64_t javaId, bool isExcluded);
  bool isExcluded(int64_t javaId);

  std::atomic<size_t> maxChunkBytes = 12 * kMiB;
  std::atomic<size_t> memoryBytes = 10 * kMiB;

 private:
  enum class Destination : uint8_t { Memory, File, NextFile };

  struct Locker {
    int64_t javaId;
    int64_t endNanos = INT64_MAX;
  };

  void introduceLocked(const Thread& thread) REQUIRES(mutex_);
  RecordedThread& recordedLocked(const Thread& thread) REQUIRES(mutex_);
  void beginEpoch(const StoppedWorld& world) REQUIRES(mutex_);
  void append(const Type& event, Entries entries) REQUIRES(mutex_);
  void drain(RecordedThread& recorded) REQUIRES(mutex_);
  Segment takeSegment() REQUIRES(mutex_);
  std::array<Segment, 2> takeAll() REQUIRES(mutex_);
  // False if there is no file to write to.
  bool writeOut() REQUIRES(fileMutex_);

  const Schema& schema_;
  std::atomic<bool> isRunning_ = false;
  std::atomic<uint64_t> epoch_ = 0;
  std::atomic<int64_t> lastOutputNanos_ = 0;
  std::atomic<bool> isChunkLast_ = false;
  std::atomic<size_t> chunkBytes_ = 0;
  std::atomic<bool> hasExcluded_ = false;

  // It is taken only in the Native state.
  Mutex fileMutex_{LockRank::RecordingFile};
  std::optional<ChunkFile> file_ GUARDED_BY(fileMutex_);
  Metadata metadata_ GUARDED_BY(fileMutex_);
  Moment chunkStart_ GUARDED_BY(fileMutex_);

  Mutex mutex_{LockRank::Recorder};
  Destination destination_ GUARDED_BY(mutex_) = Destination::Memory;
  Constants constants_ GUARDED_BY(mutex_);
  Encoder events_ GUARDED_BY(mutex_);
  Segment lastEpoch_ GUARDED_BY(mutex_);  // While events stay in memory.
  size_t lostBytes_ GUARDED_BY(mutex_) = 0;
  size_t reportedLostBytes_ GUARDED_BY(mutex_) = 0;
  std::unordered_map<const RecordedThread*, std::unique_ptr<RecordedThread>> threads_ GUARDED_BY(mutex_);
  std::unordered_map<uint32_t, Locker> lockers_ GUARDED_BY(mutex_);  // Of this epoch, by lock word.
  std::unordered_set<int64_t> excluded_ GUARDED_BY(mutex_);
};

}  // namespace jkiln::jfr
