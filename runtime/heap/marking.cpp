#include "runtime/heap/marking.h"

#include <array>
#include <memory>

#include "runtime/heap/object_walk.h"
#include "runtime/heap/workers.h"

namespace jkiln {
namespace {

// Objects wait in a queue of this length while their prefetches complete.
constexpr size_t kQueueLength = 8;
constexpr size_t kObjectsBetweenOffers = 512;

// One worker. An object is marked as it leaves the work list, when its size is at hand, so it may be listed
// more than once.
template <bool kParallel>
class MarkingWorker {
 public:
  MarkingWorker(Marks& marks, const References& references, SharedWork& work)
      : marks_(marks), references_(references), stack_(work) {}

  [[gnu::always_inline]] void reach(Narrow object) {
    if (object != Narrow::Null && !marks_.isMarked(object)) stack_.push(addressOf(widen(object)));
  }

  // Works until no worker has anything left.
  void finish() {
    do {
      drain();
    } while (stack_.refill());
  }

  // Hands over the references found so far. From now on referents are traced like any other field.
  void endDiscovery(std::vector<Object*>& all) {
    all.insert(all.end(), discovered_.begin(), discovered_.end());
    isDiscovering_ = false;
  }

 private:
  void drain() {
    std::array<Object*, kQueueLength> queue{};
    size_t added = 0;
    for (size_t removed = 0; removed != added || !stack_.empty(); ++removed) {
      for (; added - removed < kQueueLength && !stack_.empty(); ++added) {
        queue[added % kQueueLength] = objectAt(stack_.pop());
        __builtin_prefetch(queue[added % kQueueLength]);
      }
      scan(queue[removed % kQueueLength]);
      if (kParallel && removed % kObjectsBetweenOffers == kObjectsBetweenOffers - 1) stack_.shareIfWanted();
    }
  }

  [[gnu::always_inline]] void scan(Object* object) {
    prefetchNeighbours(object);
    const Class* klass = object->klass();
    if (!marks_.tryMark<kParallel>(object, sizeOf(object, klass))) return;
    forEachSlot(object, klass, [this] [[gnu::always_inline]] (const Narrow* slot) { reach(*slot); });
    if (isReferenceShape(klass->shape)) [[unlikely]]
      discover(object, klass->shape);
    if (klass->isCollectable) reach(narrow(klass->mirror));
  }

  [[gnu::noinline]] void discover(Object* reference, Shape shape) {
    const Narrow referent = *references_.referentSlot(reference);
    if (referent != Narrow::Null && isDiscovering_ && references_.isWeak(reference, shape, true)) {
      discovered_.push_back(reference);
    } else {
      reach(referent);
    }
  }

  Marks& marks_;
  const References& references_;
  bool isDiscovering_ = true;
  std::vector<Object*> discovered_;
  WorkStack stack_;
};

template <bool kParallel>
class Marker final : public RootVisitor, public Tracer {
 public:
  Marker(const CollectionContext& context, Marks& marks)
      : context_(context), marks_(marks), workers_(context.workerCount) {
    for (auto& worker : workers_) {
      worker = std::make_unique<MarkingWorker<kParallel>>(marks, context.references, work_);
    }
  }

  void run() {
    context_.roots.visitUnconditional(*this);
    visit(context_.references.pending);
    trace();
    std::vector<Object*> discovered;
    for (const auto& worker : workers_) {
      worker->endDiscovery(discovered);
    }
    context_.references.process(discovered, *this);
    context_.roots.dropUnreached();
  }

  void visit(Object*& root) override { workers_.front()->reach(narrow(root)); }

  bool survives(Object*& root) override {
    if (root != nullptr && !marks_.isMarked(narrow(root))) root = nullptr;
    return root != nullptr;
  }

  void resurrect(std::span<Narrow* const> slots) override {
    if (slots.empty()) return;
    for (const Narrow* slot : slots) {
      workers_.front()->reach(*slot);
    }
    trace();
  }

 private:
  void trace() {
    do {
      context_.pool.run(context_.workerCount, [&](unsigned index) {
        if (index == 0 || work_.tryJoin()) workers_[index]->finish();
      });
      work_.resume();
    } while (context_.roots.visitImplied(*this, *this));
  }

  const CollectionContext& context_;
  const Marks& marks_;
  SharedWork work_;
  std::vector<std::unique_ptr<MarkingWorker<kParallel>>> workers_;
};

}  // namespace

void markLiveObjects(const CollectionContext& context, Marks& marks) {
  if (context.workerCount > 1) {
    Marker<true>(context, marks).run();
  } else {
    Marker<false>(context, marks).run();
  }
}

}  // namespace jkiln
