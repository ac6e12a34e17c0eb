#include "runtime/heap/marking.h"

#include <array>
#include <memory>

#include "runtime/heap/array_slice.h"
#include "runtime/heap/object_walk.h"
#include "runtime/heap/work_stealing.h"
#include "runtime/model/loader.h"

namespace jkiln {
namespace {

// Objects wait in a queue of this length while their prefetches complete.
constexpr size_t kQueueLength = 8;
constexpr size_t kObjectsBetweenOffers = 512;

// One worker. An object is marked as it leaves the work list, when its size is at hand, so it may be listed
// more than once.
template <bool kParallel>
class MarkingWorker final : public RootVisitor {
 public:
  MarkingWorker(Marks& marks, const References& references, WorkDeque& work)
      : marks_(marks), references_(references), work_(work) {}

  void visit(Object*& root) override { reach(narrow(root)); }

  [[gnu::always_inline]] void reach(Narrow object) {
    if (object != Narrow::Null && !marks_.isMarked(object)) work_.push(addressOf(widen(object)));
  }

  // Works until no worker has anything left.
  void finish() {
    do {
      drain();
    } while (work_.refill());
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
    for (size_t removed = 0; removed != added || !work_.empty(); ++removed) {
      for (; added - removed < kQueueLength && !work_.empty(); ++added) {
        queue[added % kQueueLength] = objectAt(work_.pop());
        __builtin_prefetch(queue[added % kQueueLength]);
      }
      scan(queue[removed % kQueueLength]);
      if (kParallel && removed % kObjectsBetweenOffers == kObjectsBetweenOffers - 1) work_.offer();
    }
  }

  [[gnu::always_inline]] void scan(Object* object) {
    if (ArraySlice::isSlice(addressOf(object))) [[unlikely]]
      return scanPiece(ArraySlice::of(addressOf(object)));
    prefetchNeighbours(object);
    const Class* klass = object->klass();
    const size_t bytes = sizeOf(object, klass);
    if (!marks_.tryMark<kParallel>(object, bytes)) return;
    if (klass->isCollectable) reach(narrow(klass->mirror));
    if (ArraySlice::isWorthSlicing(bytes) && klass->shape == Shape::ReferenceArray) [[unlikely]]
      return work_.push(ArraySlice(object, bytes).asItem());

    forEachSlot(object, klass, [this] [[gnu::always_inline]] (const Narrow* slot) { reach(*slot); });
    if (isReferenceShape(klass->shape)) [[unlikely]]
      discover(object, klass->shape);
  }

  [[gnu::noinline]] void scanPiece(ArraySlice slice) {
    Object* array = slice.array();
    const auto [start, end] = slice.split(sizeOf(array, array->klass()), work_);
    if constexpr (kParallel) work_.offer();
    // The padding after the last element is zero.
    for (const auto* slot = array->address<Narrow>(end); slot != array->address<Narrow>(start);) {
      reach(*--slot);
    }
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
  WorkDeque& work_;
};

template <bool kParallel>
class Marker final : public Tracer {
 public:
  Marker(const CollectionContext& context, Marks& marks)
      : context_(context), marks_(marks), work_(context.workers.count()) {
    for (unsigned worker = 0; worker < context.workers.count(); ++worker) {
      workers_.push_back(
          std::make_unique<MarkingWorker<kParallel>>(marks, context.references, work_.dequeOf(worker)));
    }
  }

  void run() {
    RootParts roots(context_.roots, {RootKind::Strong}, {.threads = context_.threads});
    first().visit(context_.references.pending);
    trace(&roots);

    std::vector<Object*> discovered;
    for (const auto& worker : workers_) {
      worker->endDiscovery(discovered);
    }
    context_.references.process(discovered, *this, context_.workers);
    if (context_.roots.unloader != nullptr) context_.roots.unloader->unload();
  }

  bool survives(Object*& root) override {
    if (root != nullptr && !marks_.isMarked(narrow(root))) root = nullptr;
    return root != nullptr;
  }

  void resurrect(std::span<Narrow* const> slots) override {
    for (const Narrow* slot : slots) {
      first().reach(*slot);
    }
    trace();
  }

 private:
  MarkingWorker<kParallel>& first() { return *workers_.front(); }

  void trace(RootParts* roots = nullptr) {
    Unloader* unloader = context_.roots.unloader;
    do {
      context_.workers.run([&](unsigned index) {
        if (index != 0 && !work_.tryJoin()) return;
        while (roots != nullptr && roots->visitNext(context_.workers, *workers_[index])) {
        }
        workers_[index]->finish();
      });
      work_.resume();
    } while (unloader != nullptr && unloader->visitImpliedRoots(first(), *this));
  }

  const CollectionContext& context_;
  const Marks& marks_;
  WorkStealing work_;
  std::vector<std::unique_ptr<MarkingWorker<kParallel>>> workers_;
};

}  // namespace

void markLiveObjects(const CollectionContext& context, Marks& marks) {
  if (context.workers.count() > 1) {
    Marker<true>(context, marks).run();
  } else {
    Marker<false>(context, marks).run();
  }
}

}  // namespace jkiln
