#include "runtime/heap/collector.h"

#include <cstring>
#include <ranges>

#include "runtime/base/event_log.h"
#include "runtime/heap/thread_buffers.h"

namespace jkiln {
namespace {

constexpr uint8_t kPoison = 0xdb;

}  // namespace

void Collector::collect(const StoppedWorld& world, Collection kind, std::string_view cause,
                        SoftReferences soft) {
  const int64_t startNanos = os::monotonicNanos();
  const size_t bytesBefore = spaces_.usedBytes();
  const size_t oldBytesBefore = spaces_.old.usedBytes();
  const size_t survivorBytesBefore = spaces_.survivors().usedBytes();
  Workers workers(pool_, sizing_.workerCount(kind, oldBytesBefore, world.threads().size()),
                  /*isMetered=*/Event::enabled(EventKind::Collected));
  const Pause pause{.world = world, .kind = kind, .cause = cause, .soft = soft, .workers = workers};

  for (CollectionObserver* observer : std::views::reverse(observers_)) {
    observer->beforeCollection(pause);
  }
  for (Thread* thread : world.threads()) {
    dropBuffer(*thread);
  }
  runCollection(kind, {spaces_, roots_, world.threads(), references_, workers});

  const int64_t endNanos = os::monotonicNanos();
  if (kind == Collection::Full) {
    sizing_.noteFullCollection(spaces_.usedBytes(), endNanos - startNanos);
  } else if (cause == kAllocationCause) {
    sizing_.noteYoungCollection({.edenBytes = spaces_.eden.capacityBytes(),
                                 .earlierSurvivorBytes = survivorBytesBefore,
                                 .survivorBytes = spaces_.survivors().usedBytes(),
                                 .promotedBytes = spaces_.old.usedBytes() - oldBytesBefore,
                                 .pauseNanos = endNanos - startNanos,
                                 .mutatorNanos = startNanos - lastPauseEndNanos_});
  }
  lastPauseEndNanos_ = endNanos;
  resizer_.resize();
  statistics_.noteCollection(kind, startNanos, endNanos);

  for (CollectionObserver* observer : observers_) {
    observer->afterCollection(pause);
  }
  if (Event::enabled(EventKind::Collected)) log(pause, bytesBefore, endNanos - startNanos);
}

void Collector::runCollection(Collection kind, const CollectionContext& context) {
  const auto run = kind == Collection::Full ? collectFull : collectYoung;
  if (!options_.stress.enabled()) {
    run(context);
    return;
  }
  const std::array<Space*, 3> spaces = spaces_.occupied();
  const std::array tops = {spaces[0]->top(), spaces[1]->top(), spaces[2]->top()};
  verifyHeap(context, "before");
  run(context);
  // A stale pointer then finds no class.
  for (size_t i = 0; i < spaces.size(); ++i) {
    const uintptr_t top = spaces[i]->top();
    if (top < tops[i]) std::memset(reinterpret_cast<void*>(top), kPoison, tops[i] - top);
  }
  verifyHeap(context, "after");
}

void Collector::log(const Pause& pause, size_t bytesBefore, int64_t pauseNanos) const {
  const PauseWork work = pause.workers.work();
  Event(EventKind::Collected)
      .add("kind", pause.kind == Collection::Full ? "full" : "young")
      .add("cause", pause.cause)
      .add("beforeKiB", bytesBefore / kKiB)
      .add("afterKiB", spaces_.usedBytes() / kKiB)
      .add("oldKiB", spaces_.old.usedBytes() / kKiB)
      .add("edenKiB", spaces_.eden.capacityBytes() / kKiB)
      .add("workers", pause.workers.count())
      .add("cpuMs", os::millisOf(work.totalNanos))
      .add("serialCpuMs", os::millisOf(work.serialNanos))
      .add("stoppingMs", os::millisOf(pause.world.stoppingNanos()))
      .add("pauseMs", os::millisOf(pauseNanos))
      .emit();
}

}  // namespace jkiln
