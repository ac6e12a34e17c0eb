#include "runtime/heap/old_cycle.h"

#include "runtime/base/options.h"
#include "runtime/heap/card_scanning.h"

namespace jkiln {
namespace {

constexpr size_t kRescannedAtOnceBytes = 4 * kMiB;  // By each worker, before what they have shaded is traced.
constexpr size_t kUnmarkedAtOnceBytes = 128 * kMiB;

}  // namespace

void OldCycle::begin(size_t mostUsedBytes, double mostShare) {
  JKILN_CHECK(phase_ == Phase::Idle);
  candidates_.choose(mostUsedBytes, mostShare);
  spaces_.old.beginMarking();
  marker_ = std::make_unique<Marker>(spaces_, references_, spaces_.youngStart(), &candidates_);
  defersCards_ = true;
  isDrained_ = false;
  phase_ = Phase::Marking;
}

void OldCycle::join(CollectionContext& context) {
  context.marker = marker_.get();
  context.defersCards = defersCards_;
  context.candidates = candidates_.empty() && !candidates_.hasCondemned() ? nullptr : &candidates_;
}

bool OldCycle::mark(Workers& workers, const Stop& stop) {
  isDrained_ =
      marker_->trace(workers, stop) && scanDeferredCards(workers, stop) && marker_->dropLiveReferents(stop);
  return isDrained_;
}

bool OldCycle::scanDeferredCards(Workers& workers, const Stop& stop) {
  if (std::exchange(defersCards_, false)) deferredRange_ = spaces_.old.extent();
  CollectionContext context{spaces_, roots_, {}, references_, workers};
  join(context);
  while (deferredRange_.bytes() != 0) {
    const uintptr_t end =
        std::min(deferredRange_.start + kRescannedAtOnceBytes * workers.count(), deferredRange_.end);
    std::atomic<uintptr_t> next = deferredRange_.start;
    workers.run([&](unsigned /*worker*/) {
      CardScanner scanner(context);
      for (uintptr_t region = 0; !stop() && (region = next.fetch_add(kRegionBytes)) < end;) {
        scanner.scanDeferredCards(region);
      }
    });
    deferredRange_.start = std::min(next.load(), end);
    if (!marker_->trace(workers, stop) || stop()) return false;
  }
  return true;
}

// One that was made during the marking has been marked, but not scanned.
void OldCycle::shadeClassesOfLargeArrays() {
  const OldSpace& old = spaces_.old;
  forEachRegionPart(old.extent(), [&](Range region) {
    if (!old.regions.at(region.start).startsLargeArray || !old.marks.isMarked(region.start)) return;
    const Class* klass = objectAt(region.start)->klass();
    if (Object* mirror = klass->mirror; klass->isCollectable && !marker_->survives(mirror))
      marker_->shade({addressOf(klass->mirror)});
  });
}

bool OldCycle::finishMarking(const CollectionContext& context, Deadline deadline) {
  isDrained_ = false;
  shadeClassesOfLargeArrays();
  if (!scanDeferredCards(context.workers, [&] { return deadline.hasPassed(); })) return false;
  if (!marker_->finish(context, deadline)) return false;
  liveBytes_ = marker_->markedBytes();
  marker_.reset();
  spaces_.old.beginSweep(liveBytes_);
  unsweptTableParts_ = roots_.sweptTable != nullptr ? roots_.sweptTable->beginSweep() : 0;
  markedRange_ = spaces_.old.extent();
  phase_ = Phase::Sweeping;
  return true;
}

void OldCycle::sweepRegions(const Stop& stop) {
  while (!stop() && spaces_.old.sweepNext()) {
  }
}

void OldCycle::sweep(const Stop& stop) {
  while (!stop()) {
    if (spaces_.old.sweepNext()) continue;
    if (unsweptTableParts_ != 0) {
      roots_.sweptTable->sweepPart(--unsweptTableParts_);
    } else if (markedRange_.bytes() != 0) {
      const uintptr_t end = std::min(markedRange_.start + kUnmarkedAtOnceBytes, markedRange_.end);
      spaces_.old.marks.clear({std::exchange(markedRange_.start, end), end});
    } else {
      phase_ = candidates_.empty() ? Phase::Idle : Phase::Compacting;
      return;
    }
  }
}

void OldCycle::freeCondemned() {
  candidates_.freeCondemned();
  if (candidates_.empty()) phase_ = Phase::Idle;
}

void OldCycle::abandon() {
  spaces_.old.marks.clear(phase_ == Phase::Marking ? spaces_.old.extent() : std::exchange(markedRange_, {}));
  if (phase_ == Phase::Marking) spaces_.memory().deferredCards.clear(spaces_.old.extent());
  defersCards_ = false;
  deferredRange_ = {};
  marker_.reset();
  candidates_.dropAll();
  phase_ = Phase::Idle;
}

}  // namespace jkiln
