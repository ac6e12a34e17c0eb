#include "runtime/code/sample_log.h"

#include <sys/utsname.h>

#include <ranges>

#include <fmt/format.h>

#include "runtime/base/settings.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/method_events.h"
#include "runtime/model/method_body.h"

namespace jkiln {

namespace {

using Kind = ProfiledFrame::Kind;
using Place = Sample::Place;

constexpr size_t kMostFramesOfStack = 512;
// Then the tree begins anew, so that a long run's memory is bounded.
constexpr size_t kMostKnownFrames = 200'000;

}  // namespace

void SampleLog::add(const Thread& thread, const Sample& sample) {
  Event event =
      sample.method != nullptr ? methodEvent(EventKind::Sampled, *sample.method) : Event(EventKind::Sampled);
  switch (sample.place) {
    case Place::Interpreter: event.add(Level::Interpreter); break;
    case Place::Compiled:
      event.add(sample.code->level).add("id", sample.code->id).add("offset", sample.offset);
      break;
    case Place::Native: event.add("tier", "native"); break;
    case Place::Runtime: event.add("tier", "runtime"); break;
  }
  event.add("micros", sample.micros);
  if (sample.method != nullptr) {
    event.add("calls", sample.method->profile.calls).add("loops", sample.method->profile.loops);
  }
  const std::vector<ProfiledFrame> frames = profileSample(thread, sample, kMostFramesOfStack);
  const MutexLock lock(mutex_);
  if (sample.code != nullptr && vmOptions().log.logsCode && loggedCode_.insert(sample.code->id).second)
    addCode(*sample.code);
  if (!frames.empty()) event.add("frame", numberOfNewest(frames));
  event.emit();
}

uint32_t SampleLog::numberOf(const Method& method) {
  const auto [row, isNew] =
      methods_.try_emplace({method.holder->serial, method.keyHash}, methods_.size() + 1);
  if (isNew) {
    methodEvent(EventKind::Named, method)
        .add("number", row->second)
        .add("file", method.holder->file->sourceFile)
        .emit();
  }
  return row->second;
}

// The frames that are new are the newest, and get numbers in a row.
uint32_t SampleLog::numberOfNewest(std::span<const ProfiledFrame> frames) {
  if (frames_.size() > kMostKnownFrames) frames_.clear();
  Event event(EventKind::Framed);
  std::vector<Event> rows;
  uint32_t caller = 0;
  for (const ProfiledFrame& frame : std::views::reverse(frames)) {
    const uint32_t method = numberOf(*frame.body->method);
    const auto [known, isNew] = frames_.try_emplace({caller, method, frame.bci, frame.kind, frame.level});
    if (isNew) {
      known->second = ++lastFrame_;
      if (rows.empty()) event.add("first", lastFrame_).add("caller", caller);
      Event& row = rows.emplace_back(EventKind::Framed);
      row.add("of", method).add("bci", frame.bci).add("line", frame.body->code.lineAt(frame.bci));
      frame.kind == Kind::Native ? row.add("tier", "native") : row.add(frame.level);
      if (frame.kind == Kind::Inlined) row.add("inlined", true);
    }
    caller = known->second;
  }
  if (!rows.empty()) event.add("frames", rows).emit();
  return caller;
}

void SampleLog::addCode(const CompiledMethod& code) {
  const SourceMap::Content map = code.sourceMap.decode();
  std::vector<Event> rows;
  for (const SourceMap::Row row : map.rows) {
    const Scope& scope = map.scopes[row.scope];
    rows.emplace_back(EventKind::Code)
        .add("offset", row.offset)
        .add("of", numberOf(*code.methods[scope.methodIndex]))
        .add("bci", scope.bci);
  }
  utsname system{};
  uname(&system);
  Event(EventKind::Code)
      .add("id", code.id)
      .add("cpu", system.machine)
      .add("bytes", fmt::format("{:02x}", fmt::join(code.code, "")))
      .add("places", rows)
      .emit();
}

}  // namespace jkiln
