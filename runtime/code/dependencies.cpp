#include "runtime/code/dependencies.h"

#include "runtime/code/code_registry.h"
#include "runtime/code/frames.h"
#include "runtime/code/invalidation.h"
#include "runtime/threads/stopping.h"

namespace jkiln {

bool Dependencies::add(CompiledMethod& code) {
  for (Assumption* assumption : code.assumptions) {
    Shard& shard = shardOf(*assumption);
    const MutexLock lock(shard.mutex);
    auto state = Assumption::State::Unused;
    if (!assumption->state_.compare_exchange_strong(state, Assumption::State::ReliedOn) &&
        state != Assumption::State::ReliedOn) {
      return false;
    }
    shard.dependents[assumption].insert(&code);
  }
  return true;
}

// An assumption may have been unloaded by now, so it is not read.
void Dependencies::remove(CompiledMethod& code) {
  for (const Assumption* assumption : code.assumptions) {
    Shard& shard = shardOf(*assumption);
    const MutexLock lock(shard.mutex);
    const auto entry = shard.dependents.find(assumption);
    if (entry == shard.dependents.end()) continue;
    entry->second.erase(&code);
    if (entry->second.empty()) shard.dependents.erase(entry);
  }
}

CodeSet Dependencies::beginBreaking(Assumption& assumption) {
  Shard& shard = shardOf(assumption);
  const MutexLock lock(shard.mutex);
  assumption.state_ = Assumption::State::Breaking;
  auto entry = shard.dependents.extract(&assumption);
  return entry ? std::move(entry.mapped()) : CodeSet();
}

void Dependencies::abandon(Thread& thread, Assumption& assumption) {
  auto state = assumption.state_.load();
  if (state == Assumption::State::Unused &&
      assumption.state_.compare_exchange_strong(state, Assumption::State::Broken))
    return;
  if (state == Assumption::State::Broken) return;

  // The lock keeps a second caller from overtaking the first, and the code from being freed.
  const ThreadListLock list(thread);
  if (assumption.state_ == Assumption::State::Broken) return;
  const CodeSet invalid = beginBreaking(assumption);
  for (CompiledMethod* code : invalid) {
    code->isInvalid = true;
    the<CodeRegistry>().retire(code, nameOf(DeoptReason::Invalidated));
  }
  // A thread that has loaded the entry of such code, or is thawing a frame of it, has that frame by its next
  // poll.
  if (!invalid.empty()) handshake(list, list.threads(), divertInvalidFrames);
  assumption.state_ = Assumption::State::Broken;
}

void abandon(Thread& thread, Assumption& assumption) {
  the<CodeRegistry>().dependencies().abandon(thread, assumption);
}

}  // namespace jkiln
