#include <benchmark/benchmark.h>

#include "runtime/base/options.h"
#include "runtime/heap/collections.h"
#include "runtime/heap/pause.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/heap/workers.h"
#include "runtime/model/class.h"

namespace jkiln {
namespace {

constexpr uint32_t kNodeBytes = 24;
constexpr uint32_t kLeft = 12;
constexpr uint32_t kRight = 16;
constexpr int kTreeDepth = 20;
constexpr int64_t kTreeNodes = (1 << kTreeDepth) - 1;

// A heap of its own, whose one root is a binary tree.
class TreeHeap final : RootSource {
 public:
  TreeHeap() {
    static constexpr ReferenceRun kChildren{.offset = kLeft, .count = 2};
    node_->instanceBytes = kNodeBytes;
    node_->references = {&kChildren, 1};
    JKILN_CHECK(spaces_->commit(32 * kMiB));
    spaces_->eden.setCapacity(32 * kMiB);
    roots_.add(RootKind::Strong, *this);
  }
  ~TreeHeap() { cardTableBias = earlierBias_; }

  // As compiled code does, but that a full eden is simply emptied.
  Object* allocate() {
    constexpr size_t kBufferBytes = 16 * kKiB;
    while (true) {
      if (Object* object = tryAllocate(thread_, node_, kNodeBytes)) return object;
      thread_.allocationTop = spaces_->eden.allocateZeroed(kBufferBytes);
      thread_.allocationEnd = thread_.allocationTop == 0 ? 0 : thread_.allocationTop + kBufferBytes;
      if (thread_.allocationTop == 0) spaces_->eden.clear();
    }
  }

  void plantTree() {
    spaces_->old.rebuild(spaces_->old.extent().start, {});
    spaces_->survivors().clear();
    thread_.allocationTop = thread_.allocationEnd = 0;
    root_ = build(kTreeDepth);
  }

  CollectionContext context(Workers& workers) { return {*spaces_, roots_, {}, references_, workers}; }

 private:
  size_t partCount(const RootScan& /*scan*/) override { return 1; }
  void visitPart(const RootScan& /*scan*/, size_t /*part*/, RootVisitor& visitor) override {
    visitor.visit(root_);
  }

  Object* build(int depth) {
    if (depth == 0) return nullptr;
    Object* left = build(depth - 1);
    Object* right = build(depth - 1);
    Object* node = allocate();
    node->storeRef(kLeft, left);
    node->storeRef(kRight, right);
    return node;
  }

  const uintptr_t earlierBias_ = cardTableBias;
  MetadataArena arena_;
  Class* node_ = arena_.create<Class>();
  std::unique_ptr<Spaces> spaces_ = Spaces::reserve(256 * kMiB, 32 * kMiB);
  RootSet roots_;
  References references_;
  Thread thread_;
  Object* root_ = nullptr;
};

void allocateSmallObject(benchmark::State& state) {
  TreeHeap heap;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(heap.allocate());
  }
}
BENCHMARK(allocateSmallObject);

void copy(const CollectionContext& context) { collectYoung(context); }
void compact(const CollectionContext& context) { collectFull(context, LargeArrays::Move); }

// The argument is the number of workers.
template <void (*kCollect)(const CollectionContext&)>
void collectTree(benchmark::State& state) {
  TreeHeap heap;
  WorkerPool pool;
  Workers workers(pool, state.range(0));
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    heap.plantTree();
    state.ResumeTiming();
    kCollect(heap.context(workers));
  }
  state.SetItemsProcessed(state.iterations() * kTreeNodes);
}
BENCHMARK(collectTree<copy>)->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(collectTree<compact>)->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace jkiln
