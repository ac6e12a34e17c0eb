#include "runtime/core/loading/unloading.h"

#include <algorithm>

#include "runtime/base/event_log.h"
#include "runtime/base/settings.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/frames.h"
#include "runtime/code/method_events.h"
#include "runtime/code/witness.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/hierarchy.h"
#include "runtime/core/loading/dictionary.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/core/objects/out_of_memory_actions.h"
#include "runtime/heap/heap.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {

constexpr std::string_view kMetadataCause = "metadata";

constexpr size_t kSpacesPerPart = 16;

bool isLive(const Class* klass) { return klass->space->isLive; }

bool usesOnlyLiveClasses(const CompiledMethod* code) {
  bool allLive = true;
  code->forEachClassUsed([&](const Class* klass) { allLive &= isLive(klass); });
  return allLive && std::ranges::all_of(code->bodies, [](const MethodBody* body) {
           return body == nullptr || body->pool.space->isLive;
         });
}

bool isKept(const ClassSpace* space, Liveness& marks) {
  if (!space->isCollectable() || space->keeper() == nullptr) return true;
  Object* keeper = *space->keeper();
  return (keeper != nullptr && !vmOptions().loading.unloadsClasses) || marks.survives(keeper);
}

// The rows that remain move up, since `record` takes the first empty one for the end.
void dropDeadRows(TypeProfile& profile) {
  size_t kept = 0;
  for (TypeProfile::Row& place : profile.rows) {
    const TypeProfile::Row row = std::exchange(place, {});
    if (row.klass != nullptr && isLive(row.klass)) profile.rows[kept++] = row;
  }
}

std::vector<CompiledMethod*> installedCode() {
  std::vector<CompiledMethod*> all;
  std::ranges::transform(the<CodeRegistry>().residents(), std::back_inserter(all),
                         &CodeRegistry::Resident::code);
  return all;
}

void forget(Class* klass) {
  removeFromHierarchy(klass);
  the<LoadedClasses>().noteUnloaded(klass->serial);
  the<LoadedClasses>().byFingerprint.remove(klass);
  if (!klass->isDefined) return;
  ++the<LoadedClasses>().unloadedCount;
  if (Event::enabled(EventKind::Unloaded)) classEvent(EventKind::Unloaded, *klass).emit();
  tellWitnesses(Topic::Classes, &Witness::classUnloaded, *klass);
}

}  // namespace

ClassUnloader::ClassUnloader(Collector& collector) {
  collector.roots().add(RootKind::OfClasses, *this);
  collector.roots().unloader = this;
  collector.addObserver(*this);
}

size_t ClassUnloader::partCount(const RootScan& /*scan*/) {
  return (the<LoadedClasses>().spaces().size() + kSpacesPerPart - 1) / kSpacesPerPart;
}

// A part takes every so many spaces, for the oldest few are much the largest.
void ClassUnloader::visitPart(const RootScan& scan, size_t part, RootVisitor& visitor) {
  const std::span spaces = the<LoadedClasses>().spaces();
  const size_t stride = partCount(scan);
  for (size_t index = part; index < spaces.size(); index += stride) {
    spaces[index]->visitRoots(visitor, scan.youngStart);
  }
}

void ClassUnloader::beforeCollection(const Pause& pause) {
  pause_ = &pause;
  hasBegun_ = false;
  if (pause.seeksDeadClasses && tiers().compiler != nullptr) tiers().compiler->releaseClasses();
}

// Marking may not have come to its end.
void ClassUnloader::afterCollection(const Pause& /*pause*/) {
  for (ClassSpace* space : std::exchange(unreachedSpaces_, {})) {
    space->isLive = true;
  }
  unreachedCode_ = {};
}

bool ClassUnloader::visitImpliedRoots(RootVisitor& visitor, Liveness& marks) {
  if (!std::exchange(hasBegun_, true)) begin(visitor);
  const size_t newlyLive = std::erase_if(unreachedSpaces_, [&](ClassSpace* space) {
    space->isLive = isKept(space, marks);
    if (space->isLive) space->visitRoots(visitor);
    return space->isLive;
  });
  if (newlyLive == 0) return false;

  std::erase_if(unreachedCode_, [&](const CompiledMethod* code) {
    if (!usesOnlyLiveClasses(code)) return false;
    for (Object*& constant : code->constants) {
      visitor.visit(constant);
    }
    return true;
  });
  return true;
}

