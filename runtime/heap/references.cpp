#include "runtime/heap/references.h"

#include <atomic>
#include <ranges>
#include <vector>

#include "runtime/model/class.h"

namespace jkiln {
namespace {

constexpr size_t kBatchReferences = 2048;

}  // namespace

void ReferenceBatch::settle(Object* reference) {
  Object* const before = widen(*layout_->referentSlot(reference));
  const bool isFinal = reference->klass()->shape == Shape::FinalReference;
  if (before == nullptr || (isFinal && reference->loadRef(layout_->nextOffset))) return;
  if (Object* referent = before; liveness_->survives(referent)) {
    // Even one that has not moved may be young, and pinned.
    reference->storeRef(layout_->referentOffset, referent);
    return;
  }
  if (isFinal) {
    finalizable_.push_back(layout_->referentSlot(reference));
    reference->storeRef(layout_->nextOffset, reference);
  } else {
    *layout_->referentSlot(reference) = Narrow::Null;
  }
  reference->storeRef(layout_->discoveredOffset, std::exchange(firstPending_, reference));
  if (lastPending_ == nullptr) lastPending_ = reference;
}

void ReferenceBatch::prependPendingTo(Object*& list) {
  if (lastPending_ != nullptr)
    lastPending_->storeRef(layout_->discoveredOffset, std::exchange(list, firstPending_));
}

bool References::isWeak(Object* reference, Shape shape, bool isMarking) const {
  if (shape == Shape::SoftReference) {
    return isMarking && reference->load<int64_t>(timestampOffset) < softCutoffMillis;
  }
  // Once it has been found, a final reference holds its referent until the finalizer has run.
  return shape != Shape::FinalReference || !reference->loadRef(nextOffset);
}

// The order is that of the package's documentation: soft and weak references are cleared before finalization
// revives anything, and phantom references only for what it does not revive.
void References::process(std::span<Object* const> discovered, Tracer& tracer, Workers& workers) {
  std::vector<ReferenceBatch> batches((discovered.size() + kBatchReferences - 1) / kBatchReferences,
                                      ReferenceBatch(*this, tracer));
  const auto settleAll = [&](bool arePhantoms) {
    workers.forEach(batches.size(), [&](size_t index) {
      for (Object* reference :
           discovered | std::views::drop(index * kBatchReferences) | std::views::take(kBatchReferences)) {
        if ((reference->klass()->shape == Shape::PhantomReference) == arePhantoms)
          batches[index].settle(reference);
      }
    });
  };
  settleAll(/*arePhantoms=*/false);
  std::vector<Narrow*> finalizable;
  for (const ReferenceBatch& batch : batches) {
    finalizable.insert(finalizable.end(), batch.finalizable().begin(), batch.finalizable().end());
  }
  if (!finalizable.empty()) tracer.resurrect(finalizable);
  settleAll(/*arePhantoms=*/true);
  for (ReferenceBatch& batch : batches) {
    batch.prependPendingTo(pending);
  }
}

}  // namespace jkiln
