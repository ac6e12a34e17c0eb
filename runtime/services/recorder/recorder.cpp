#include "runtime/services/recorder/recorder.h"

#include <algorithm>

#include "runtime/code/sampling.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/recorder/tape.h"
#include "runtime/services/recorder/vm_event.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jfr {

Recorder::Recorder(ThreadList& threads, Witnesses& witnesses) {
  threads.addObserver(*this);
  witnesses.all.push_back(this);
}

Recorder::~Recorder() = default;

bool Recorder::open() {
  const classfile::ModuleImage& modules = the<Loading>().bootClassPath.modules();
  const auto resource = modules.find("jdk.jfr", "jdk/jfr/internal/types/metadata.bin");
  if (!resource) return false;
  const auto content = modules.read(*resource, classfile::Allocator::of(bootLoader()->arena()));
  schema_ = content ? Schema::parse(*content) : nullptr;
  if (schema_ == nullptr) return false;
  tape_ = std::make_unique<Tape>(*schema_);
  return true;
}

void Recorder::start(Thread& thread) {
  const StoppedWorld world(thread, "JFRCheckpoint");
  tape_->start(world);
  the<Sampler>().enable(world);
  reviewTopics();
}

void Recorder::stop(Thread& thread) {
  tape_->stop(thread);
  reviewTopics();
}

// The other topics are so seldom told that the check of each event is enough.
void Recorder::reviewTopics() {
  const bool isRunning = tape_->isRunning();
  for (const Topic topic :
       {Topic::Classes, Topic::Threads, Topic::Stalls, Topic::Samples, Topic::Compilations,
        Topic::Deoptimizations, Topic::Collections, Topic::Safepoints, Topic::Exceptions}) {
    follow(topic, isRunning);
  }
  constexpr std::array kAllocationEvents = {"jdk.ObjectAllocationSample", "jdk.ObjectAllocationInNewTLAB"};
  follow(Topic::Allocations, isRunning && std::ranges::any_of(kAllocationEvents, [&](const char* name) {
                               return schema_->find(name)->settings.isEnabled.load();
                             }));
}

uint64_t Recorder::idOfStack(const StackWalk& walk, int64_t filterId) {
  // So that the stack is still deep enough once it has been filtered.
  constexpr size_t kFramesForFilter = 32;
  std::vector<ProfiledFrame> frames =
      profileStack(walk, stackDepth + 1 + (filterId > 0 ? kFramesForFilter : 0));
  stackFilters.apply(filterId, frames);
  return tape_->idOf("jdk.types.StackTrace", withinDepth(frames));
}

bool Recorder::claimEventClass(const Class& klass) {
  const MutexLock lock(mutex_);
  return claimedSerials_.insert(klass.serial).second;
}

void Recorder::threadEnding(Thread& thread) {
  if (thread.control->recorded != nullptr) tape_->forget(thread);
}

}  // namespace jkiln::jfr
