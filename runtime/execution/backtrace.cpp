#include "runtime/execution/backtrace.h"

#include <array>
#include <atomic>
#include <cstdlib>

#include "runtime/execution/compiled_method.h"

namespace jkiln {
namespace {

class Recorder {
 public:
  explicit Recorder(std::span<BacktraceRow> room) : room_(room) {}

  bool isFull() const { return count_ == room_.size(); }
  bool wasHidden() const { return wasHidden_; }
  Backtrace result() const { return {room_.first(count_), namesCollectableClass_}; }

  void add(Method* method, uint32_t bci) {
    const bool isBelowHidden = std::exchange(wasHidden_, isHiddenFrame(*method));
    if (wasHidden_ || isFull()) return;
    room_[count_++] = {.method = method, .bci = bci, .isBelowHiddenFrame = isBelowHidden};
    namesCollectableClass_ |= method->holder->isCollectable;
  }

  // What another recorder made of the next frames.
  void add(const Backtrace& part, bool endsHidden) {
    for (BacktraceRow row : part.rows.first(std::min(part.rows.size(), room_.size() - count_))) {
      row.isBelowHiddenFrame |= std::exchange(wasHidden_, false) ? 1 : 0;
      room_[count_++] = row;
    }
    wasHidden_ = endsHidden;
    namesCollectableClass_ |= part.namesCollectableClass;
  }

 private:
  std::span<BacktraceRow> room_;
  size_t count_ = 0;
  bool wasHidden_ = false;
  bool namesCollectableClass_ = false;
};

// The Java frames of one call in compiled code. Its rows follow it.
struct ReturnSite {
  const void* address;
  uint32_t rowCount;
  bool namesCollectableClass;
  bool endsHidden;

  BacktraceRow* rows() { return reinterpret_cast<BacktraceRow*>(this + 1); }
};

// Null unless the address is in compiled code.
ReturnSite* newReturnSite(const void* address) {
  const auto* afterCall = static_cast<const uint8_t*>(address);
  const CompiledMethod* code = findCode(afterCall - 1);
  if (code == nullptr) return nullptr;
  const SafepointTable& table = code->safepoints;
  const uint32_t innermost = table.find(afterCall - code->code.data())->scope;
  size_t depth = 0;
  for (uint32_t scope = innermost; scope != Scope::kNone; scope = table.scope(scope).caller) {
    ++depth;
  }
  auto* site = static_cast<ReturnSite*>(std::malloc(sizeof(ReturnSite) + depth * sizeof(BacktraceRow)));
  if (site == nullptr) return nullptr;
  Recorder recorder({site->rows(), depth});
  for (uint32_t scope = innermost; scope != Scope::kNone; scope = table.scope(scope).caller) {
    recorder.add(code->methods[table.scope(scope).methodIndex], table.scope(scope).bci);
  }
  const Backtrace frames = recorder.result();
  *site = {address, static_cast<uint32_t>(frames.rows.size()), frames.namesCollectableClass,
           recorder.wasHidden()};
  return site;
}

// Rows are only added, until the world is stopped.
constexpr int kRowBits = 13;
std::array<std::atomic<ReturnSite*>, size_t{1} << kRowBits> knownSites;
std::atomic<bool> knowsAny = false;

// Null too if the table has no room for it.
ReturnSite* findReturnSite(const void* address) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  constexpr size_t kMostProbes = 4;
  const size_t start = reinterpret_cast<uintptr_t>(address) * kGoldenRatio >> (64 - kRowBits);
  for (size_t probe = 0; probe < kMostProbes; ++probe) {
    std::atomic<ReturnSite*>& row = knownSites[(start + probe) % knownSites.size()];
    ReturnSite* site = row.load(std::memory_order_acquire);
    if (site == nullptr) {
      ReturnSite* fresh = newReturnSite(address);
      if (fresh == nullptr) return nullptr;
      knowsAny = true;
      if (row.compare_exchange_strong(site, fresh)) return fresh;
      std::free(fresh);
    }
    if (site->address == address) return site;
  }
  return nullptr;
}

}  // namespace

bool isHiddenFrame(const Method& method) {
  return method.has(classfile::VmAnnotation::Hidden) || method.holder->isHidden;
}

Backtrace recordBacktrace(StackWalk walk, std::span<BacktraceRow> room) {
  Recorder recorder(room);
  while (!walk.done() && !recorder.isFull()) {
    recorder.add(walk.method(), walk.bci());
    FrameRecord* callee = walk.endOfCompiledFrame();
    if (callee == nullptr) {
      walk.next();
      continue;
    }
    for (; !recorder.isFull(); callee = callee->caller) {
      ReturnSite* site = findReturnSite(callee->returnAddress);
      if (site == nullptr) break;
      recorder.add({{site->rows(), site->rowCount}, site->namesCollectableClass}, site->endsHidden);
    }
    walk.resumeAbove(callee);
  }
  return recorder.result();
}

void forgetReturnAddresses(const StoppedWorld& /*world*/) {
  if (!knowsAny.exchange(false)) return;
  for (std::atomic<ReturnSite*>& row : knownSites) {
    if (row.load(std::memory_order_relaxed) != nullptr) std::free(row.exchange(nullptr));
  }
}

}  // namespace jkiln