// At first only the classes of running methods are known to live.
void ClassUnloader::begin(RootVisitor& visitor) {
  const std::span spaces = the<LoadedClasses>().spaces();
  unreachedSpaces_.assign(spaces.begin(), spaces.end());
  for (ClassSpace* space : spaces) {
    space->isLive = false;
  }
  unreachedCode_ = installedCode();

  const auto keep = [&](const Class* klass) {
    Object* mirror = klass->mirror;
    visitor.visit(mirror);
  };
  const auto keepBody = [&](const MethodBody* body) {
    Object* keeper = body != nullptr && body->mayBeFreed ? body->pool.keeper() : nullptr;
    visitor.visit(keeper);
  };
  for (const Thread* thread : pause_->world.threads()) {
    for (PhysicalFrames frames(*thread); !frames.done(); frames.next()) {
      if (frames.isCompiled()) {
        frames.compiled().code->forEachClassUsed(keep);
        std::ranges::for_each(frames.compiled().code->bodies, keepBody);
      } else {
        keepBody(frames.interpreted()->body);
      }
    }
  }
}

// No frame is running any of it. A compiler thread may be retiring some itself, and is then waited for.
void ClassUnloader::releaseDeadCode() const {
  for (std::vector<CompiledMethod*> dead = unreachedCode_; !dead.empty();) {
    for (CompiledMethod* code : dead) {
      // Its keeper would have kept its classes, so that is dead too, though its slot may not be cleared yet.
      if (Object** slot = code->keeperSlot) *slot = nullptr;
      the<CodeRegistry>().retire(code, "unloaded");
    }
    the<CodeRegistry>().releaseRetired(pause_->world, pause_->workers);
    dead = installedCode();
    std::erase_if(dead, usesOnlyLiveClasses);
  }
}

void ClassUnloader::unload() {
  if (!unreachedSpaces_.empty()) {
    releaseDeadCode();
    the<Dictionary>().dropDeadConstraints();
    for (const ClassSpace* space : the<LoadedClasses>().spaces()) {
      if (space->isLive) space->typeProfiles().forEach(dropDeadRows);
    }
    // A dead class may have a dead supertype in another space, so none is freed before all are forgotten.
    for (const ClassSpace* space : unreachedSpaces_) {
      for (Class* klass = space->firstClass(); klass != nullptr; klass = klass->nextInSpace) {
        forget(klass);
      }
    }
    the<LoadedClasses>().deleteDeadSpaces();
    unreachedSpaces_.clear();
  }
  the<Loading>().supersededBytes = 0;
  hasAskedToCollect_ = false;
  metadataThreshold_ = std::max(2 * MetadataArena::totalBytes(), kFirstMetadataThreshold);
}

Throws<> ClassUnloader::relieveMetadataPressure(Thread& thread, const Class& klass) {
  if (const size_t bytes = MetadataArena::totalBytes(); klass.isCollectable && bytes > metadataThreshold_) {
    const bool isFarBehind = bytes > metadataThreshold_ + metadataThreshold_ / 2;
    if (!hasAskedToCollect_.exchange(true) || isFarBehind)
      the<Heap>().collectConcurrently(thread, kMetadataCause, /*waits=*/isFarBehind);
  }
  // There are only so many of the library's own, and it takes some to report the error.
  if (klass.loader->isBoot() && !klass.isHidden) return {};
  return makeRoomForMetadata(
      thread, [] { return MetadataArena::totalBytes() <= vmOptions().loading.maxMetadataBytes; });
}

Throws<> makeRoomForMetadata(Thread& thread, const std::function<bool()>& hasRoom) {
  if (hasRoom()) return {};
  the<Heap>().collectConcurrently(thread, kMetadataCause, /*waits=*/true);
  if (hasRoom()) return {};
  the<Heap>().collectAsLastResort(thread, kMetadataCause);
  if (hasRoom()) return {};
  constexpr const char* kMessage = "Metaspace";
  reportExhaustion(thread, Resource::Other, kMessage);
  return throwNew(thread, "java/lang/OutOfMemoryError", kMessage);
}

}  // namespace jkiln
