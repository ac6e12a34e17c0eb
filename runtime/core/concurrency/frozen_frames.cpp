#include "runtime/core/concurrency/frozen_frames.h"

#include <algorithm>
#include <cstring>

#include "classfile/instruction.h"
#include "classfile/reference_map.h"
#include "runtime/code/compiled_method.h"
#include "runtime/core/execution/stack_limits.h"
#include "runtime/core/objects/objects.h"

namespace jkiln {
namespace {

using classfile::SlotKind;
using FrameHeader = DeoptimizedFrames::Header;

constexpr std::string_view kChunk = "jdk/internal/vm/StackChunk";
// A ChunkHeader, the headers of the frames, and the values.
constinit const KnownField chunkWords(kChunk, "vmwords", "[J");
// The references among those values, in their order, and then the keepers of the frames' code.
constinit const KnownField chunkReferences(kChunk, "vmreferences", "[Ljava/lang/Object;");
// Zero in an empty chunk, which is how the library tells one.
constinit const KnownField chunkFrameCount(kChunk, "sp", "I");

struct alignas(Slot) ChunkHeader {
  uint32_t valueCount;
  uint32_t stackSlots;  // What the frames will take of the value stack, at most.
  Resume resume;
};

constexpr size_t kChunkWords = sizeof(ChunkHeader) / sizeof(Slot);
constexpr size_t kFrameWords = sizeof(FrameHeader) / sizeof(Slot);

// Enough for most, so that a freeze does not grow its vectors.
constexpr size_t kUsualFrameCount = 24;
constexpr size_t kUsualValueCount = 96;

size_t wordCountOf(const DeoptimizedFrames& copy) {
  return kChunkWords + copy.frames.size() * kFrameWords + copy.values.size();
}

size_t stackSlotsOf(const DeoptimizedFrames& copy) {
  size_t below = 0;
  size_t most = 0;
  for (const FrameHeader& frozen : copy.frames) {
    most = std::max(most, below + size_t{frozen.body->frameSlots});
    below += frozen.body->maxLocals + sizeof(Frame) / sizeof(Slot) + frozen.stackCount;
  }
  return most;
}

template <typename Visit>
void forEachReference(DeoptimizedFrames& copy, Visit visit) {
  Slot* value = copy.values.data();
  for (const FrameHeader& frozen : copy.frames) {
    const classfile::FrameKinds kinds = frozen.body->referenceMap().at(frozen.bci);
    for (uint32_t index = 0; index < frozen.lockCount; ++index) {
      visit(*value++);
    }
    for (uint32_t index = 0; index < frozen.localCount; ++index, ++value) {
      if (kinds.local(index) == SlotKind::Reference) visit(*value);
    }
    for (uint32_t index = 0; index < frozen.stackCount; ++index, ++value) {
      if (kinds.stack[index] == SlotKind::Reference) visit(*value);
    }
  }
}

class Freezer {
 public:
  Freezer(Thread& thread, Handle chunk, const FreezeRequest& request)
      : thread_(thread), chunk_(chunk), request_(request) {
    sources_.reserve(kUsualFrameCount);
    copy_.frames.reserve(kUsualFrameCount);
    copy_.values.reserve(kUsualValueCount);
    references_.reserve(kUsualValueCount);
  }

  Throws<Freezing> run() {
    TRY(findSources());
    read();
    const bool holdsMonitors =
        std::ranges::any_of(copy_.frames, [](const FrameHeader& frozen) { return frozen.lockCount != 0; });
    if (holdsMonitors && !request_.mayHoldMonitors) return Freezing::RefusedForMonitors;
    // Compiled frames can be many times smaller than the interpreter's.
    const size_t stackSlots = stackSlotsOf(copy_);
    if (request_.base->locals + stackSlots > thread_.valueStackLimit) return Freezing::RefusedForSize;
    if (!hasRoom(chunkWords, wordCountOf(copy_)) || !hasRoom(chunkReferences, references_.size())) {
      TRY(growChunk());
      read();
    }
    write(stackSlots);
    for (const Source& source : sources_) {
      if (source.interpreted == nullptr)
        enterElidedMonitors(thread_, source.compiled, source.state, source.objects);
    }
    return holdsMonitors ? Freezing::FrozenWithMonitors : Freezing::Frozen;
  }

