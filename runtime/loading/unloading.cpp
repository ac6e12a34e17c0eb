#include "runtime/loading/unloading.h"

#include <algorithm>

#include "runtime/execution/compiled_method.h"
#include "runtime/execution/exceptions.h"
#include "runtime/execution/frames.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/memory.h"
#include "runtime/linking/hierarchy.h"
#include "runtime/loading/defining.h"
#include "runtime/loading/dictionary.h"
#include "runtime/loading/fingerprints.h"
#include "runtime/loading/loader.h"
#include "runtime/support/event_log.h"
#include "runtime/support/options.h"
#include "runtime/threads/threads.h"

namespace jkiln {
namespace {

constexpr std::string_view kMetadataCause = "metadata";
constexpr size_t kFirstMetadataThreshold = 64 * kMiB;

std::atomic<size_t> metadataThreshold = kFirstMetadataThreshold;

bool isLive(const Class* klass) { return klass->space->isLive; }

template <typename Visit>
void forEachClassUsed(const CompiledMethod& code, Visit visit) {
  visit(code.method->holder);
  std::ranges::for_each(code.classes, visit);
  for (const Method* method : code.methods) {
    visit(method->holder);
  }
}

bool usesOnlyLiveClasses(const CompiledMethod* code) {
  bool allLive = true;
  forEachClassUsed(*code, [&](const Class* klass) { allLive &= isLive(klass); });
  return allLive;
}

bool isKept(const ClassSpace* space, WeakVisitor& marks) {
  if (!space->isCollectable() || space->keeper() == nullptr) return true;
  Object* keeper = *space->keeper();
  return (keeper != nullptr && !loadingOptions().unloadsClasses) || marks.survives(keeper);
}

// The rows that remain move up, since `record` takes the first empty one for the end.
void dropDeadRows(TypeProfile& profile) {
  size_t kept = 0;
  for (TypeProfile::Row& place : profile.rows) {
    const TypeProfile::Row row = std::exchange(place, {});
    if (row.klass != nullptr && isLive(row.klass)) profile.rows[kept++] = row;
  }
}

void forget(Class* klass) {
  removeFromHierarchy(klass);
  removeFromFingerprintIndex(klass);
  if (!klass->isDefined) return;
  countUnloadedClass();
  if (Event::enabled(EventKind::Unloaded)) Event(EventKind::Unloaded).add("class", klass->javaName()).emit();
}

void destroy(ClassSpace* space) {
  if (space->isLoadersOwn()) delete space->loader();
  delete space;
}

}  // namespace

ClassUnloader::ClassUnloader(const StoppedWorld& world) : world_(world), unreachedCode_(installedCode()) {
  for (ClassSpace* space = ClassSpace::first(); space != nullptr; space = space->next()) {
    space->isLive = false;
    unreachedSpaces_.push_back(space);
  }
}

bool ClassUnloader::visitImpliedRoots(RootVisitor& visitor, WeakVisitor& marks) {
  if (!std::exchange(hasVisitedFrames_, true)) visitRunningClasses(visitor);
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

void ClassUnloader::visitRunningClasses(RootVisitor& visitor) const {
  const auto keep = [&](const Class* klass) {
    Object* mirror = klass->mirror;
    visitor.visit(mirror);
  };
  for (const Thread* thread : world_.threads()) {
    for (PhysicalFrames frames(*thread); !frames.done(); frames.next()) {
      if (frames.isCompiled()) {
        forEachClassUsed(*frames.compiled().code, keep);
      } else {
        keep(frames.interpreted()->method->holder);
      }
    }
  }
}

// No frame is running any of it. A compiler thread may be retiring some itself, and is then waited for.
void ClassUnloader::releaseDeadCode() const {
  for (std::vector<CompiledMethod*> dead = unreachedCode_; !dead.empty();) {
    for (CompiledMethod* code : dead) {
      retireCode(code, "unloaded");
    }
    releaseRetiredCode(world_);
    dead = installedCode();
    std::erase_if(dead, usesOnlyLiveClasses);
  }
}

void ClassUnloader::unload() {
  if (!unreachedSpaces_.empty()) {
    releaseDeadCode();
    dropDeadConstraints();
    ClassSpace::unlistDead();
    for (const ClassSpace* space = ClassSpace::first(); space != nullptr; space = space->next()) {
      space->typeProfiles().forEach(dropDeadRows);
    }
    // A dead class may have a dead supertype in another space, so none is freed before all are forgotten.
    for (const ClassSpace* space : unreachedSpaces_) {
      for (Class* klass = space->firstClass(); klass != nullptr; klass = klass->nextInSpace) {
        forget(klass);
      }
    }
    std::ranges::for_each(unreachedSpaces_, destroy);
  }
  metadataThreshold = std::max(2 * Arena::totalBytes(), kFirstMetadataThreshold);
}

Throws<> relieveMetadataPressure(Thread& thread, const Class& klass) {
  if (klass.isCollectable && Arena::totalBytes() > metadataThreshold)
    collectGarbage(thread, Collection::Full, kMetadataCause);
  // There are only so many of the library's own, and it takes some to report the error.
  if (klass.loader->isBoot() && !klass.isHidden) return {};
  return makeRoomForMetadata(thread, [] { return Arena::totalBytes() <= loadingOptions().maxMetadataBytes; });
}

Throws<> makeRoomForMetadata(Thread& thread, const std::function<bool()>& hasRoom) {
  for (const SoftReferences soft : {SoftReferences::KeepRecent, SoftReferences::ClearAll}) {
    if (hasRoom()) return {};
    collectGarbage(thread, Collection::Full, kMetadataCause, soft);
  }
  if (hasRoom()) return {};
  constexpr const char* kMessage = "Metaspace";
  reportOutOfMemory(kMessage);
  return throwNew(thread, "java/lang/OutOfMemoryError", kMessage);
}

}  // namespace jkiln
