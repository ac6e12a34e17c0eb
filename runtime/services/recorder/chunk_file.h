#pragma once

#include <string>

#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/services/recorder/encoder.h"

namespace jkiln::jfr {

// The recorder's clock counts nanoseconds from the start of the VM.
inline int64_t ticksOf(int64_t monotonicNanos) { return monotonicNanos - vmStartTime().monotonicNanos; }

struct Moment {
  int64_t wallClockNanos = os::wallClockNanos();
  int64_t ticks = ticksOf(os::monotonicNanos());
};

// Events, with the constants that they are the first to name.
struct Segment {
  Encoder events;
  Encoder constants;
};

// The library's description of all types. Each version has a higher number.
struct Metadata {
  uint64_t number = 0;
  std::string descriptor;
};

// One chunk of a recording, which others may read as it grows: they go only as far as its header says. After
// a failure it warns, and keeps what it had published. Not thread-safe.
class ChunkFile {
 public:
  enum class State : uint8_t { Growing, Finished, Last };

  // The type is jdk.types.ChunkHeader.
  ChunkFile(std::string path, Moment start, uint64_t headerTypeId);
  ChunkFile(const ChunkFile&) = delete;
  ChunkFile& operator=(const ChunkFile&) = delete;
  ~ChunkFile();

  size_t size() const { return extent_.size; }

  void append(const Segment& segment);
  // Lets readers see all that has been appended.
  void publish(const Metadata& metadata, State state, Moment now);

 private:
  struct Extent {
    uint64_t size = 0;
    uint64_t checkpointOffset = 0;  // Of the last.
    uint64_t metadataOffset = 0;
  };

  Encoder header(const Extent& extent, State state, Moment now) const;
  Encoder checkpoint(uint8_t flags, std::string_view pools, Moment now) const;
  void appendHeaderCheckpoint(State state, Moment now);
  void appendBytes(std::string_view bytes);
  void overwrite(size_t offset, std::string_view bytes) const;

  const std::string path_;
  const Moment start_;
  const uint64_t headerTypeId_;
  const int file_;
  bool hasFailed_ = false;
  uint8_t generation_ = 1;
  uint64_t metadataNumber_ = 0;
  Extent extent_;
  Extent published_;
};

}  // namespace jkiln::jfr