 private:
  // A frame of either kind.
  struct Source {
    Frame* interpreted = nullptr;
    CompiledFrame compiled;
    DeoptState state;
    std::vector<Global> objects;
  };

  Throws<> findSources() {
    PhysicalFrames frames(thread_);
    if (!request_.awaitedMonitor) frames.next();
    for (; frames.isCompiled() || frames.interpreted() != request_.base; frames.next()) {
      Source& source = sources_.emplace_back();
      if (frames.isCompiled()) {
        source.compiled = frames.compiled();
        source.state = source.compiled.code->safepoints.state(*source.compiled.safepoint);
        TRY(allocateRemovedObjects(thread_, source.compiled, source.state, source.objects));
      } else {
        source.interpreted = frames.interpreted();
        interpreterLockCount_ += source.interpreted->lockCount;
      }
    }
    std::ranges::reverse(sources_);
    return {};
  }

  // What it has read is good until the next safepoint.
  void read() {
    copy_.frames.clear();
    copy_.values.clear();
    auto nextLock = std::span(thread_.interpreterLocks).last(interpreterLockCount_).begin();
    for (const Source& source : sources_) {
      if (source.interpreted == nullptr) {
        appendFrames(thread_, copy_, source.compiled, source.state, source.objects);
        continue;
      }
      copy_.values.insert(copy_.values.end(), nextLock, nextLock + source.interpreted->lockCount);
      nextLock += source.interpreted->lockCount;
      if (&source == &sources_.back() && request_.awaitedMonitor) {
        appendEntering(*source.interpreted);
      } else {
        appendCalling(*source.interpreted);
      }
    }
    references_.clear();
    forEachReference(copy_, [&](Slot value) { references_.push_back(value.object); });
    for (const FrameHeader& frozen : copy_.frames) {
      if (frozen.body->mayBeFreed) references_.push_back(frozen.body->pool.keeper());
    }
  }

  void appendCalling(Frame& frame) {
    const classfile::Instruction invoke = classfile::decode(frame.body->code.bytes, frame.bci());
    appendInterpreted(frame, frame.bci(),
                      classfile::stackEffect(invoke, frame.body->pool.symbols()).poppedSlots);
    copy_.resume = Resume::AfterCall;
  }

  // As it will be after its monitorenter, or at the start of its synchronized method.
  void appendEntering(Frame& frame) {
    copy_.values.emplace_back(request_.awaitedMonitor);
    appendInterpreted(frame, frame.pc == nullptr ? 0 : frame.bci() + 1, 0);
    ++copy_.frames.back().lockCount;
    copy_.resume = Resume::Reexecute;
  }

  void appendInterpreted(Frame& frame, uint32_t bci, uint32_t argumentSlots) {
    const classfile::FrameKinds kinds = frame.body->referenceMap().at(bci);
    const FrameHeader frozen{.body = frame.body,
                             .bci = bci,
                             .lockCount = frame.lockCount,
                             .localCount = static_cast<uint16_t>(kinds.locals.size()),
                             .stackCount = kinds.stackDepth() - argumentSlots};
    copy_.frames.push_back(frozen);
    copy_.values.insert(copy_.values.end(), frame.locals, frame.locals + frozen.localCount);
    copy_.values.insert(copy_.values.end(), frame.operands(), frame.operands() + frozen.stackCount);
  }

  bool hasRoom(const KnownField& field, size_t length) const {
    const Ref array = getField(chunk_.get(), field);
    return array && std::cmp_greater_equal(array->length(), length);
  }

  // The slack spares a stack that keeps growing a new array at each yield.
  Throws<> growChunk() {
    const auto withSlack = [](size_t length) { return length + length / 8; };
    if (const size_t length = wordCountOf(copy_); !hasRoom(chunkWords, length)) {
      setField(chunk_, chunkWords, TRY(newPrimitiveArray(thread_, classfile::Type::Long, withSlack(length))));
    }
    if (const size_t length = references_.size(); !hasRoom(chunkReferences, length)) {
      setField(chunk_, chunkReferences, TRY(newReferenceArray(thread_, kObjectClass, withSlack(length))));
    }
    return {};
  }

