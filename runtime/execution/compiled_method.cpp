#include "runtime/execution/compiled_method.h"

#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "runtime/execution/backtrace.h"
#include "runtime/execution/deoptimization.h"
#include "runtime/execution/sampling.h"
#include "runtime/execution/stubs.h"
#include "runtime/support/event_log.h"
#include "runtime/support/reservation.h"
#include "runtime/threads/threads.h"

namespace jkiln {
namespace {

using CodeSet = std::unordered_set<CompiledMethod*>;

// The owner of each granule of the code range. A row is written before its code can run.
struct CodeMap {
  uintptr_t start = 0;
  size_t bytes = 0;
  CompiledMethod** owners = nullptr;
  Reservation table;

  bool makeRoomFor(const CompiledMethod& code) {
    constexpr size_t kCodeBytesPerByte = CompiledMethod::kGranuleBytes / sizeof(CompiledMethod*);
    const uintptr_t offset = reinterpret_cast<uintptr_t>(code.code.data()) - start;
    return table.commit(offset / kCodeBytesPerByte,
                        code.code.size() / kCodeBytesPerByte + sizeof(CompiledMethod*));
  }

  void assign(const CompiledMethod& code, CompiledMethod* owner) const {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(code.code.data()) - start;
    std::fill(owners + offset / CompiledMethod::kGranuleBytes,
              owners + (offset + code.code.size() - 1) / CompiledMethod::kGranuleBytes + 1, owner);
  }
};
CodeMap codeMap;
std::atomic<size_t> codeBytes = 0;

// Guards the three below, and each method's entry and lists of code.
std::mutex codeMutex;
CodeSet installed;
CodeSet retired;  // A subset: it is still installed while a frame may be running it.
std::unordered_map<const Assumption*, CodeSet> dependents;

// Makes every thread of the process discard the instructions that it has prefetched, and see all that this
// one has written. So a caller needs no barrier between loading an entry and running the code, which reads
// its constants at addresses that do not depend on that load.
void synchronizeCores() {
  static const bool isRegistered =
      syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0;
  if (isRegistered) syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
}

// Sends the method's next call and backward branch down the interpreter's slow path, which looks for code.
void alertInterpreter(Method& method) {
  method.profile.callLimit = 0;
  method.profile.nextCallReport = 0;
  method.profile.nextLoopReport = 0;
  method.profile.loopLimit = 0;
}

void unlink(CompiledMethod* code) {
  Method* method = code->method;
  if (code->isOsr()) {
    std::atomic<CompiledMethod*>* link = &method->firstOsr;
    while (*link != code) {
      link = &link->load()->nextOsr;
    }
    *link = code->nextOsr.load();
  } else if (method->compiled == code) {
    method->compiled = nullptr;
    method->entry.store(addressOf(jkilnInterpreterEntry), std::memory_order_release);
  }
}

void forget(CompiledMethod* code) {
  for (const Assumption* assumption : code->assumptions) {
    const auto entry = dependents.find(assumption);
    if (entry == dependents.end()) continue;
    entry->second.erase(code);
    if (entry->second.empty()) dependents.erase(entry);
  }
  codeMap.assign(*code, nullptr);
  installed.erase(code);
  codeBytes -= code->code.size();
  retired.erase(code);
}

template <typename Visit>
void forEachCompiledFrame(const StoppedWorld& world, Visit visit) {
  for (Thread* thread : world.threads()) {
    for (PhysicalFrames frames(*thread); !frames.done(); frames.next()) {
      if (frames.isCompiled()) visit(*thread, frames.compiled());
    }
  }
}

}  // namespace

void registerCodeRange(const void* start, size_t bytes) {
  const size_t tableBytes = (bytes / CompiledMethod::kGranuleBytes + 1) * sizeof(CompiledMethod*);
  codeMap.table = Reservation::anywhere(tableBytes);
  // Any address may be looked up. Pages that are only read take no memory.
  if (!codeMap.table || mprotect(codeMap.table.as<void>(), tableBytes, PROT_READ) != 0)
    exitForWantOfMemory("the index of compiled code");
  codeMap.owners = codeMap.table.as<CompiledMethod*>();
  codeMap.start = reinterpret_cast<uintptr_t>(start);
  codeMap.bytes = bytes;
}

size_t codeRangeBytes() { return codeMap.bytes; }

size_t installedCodeBytes() { return codeBytes; }

CompiledMethod* findCode(const void* address) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - codeMap.start;
  return offset < codeMap.bytes ? codeMap.owners[offset / CompiledMethod::kGranuleBytes] : nullptr;
}

