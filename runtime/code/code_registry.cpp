#include "runtime/code/code_registry.h"

#include <algorithm>

#include "runtime/base/event_log.h"
#include "runtime/code/frames.h"
#include "runtime/code/hooks.h"
#include "runtime/code/instruction_fetch.h"
#include "runtime/code/method_events.h"
#include "runtime/code/sampling.h"

namespace jkiln {
namespace {

// It may never have been linked.
void unlink(CompiledMethod* code) {
  Method* method = code->method;
  if (code->isOsr()) {
    std::atomic<CompiledMethod*>* link = &method->firstOsr;
    while (*link != code && *link != nullptr) {
      link = &link->load()->nextOsr;
    }
    if (*link == code) *link = code->nextOsr.load();
  } else if (method->compiled == code) {
    method->compiled = nullptr;
    method->entry.store(tiers().stubs.interpreterEntry, std::memory_order_release);
  }
}

void markCodeOnStack(const Thread& thread) {
  for (PhysicalFrames frames(thread); !frames.done(); frames.next()) {
    if (frames.isCompiled() && frames.compiled().code->isRetired)
      frames.compiled().code->isOnStack.store(true, std::memory_order_relaxed);
  }
}

}  // namespace

CodeRegistry::CodeRegistry(std::span<const uint8_t> codeRange, Collector& collector) : index_(codeRange) {
  collector.roots().add(RootKind::OfClasses, *this);
  collector.addObserver(*this);
}

bool CodeRegistry::install(CompiledMethod* code) {
  Shard& shard = shardOf(*code);
  {
    const MutexLock lock(shard.mutex);
    shard.installed.insert(code);
    shard.constants.noteChange();
  }
  installedBytes_ += code->code.size();

  // Once it is a dependent, another thread may retire it.
  if (index_.add(*code) && dependencies_.add(*code)) {
    if (!cpu::kFetchesFreshCodeCoherently || index_.mayReuseAddresses(*code)) cpu::synchronizeCores();
    if (Hooks* hooks = hooksFor(Hook::Code)) hooks->codeInstalled(*code);
    if (tryLink(code)) return true;
  }
  const MutexLock lock(shard.mutex);
  if (!code->isRetired.exchange(true)) shard.retired.insert(code);
  return false;
}

bool CodeRegistry::tryLink(CompiledMethod* code) {
  Method* method = code->method;
  CompiledMethod* replaced = nullptr;
  {
    const MutexLock lock(shardOf(*code).mutex);
    replaced = code->isOsr() ? findOsrCode(method, code->osrBci) : method->compiled.load();
    if (code->isRetired || (replaced != nullptr && replaced->level > code->level)) return false;
    if (code->isOsr()) {
      code->nextOsr = method->firstOsr.load();
      method->firstOsr = code;
      method->profile.loopLimit = 0;
    } else {
      method->compiled = code;
      method->entry.store(code->entry, std::memory_order_release);
      method->profile.callLimit = 0;
    }
  }
  if (replaced != nullptr) retire(replaced, "replaced", Retirement::Replaced);
  return true;
}

bool CodeRegistry::retire(CompiledMethod* code, std::string_view reason, Retirement cause) {
  Shard& shard = shardOf(*code);
  {
    const MutexLock lock(shard.mutex);
    if (code->isRetired.exchange(true)) return false;
    unlink(code);
  }

  Method* method = code->method;
  if (cause != Retirement::Evicted && Event::enabled(EventKind::Invalidated)) {
    methodEvent(EventKind::Invalidated, *method).add("id", code->id).add("reason", reason).emit();
  }
  if (cause == Retirement::Failed && method->profile.deoptimizations < UINT16_MAX)
    ++method->profile.deoptimizations;
  tiers().compiler->codeRetired(*code, cause);
  alertInterpreter(*method);

  // Last, for from now on a collection may free it.
  const MutexLock lock(shard.mutex);
  shard.retired.insert(code);
  return true;
}

void CodeRegistry::withdraw(const StoppedWorld& world, const std::function<bool(const Method*)>& isAffected,
                            std::string_view reason) {
  bool isAnyAffected = false;
  for (const Resident& resident : residents()) {
    if (std::ranges::none_of(resident.code->embodied, isAffected)) continue;
    isAnyAffected = true;
    resident.code->isInvalid = true;
    retire(resident.code, reason, Retirement::Changed);
  }
  if (!isAnyAffected) return;
  for (Thread* thread : world.threads()) {
    divertInvalidFrames(*thread);
  }
}

void CodeRegistry::releaseRetired(const StoppedWorld& world, Workers& workers) {
  detachSamples(world);
  std::vector<CompiledMethod*> idle;
  for (Shard& shard : shards_) {
    const MutexLock lock(shard.mutex);
    for (CompiledMethod* code : shard.retired) {
      code->isOnStack.store(false, std::memory_order_relaxed);
      if (code->keeper() == nullptr) idle.push_back(code);
    }
  }
  if (idle.empty()) return;

  workers.forEach(world.threads().size(), [&](size_t index) { markCodeOnStack(*world.threads()[index]); });
  std::erase_if(idle,
                [](const CompiledMethod* code) { return code->isOnStack.load(std::memory_order_relaxed); });
  if (!idle.empty()) returnSites_.clear();
  for (CompiledMethod* code : idle) {
    forget(code);
    tiers().compiler->release(code);
  }
}

void CodeRegistry::forget(CompiledMethod* code) {
  if (Hooks* hooks = hooksFor(Hook::Code)) hooks->codeReleased(*code);
  if (Object** slot = code->keeperSlot) releaseGlobalSlot(slot);
  dependencies_.remove(*code);
  index_.remove(*code);
  installedBytes_ -= code->code.size();
  Shard& shard = shardOf(*code);
  const MutexLock lock(shard.mutex);
  shard.installed.erase(code);
  shard.retired.erase(code);
}

void CodeRegistry::sweep() {
  for (Shard& shard : shards_) {
    const MutexLock lock(shard.mutex);
    for (CompiledMethod* code : shard.installed) {
      code->idleSweeps = code->isDormant.exchange(true) ? code->idleSweeps + 1 : 0;
      if (code->method->compiled == code) code->method->entry = tiers().stubs.interpreterEntry;
    }
  }
}

void CodeRegistry::awaken(CompiledMethod& code) {
  const MutexLock lock(shardOf(code).mutex);
  code.isDormant = false;
  if (code.method->compiled == &code) code.method->entry = code.entry;
}

std::vector<CodeRegistry::Resident> CodeRegistry::residents() {
  std::vector<Resident> all;
  for (Shard& shard : shards_) {
    const MutexLock lock(shard.mutex);
    for (CompiledMethod* code : shard.installed) {
      all.push_back({code, code->isDormant ? code->idleSweeps + 1 : 0});
    }
  }
  return all;
}

// Only a thread in the Java state adds code, so the set stays as it is.
void CodeRegistry::visitPart(const RootScan& scan, size_t part, RootVisitor& visitor) {
  Shard& shard = shards_[part];
  shard.constants.visit(visitor, scan.youngStart, [&](RootVisitor& filtered) NO_LOCK_ANALYSIS {
    for (const CompiledMethod* code : shard.installed) {
      for (Object*& constant : code->constants) {
        filtered.visit(constant);
      }
    }
  });
}

void alertInterpreter(Method& method) {
  method.profile.callLimit = 0;
  method.profile.nextCallReport = 0;
  method.profile.nextLoopReport = 0;
  method.profile.loopLimit = 0;
}

}  // namespace jkiln