  void write(size_t stackSlots) const {
    auto* header = getField(chunk_.get(), chunkWords)->address<ChunkHeader>(kArrayDataOffset);
    *header = {.valueCount = static_cast<uint32_t>(copy_.values.size()),
               .stackSlots = static_cast<uint32_t>(stackSlots),
               .resume = copy_.resume};
    FrameHeader* framesEnd = std::ranges::copy(copy_.frames, reinterpret_cast<FrameHeader*>(header + 1)).out;
    std::ranges::copy(copy_.values, reinterpret_cast<Slot*>(framesEnd));
    const Ref references = getField(chunk_.get(), chunkReferences);
    for (size_t index = 0; index < references_.size(); ++index) {
      references->setElement(index, references_[index]);
    }
    setField<int32_t>(chunk_, chunkFrameCount, copy_.frames.size());
  }

  Thread& thread_;
  Handle chunk_;
  const FreezeRequest& request_;
  std::vector<Source> sources_;  // Oldest first.
  size_t interpreterLockCount_ = 0;
  DeoptimizedFrames copy_;
  std::vector<Object*> references_;
};

const ChunkHeader& chunkHeaderOf(Ref chunk) {
  return *getField(chunk, chunkWords)->address<ChunkHeader>(kArrayDataOffset);
}

void readChunk(Ref chunk, DeoptimizedFrames& copy) {
  // For a call's result, or for its arguments if it is to be made again.
  constexpr size_t kSpareValues = 3;
  const ChunkHeader& header = chunkHeaderOf(chunk);
  const auto* frozenFrames = reinterpret_cast<const FrameHeader*>(&header + 1);
  copy.frames.assign(frozenFrames, frozenFrames + getField<int32_t>(chunk, chunkFrameCount));
  const auto* values = reinterpret_cast<const Slot*>(frozenFrames + copy.frames.size());
  copy.values.reserve(header.valueCount + kSpareValues);
  copy.values.assign(values, values + header.valueCount);
  copy.resume = header.resume;
  const Ref references = getField(chunk, chunkReferences);
  size_t index = 0;
  forEachReference(copy, [&](Slot& value) { value = references->element(index++); });
}

}  // namespace

Throws<Freezing> freezeFrames(Thread& thread, Handle chunk, const FreezeRequest& request) {
  return Freezer(thread, chunk, request).run();
}

bool canThaw(const Thread& thread, Ref chunk) {
  return fitsValueStack(thread, freeSlots(thread) + chunkHeaderOf(chunk).stackSlots);
}

std::unique_ptr<DeoptimizedFrames> thawFrames(Ref chunk) {
  auto copy = std::make_unique<DeoptimizedFrames>();
  readChunk(chunk, *copy);
  const Ref references = getField(chunk, chunkReferences);
  for (int32_t index = 0; index < references->length(); ++index) {
    references->setElement(index, nullptr);
  }
  chunk->store<int32_t>(chunkFrameCount.offset(), 0);
  return copy;
}

std::vector<FrozenFrame> frozenFramesOf(Ref chunk) {
  if (!chunk || getField<int32_t>(chunk, chunkFrameCount) == 0) return {};
  DeoptimizedFrames copy;
  readChunk(chunk, copy);
  std::vector<FrozenFrame> frames;
  const Slot* value = copy.values.data();
  for (const FrameHeader& frozen : copy.frames) {
    frames.push_back({.body = frozen.body, .bci = frozen.bci});
    std::ranges::transform(value, value + frozen.lockCount, std::back_inserter(frames.back().monitors),
                           [](Slot lock) { return lock.object; });
    frames.back().locals.assign(value + frozen.lockCount, value + frozen.lockCount + frozen.localCount);
    value += frozen.lockCount + frozen.localCount + frozen.stackCount;
  }
  std::ranges::reverse(frames);
  return frames;
}

}  // namespace jkiln
