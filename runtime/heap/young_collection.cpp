#include <memory>

#include "runtime/heap/collections.h"
#include "runtime/heap/scavenger.h"

namespace jkiln {
namespace {

// What a worker claims at a time.
constexpr size_t kStripeBytes = 4 * kRegionBytes;
constexpr size_t kPieceGroups = 512;

// The steps of one collection.
template <bool kParallel, bool kInforms>
class YoungCollection final : public Tracer {
 public:
  explicit YoungCollection(const CollectionContext& context)
      : context_(context), work_(context.workers.count()) {
    for (unsigned worker = 0; worker < context_.workers.count(); ++worker) {
      scavengers_.push_back(std::make_unique<Worker>(context, work_.dequeOf(worker)));
    }
  }

  size_t run() {
    const size_t cardCount = scanCards();
    const bool movesOld = context_.candidates != nullptr && context_.candidates->hasCondemned();
    const RootScan scan{.threads = context_.threads,
                        .youngStart = movesOld ? 0 : context_.spaces.youngStart()};
    RootParts roots(context_.roots, {RootKind::Strong, RootKind::OfClasses}, scan);
    first().visit(context_.references.pending);
    std::atomic<size_t> nextPiece = 0;
    copyAll([&](Worker& scavenger) {
      // Children are copied after each part, while their parents are in the cache.
      while (roots.visitNext(context_.workers, scavenger)) {
        scavenger.drain();
      }
      for (size_t piece = nextPiece++; piece < pieces_.size(); piece = nextPiece++) {
        scavenger.keep(pieces_[piece]);
      }
    });

    std::vector<Object*> discovered;
    for (const auto& scavenger : scavengers_) {
      scavenger->endDiscovery(discovered);
    }
    context_.references.process(discovered, *this, context_.workers);
    updateWeakRoots(context_.roots, scan, context_.workers, *this);
    for (const auto& scavenger : scavengers_) {
      scavenger->retire();
    }
    return cardCount;
  }

  bool survives(Object*& root) override { return first().survives(root); }

  void resurrect(std::span<Narrow* const> slots) override {
    for (Narrow* slot : slots) {
      first().keep(slot);
    }
    copyAll([](Worker& /*scavenger*/) {});
  }

 private:
  using Worker = Scavenger<kParallel, kInforms>;

  Worker& first() { return *scavengers_.front(); }

  size_t scanCards() {
    const Range extent = context_.spaces.old.extent();
    std::atomic<uintptr_t> nextStripe = extent.start;
    std::atomic<size_t> cardCount = 0;
    groups_.resize(context_.workers.count());
    context_.workers.run([&](unsigned worker) {
      CardScanner scanner(context_);
      for (uintptr_t start = nextStripe.fetch_add(kStripeBytes); start < extent.end;
           start = nextStripe.fetch_add(kStripeBytes)) {
        forEachRegionPart({start, std::min(start + kStripeBytes, extent.end)},
                          [&](Range region) { scanner.scanRegion(region.start); });
      }
      scanner.finish();
      cardCount += scanner.cardCount;
      groups_[worker] = std::move(scanner.groups);
    });
    for (const std::span<const SlotGroup> groups : groups_) {
      for (size_t start = 0; start < groups.size(); start += kPieceGroups) {
        pieces_.push_back(groups.subspan(start, std::min(kPieceGroups, groups.size() - start)));
      }
    }
    return cardCount;
  }

  template <typename FindWork>
  void copyAll(FindWork findWork) {
    context_.workers.run([&](unsigned worker) {
      if (worker != 0 && !work_.tryJoin()) return;
      findWork(*scavengers_[worker]);
      scavengers_[worker]->finish();
    });
    work_.resume();
  }

  const CollectionContext& context_;
  WorkStealing work_;
  std::vector<std::unique_ptr<Worker>> scavengers_;
  std::vector<std::vector<SlotGroup>> groups_;  // By the worker that found them.
  std::vector<std::span<const SlotGroup>> pieces_;
};

}  // namespace

size_t collectYoung(const CollectionContext& context) {
  Spaces& spaces = context.spaces;
  // A pinned array stays because it seems to have been copied to where it is.
  std::vector<std::pair<Object*, Header>> pinnedHeaders;
  for (const Range array : context.pinned) {
    if (array.start < spaces.youngStart()) continue;
    Object* object = objectAt(array.start);
    pinnedHeaders.emplace_back(object, std::exchange(headerOf(object), Header::forwardedTo(narrow(object))));
  }

  const bool informs = CycleInformer::isWanted(context);
  const size_t cardCount = context.workers.count() > 1 ? informs ? YoungCollection<true, true>(context).run()
                                                                 : YoungCollection<true, false>(context).run()
                           : informs                   ? YoungCollection<false, true>(context).run()
                                                       : YoungCollection<false, false>(context).run();

  for (const auto& [object, header] : pinnedHeaders) {
    headerOf(object) = header;
  }
  spaces.old.endPromotion();
  spaces.eden.clear();
  spaces.survivors().clear();
  spaces.swapSurvivors();
  for (Space* space : spaces.young()) {
    space->keepPinned(context.pinned);
  }
  return cardCount;
}

}  // namespace jkiln
