#include "runtime/services/recorder/chunk_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "runtime/base/warning.h"

namespace jkiln::jfr {

namespace {

using namespace std::string_view_literals;

constexpr uint64_t kMetadataEventId = 0;
constexpr uint64_t kCheckpointEventId = 1;

// A checkpoint's flags.
constexpr uint8_t kEndsFlush = 1;
constexpr uint8_t kHoldsHeader = 2;

// The header's.
constexpr uint8_t kHasShortNumbers = 1;
constexpr uint8_t kIsLast = 2;

// This byte of the header is 0 once the chunk is finished, and else changes with each version of the header.
constexpr size_t kGenerationOffset = 64;
constexpr uint8_t kBeingRewritten = 255;

}  // namespace

ChunkFile::ChunkFile(std::string path, Moment start, uint64_t headerTypeId)
    : path_(std::move(path)),
      start_(start),
      headerTypeId_(headerTypeId),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  const Extent empty{.size = header({}, State::Growing, start).size()};
  appendBytes(header(empty, State::Growing, start).bytes());
  published_ = empty;
}

ChunkFile::~ChunkFile() {
  if (file_ >= 0) close(file_);
}

Encoder ChunkFile::header(const Extent& extent, State state, Moment now) const {
  Encoder encoder;
  encoder.append("FLR\0"sv);
  encoder.bigEndian<uint16_t>(2);  // The format is 2.1.
  encoder.bigEndian<uint16_t>(1);
  encoder.bigEndian(extent.size);
  encoder.bigEndian(extent.checkpointOffset);
  encoder.bigEndian(extent.metadataOffset);
  encoder.bigEndian(start_.wallClockNanos);
  encoder.bigEndian(std::max<int64_t>(now.wallClockNanos - start_.wallClockNanos, 0));
  encoder.bigEndian(start_.ticks);
  encoder.bigEndian(os::kNanosPerSecond);
  encoder.byte(state == State::Growing ? generation_ : 0);
  encoder.byte(0);
  encoder.bigEndian<uint16_t>(kHasShortNumbers | (state == State::Last ? kIsLast : 0));
  return encoder;
}

// The one that would be appended next. Each says how far back the one before it lies.
Encoder ChunkFile::checkpoint(uint8_t flags, std::string_view pools, Moment now) const {
  Encoder content;
  content.number(kCheckpointEventId);
  content.number(now.ticks);
  content.number(0);  // The duration.
  content.number(extent_.checkpointOffset != 0 ? extent_.checkpointOffset - extent_.size : 0);
  content.byte(flags);
  content.append(pools);
  Encoder event;
  event.event(content.bytes());
  return event;
}

void ChunkFile::append(const Segment& segment) {
  appendBytes(segment.events.bytes());
  if (segment.constants.size() == 0) return;
  const Encoder event = checkpoint(0, segment.constants.bytes(), Moment());
  extent_.checkpointOffset = extent_.size;
  appendBytes(event.bytes());
}

// For one who is sent the file as a stream, and so never sees the header change.
void ChunkFile::appendHeaderCheckpoint(State state, Moment now) {
  const auto holding = [&](const Extent& extent) {
    const Encoder payload = header(extent, state, now);
    Encoder pools;
    // One pool, with one constant, whose id is 1.
    for (const uint64_t number : {1UL, headerTypeId_, 1UL, 1UL, payload.size()}) {
      pools.number(number);
    }
    pools.append(payload.bytes());
    return checkpoint(kHoldsHeader | (state == State::Growing ? kEndsFlush : 0), pools.bytes(), now);
  };
  const Encoder event = holding({extent_.size + holding({}).size(), extent_.size, extent_.metadataOffset});
  extent_.checkpointOffset = extent_.size;
  appendBytes(event.bytes());
}

void ChunkFile::publish(const Metadata& metadata, State state, Moment now) {
  if (std::exchange(metadataNumber_, metadata.number) != metadata.number) {
    Encoder content;
    content.number(kMetadataEventId);
    content.number(now.ticks);
    content.number(0);  // The duration.
    content.number(metadata.number);
    content.append(metadata.descriptor);
    Encoder event;
    event.event(content.bytes());
    extent_.metadataOffset = extent_.size;
    appendBytes(event.bytes());
  }
  generation_ = generation_ % (kBeingRewritten - 1) + 1;
  appendHeaderCheckpoint(state, now);
  if (hasFailed_) {
    std::ignore = ftruncate(file_, static_cast<off_t>(published_.size));
  } else {
    published_ = extent_;
  }

  const Encoder fresh = header(published_, state, now);
  overwrite(kGenerationOffset, std::string(1, static_cast<char>(kBeingRewritten)));
  overwrite(0, fresh.bytes().substr(0, kGenerationOffset));
  overwrite(kGenerationOffset + 1, fresh.bytes().substr(kGenerationOffset + 1));
  overwrite(kGenerationOffset, fresh.bytes().substr(kGenerationOffset, 1));
}

void ChunkFile::appendBytes(std::string_view bytes) {
  extent_.size += bytes.size();
  if (hasFailed_ || (file_ >= 0 && os::writeAll(file_, bytes))) return;
  hasFailed_ = true;
  warn("the Flight Recorder is losing events, for it cannot write {}: {}", path_, std::strerror(errno));
}

// It takes no new space, so it fails only where appending has.
void ChunkFile::overwrite(size_t offset, std::string_view bytes) const {
  std::ignore = pwrite(file_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
}

}  // namespace jkiln::jfr
