#pragma once

#include <array>
#include <optional>
#include <vector>

#include "runtime/heap/candidates.h"
#include "runtime/heap/marker.h"

namespace jkiln {

// How one worker of a young collection, or of a refinement, tells a cycle of the references to old objects
// that it comes across.
class CycleInformer {
 public:
  explicit CycleInformer(const CollectionContext& context)
      : marks_(context.spaces.old.marks), youngStart_(context.spaces.youngStart()), marker_(context.marker) {
    if (context.candidates != nullptr) recorder_.emplace(*context.candidates);
  }
  CycleInformer(const CycleInformer&) = delete;
  CycleInformer& operator=(const CycleInformer&) = delete;
  ~CycleInformer() { flush(); }

  static bool isWanted(const CollectionContext& context) {
    return context.marker != nullptr || context.candidates != nullptr;
  }
  // An old object that is not marked yet will be scanned, if it lives.
  bool wantsSlotsOf(Object* holder) const { return marker_ == nullptr || marks_.isMarked(narrow(holder)); }

  // The target of each is old.
  [[gnu::always_inline]] void noteRoot(Narrow target) {
    if (marker_ == nullptr) return;
    marks_.prefetch(target);
    targets_[targetCount_++] = target;
    if (targetCount_ == targets_.size()) [[unlikely]]
      shadeTargets();
  }

  [[gnu::always_inline]] void noteSlot(const Narrow* slot, Narrow target) {
    if (recorder_ && addressOf(slot) < youngStart_) recorder_->note(slot, target);
    noteRoot(target);
  }

  // While a Reference is young, it keeps an old referent.
  void noteReferent(Object* reference, const Narrow* slot, Narrow target) {
    if (marker_ == nullptr || addressOf(reference) >= youngStart_ || marks_.isMarked(target) ||
        !marker_->treatsAsWeak(reference))
      return noteSlot(slot, target);
    if (recorder_) recorder_->note(slot, target);
    discovered_.push_back(reference);
  }

  void flush() {
    if (recorder_) recorder_->flush();
    if (marker_ == nullptr) return;
    shadeTargets();
    marker_->shade(std::exchange(shaded_, {}));
    marker_->discover(std::exchange(discovered_, {}));
  }

 private:
  // Their marks have been prefetched by now.
  [[gnu::noinline]] void shadeTargets() {
    for (const Narrow target : std::span(targets_).first(std::exchange(targetCount_, 0))) {
      if (!marks_.isMarked(target)) shaded_.push_back(addressOf(widen(target)));
    }
  }

  const Marks marks_;
  const uintptr_t youngStart_;
  Marker* const marker_;
  std::optional<Candidates::Recorder> recorder_;
  std::vector<Object*> discovered_;
  Marker::Work shaded_;
  size_t targetCount_ = 0;
  std::array<Narrow, 256> targets_;
};

}  // namespace jkiln
