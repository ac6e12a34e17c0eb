#include "runtime/heap/references.h"

#include <atomic>
#include <vector>

#include "runtime/model/class.h"

namespace jkiln {
namespace {

constexpr size_t kBatchReferences = 2048;

// What one worker processes at a time.
class Batch {
 public:
  Batch(const References& layout, Tracer& tracer, std::span<Object* const> references)
      : layout_(layout), tracer_(tracer), references_(references) {}

  void processAllButPhantoms() {
    for (Object* reference : references_) {
      const Shape shape = reference->klass()->shape;
      if (shape == Shape::PhantomReference) {
        phantoms_.push_back(reference);
      } else if (shape != Shape::FinalReference) {
        clearIfDead(reference);
      } else if (!updateReferent(reference)) {
        finalizable_.push_back(layout_.referentSlot(reference));
        reference->storeRef(layout_.nextOffset, reference);
        addPending(reference);
      }
    }
  }

  void processPhantoms() {
    for (Object* reference : phantoms_) {
      clearIfDead(reference);
    }
  }

  const std::vector<Narrow*>& finalizable() const { return finalizable_; }

  void prependPendingTo(Object*& list) {
    if (lastPending_ != nullptr)
      lastPending_->storeRef(layout_.discoveredOffset, std::exchange(list, firstPending_));
  }

 private:
  // False if the referent is dead, and then the slot is left alone.
  bool updateReferent(Object* reference) const {
    Object* referent = widen(*layout_.referentSlot(reference));
    if (!tracer_.survives(referent)) return false;
    reference->storeRef(layout_.referentOffset, referent);
    return true;
  }

  void clearIfDead(Object* reference) {
    if (updateReferent(reference)) return;
    *layout_.referentSlot(reference) = Narrow::Null;
    addPending(reference);
  }

  void addPending(Object* reference) {
    reference->storeRef(layout_.discoveredOffset, std::exchange(firstPending_, reference));
    if (lastPending_ == nullptr) lastPending_ = reference;
  }

  const References& layout_;
  Tracer& tracer_;
  std::span<Object* const> references_;
  std::vector<Object*> phantoms_;
  std::vector<Narrow*> finalizable_;
  Object* firstPending_ = nullptr;
  Object* lastPending_ = nullptr;
};

}  // namespace

bool References::isWeak(Object* reference, Shape shape, bool isFullCollection) const {
  if (shape == Shape::SoftReference) {
    return isFullCollection && reference->load<int64_t>(timestampOffset) < softCutoffMillis;
  }
  // Once it has been found, a final reference holds its referent until the finalizer has run.
  return shape != Shape::FinalReference || !reference->loadRef(nextOffset);
}

// The order is that of the package's documentation: soft and weak references are cleared before finalization
// revives anything, and phantom references only for what it does not revive.
void References::process(std::span<Object* const> discovered, Tracer& tracer, Workers& workers) {
  std::vector<Batch> batches;
  for (size_t start = 0; start < discovered.size(); start += kBatchReferences) {
    batches.emplace_back(*this, tracer,
                         discovered.subspan(start, std::min(kBatchReferences, discovered.size() - start)));
  }
  workers.forEach(batches.size(), [&](size_t index) { batches[index].processAllButPhantoms(); });

  std::vector<Narrow*> finalizable;
  for (const Batch& batch : batches) {
    finalizable.insert(finalizable.end(), batch.finalizable().begin(), batch.finalizable().end());
  }
  if (!finalizable.empty()) tracer.resurrect(finalizable);

  workers.forEach(batches.size(), [&](size_t index) { batches[index].processPhantoms(); });
  for (Batch& batch : batches) {
    batch.prependPendingTo(pending);
  }
}

}  // namespace jkiln