bool installCode(CompiledMethod* code) {
  Method* method = code->method;
  CompiledMethod* replaced = nullptr;
  {
    const std::scoped_lock lock(codeMutex);
    if (!std::ranges::all_of(code->assumptions, &Assumption::holds) || !codeMap.makeRoomFor(*code))
      return false;
    replaced = code->isOsr() ? findOsrCode(method, code->osrBci) : method->compiled.load();
    if (replaced != nullptr && replaced->level > code->level) return false;
    for (const Assumption* assumption : code->assumptions) {
      dependents[assumption].insert(code);
    }
    installed.insert(code);
    codeBytes += code->code.size();
    codeMap.assign(*code, code);
    synchronizeCores();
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
  if (replaced != nullptr) retireCode(replaced, "replaced", Retirement::Replaced);
  return true;
}

CompiledMethod* findOsrCode(const Method* method, uint32_t bci) {
  CompiledMethod* code = method->firstOsr;
  while (code != nullptr && code->osrBci != bci) {
    code = code->nextOsr;
  }
  return code;
}

bool retireCode(CompiledMethod* code, std::string_view reason, Retirement cause) {
  {
    const std::scoped_lock lock(codeMutex);
    if (code->isRetired.exchange(true)) return false;
    unlink(code);
  }
  Method* method = code->method;
  if (cause != Retirement::Evicted && Event::enabled(EventKind::Invalidated)) {
    Event(EventKind::Invalidated)
        .add("method", method->fullName())
        .add("id", code->id)
        .add("reason", reason)
        .emit();
  }
  if (cause == Retirement::Failed && method->profile.deoptimizations < UINT16_MAX)
    ++method->profile.deoptimizations;
  tiers().compiler->codeRetired(*code, cause);
  alertInterpreter(*method);
  // Last, for from now on a collection may free it.
  const std::scoped_lock lock(codeMutex);
  retired.insert(code);
  return true;
}

void makeDormant(CompiledMethod& code) {
  const std::scoped_lock lock(codeMutex);
  code.isDormant = true;
  if (code.method->compiled == &code) code.method->entry = addressOf(jkilnInterpreterEntry);
}

void awaken(CompiledMethod& code) {
  if (!code.isDormant) return;
  const std::scoped_lock lock(codeMutex);
  code.isDormant = false;
  if (code.method->compiled == &code) code.method->entry = code.entry;
}

void releaseRetiredCode(const StoppedWorld& world) {
  detachSamples(world);
  CodeSet idle;
  {
    const std::scoped_lock lock(codeMutex);
    if (retired.empty()) return;
    idle = retired;
    forEachCompiledFrame(world,
                         [&](Thread& /*thread*/, const CompiledFrame& frame) { idle.erase(frame.code); });
    std::ranges::for_each(idle, forget);
  }
  if (!idle.empty()) forgetReturnAddresses(world);
  for (CompiledMethod* code : idle) {
    tiers().compiler->release(code);
  }
}

void visitCodeRoots(RootVisitor& visitor) {
  const std::scoped_lock lock(codeMutex);
  for (const CompiledMethod* code : installed) {
    for (Object*& constant : code->constants) {
      visitor.visit(constant);
    }
  }
}

std::vector<CompiledMethod*> installedCode() {
  const std::scoped_lock lock(codeMutex);
  return {installed.begin(), installed.end()};
}

bool handleNullFault(void* context) {
  const uintptr_t address = cpu::programCounter(context);
  const CompiledMethod* code = findCode(reinterpret_cast<const void*>(address));
  if (code == nullptr) return false;
  const auto start = reinterpret_cast<uintptr_t>(code->code.data());
  const auto fault =
      std::ranges::find(code->nullFaults, address - start, &CompiledMethod::NullFault::faultOffset);
  if (fault == code->nullFaults.end()) return false;
  cpu::setProgramCounter(context, start + fault->handlerOffset);
  return true;
}

void Assumption::abandon(Thread& thread) {
  if (!holds()) return;
  {
    const std::scoped_lock lock(codeMutex);
    if (!dependents.contains(this)) {
      broken_ = true;
      return;
    }
  }
  // It reads as broken only once its dependents are harmless, so a second caller cannot overtake the first.
  const StoppedWorld world(thread);
  CodeSet invalid;
  {
    const std::scoped_lock lock(codeMutex);
    broken_ = true;
    if (auto entry = dependents.extract(this)) invalid = std::move(entry.mapped());
  }
  for (CompiledMethod* code : invalid) {
    retireCode(code, nameOf(DeoptReason::Invalidated));
  }
  forEachCompiledFrame(world, [&](Thread& owner, const CompiledFrame& frame) {
    if (invalid.contains(frame.code)) divert(owner, frame);
  });
}

}  // namespace jkiln
