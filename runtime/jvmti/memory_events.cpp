// The events of allocation and collection.

#include <unistd.h>

#include <random>

#include "runtime/heap/object_walk.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/jvmti/delivery.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jvmti {
namespace {

// With gaps of this distribution each byte is as likely to be sampled as any other, whatever the program's
// rhythm.
uint64_t nextGapBytes(int32_t meanBytes) {
  if (meanBytes == 0) return 0;
  thread_local std::minstd_rand random(gettid());
  return static_cast<uint64_t>(std::exponential_distribution(1.0 / meanBytes)(random));
}

}  // namespace

void Agents::allocated(Thread& thread, Handle object) {
  uint64_t& sampleAt = thread.control->nextSampleBytes;
  if (!isWantedSomewhere(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC) && sampleAt != UINT64_MAX) {
    sampleAt = 0;
    return;
  }
  if (sampleAt == 0) sampleAt = allocatedBytes(thread) + nextGapBytes(samplingIntervalBytes);
  if (allocatedBytes(thread) < sampleAt || thread.object == nullptr) return;
  sampleAt = UINT64_MAX;  // What the agent allocates is not sampled.
  post(thread, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, [&](const Delivery& to) {
    to.sendOfThread<jvmtiEventSampledObjectAlloc>(
        to.ref(object.get()), to.ref(object->klass()),
        static_cast<jlong>(sizeOf(object.get().get(), object->klass())));
  });
  sampleAt = allocatedBytes(thread) + nextGapBytes(samplingIntervalBytes);
}

size_t Agents::partCount(const RootScan& /*scan*/) { return firstEnvironment_ != nullptr ? 1 : 0; }

void Agents::visitPart(const RootScan& /*scan*/, size_t /*part*/, RootVisitor& visitor) {
  forEachEnvironment([&](Environment& environment) { environment.tags.visitRoots(visitor); });
}

void Agents::beforeCollection(const Pause& /*pause*/) {
  if (phase != Phase::Live) return;
  forEachEnvironment([](Environment& environment) {
    postBare<jvmtiEventGarbageCollectionStart>(environment, JVMTI_EVENT_GARBAGE_COLLECTION_START);
  });
}

void Agents::afterCollection(const Pause& /*pause*/) {
  forEachEnvironment([&](Environment& environment) {
    std::vector<jlong> freed = environment.tags.sweep();
    if (phase != Phase::Live) return;
    if (!freed.empty() && environment.wantsEverywhere(JVMTI_EVENT_OBJECT_FREE)) {
      postLater([&environment, freed = std::move(freed)] {
        for (const jlong tag : freed) {
          postBare<jvmtiEventObjectFree>(environment, JVMTI_EVENT_OBJECT_FREE, tag);
        }
      });
    }
    postBare<jvmtiEventGarbageCollectionFinish>(environment, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH);
  });
}

}  // namespace jkiln::jvmti
