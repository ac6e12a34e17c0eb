#include "runtime/code/backtrace.h"

#include <array>
#include <atomic>
#include <cstdlib>

#include "runtime/code/code_registry.h"
#include "runtime/code/compiled_method.h"

namespace jkiln {

// The Java frames of one call in compiled code. Its rows follow it.
struct ReturnSite {
  const void* address;
  uint32_t rowCount;
  bool needsKeepers;
  bool endsHidden;

  BacktraceRow* rows() { return reinterpret_cast<BacktraceRow*>(this + 1); }
};

namespace {

class Recorder {
 public:
  explicit Recorder(std::span<BacktraceRow> room) : room_(room) {}

  bool isFull() const { return count_ == room_.size(); }
  bool wasHidden() const { return wasHidden_; }
  Backtrace result() const { return {room_.first(count_), needsKeepers_}; }

  void add(const MethodBody& body, uint32_t bci) {
    const Method* method = body.method;
    const bool isBelowHidden = std::exchange(wasHidden_, isHiddenFrame(*method));
    if (wasHidden_ || isFull()) return;
    room_[count_++] = {.body = &body, .bci = bci, .isBelowHiddenFrame = isBelowHidden};
    needsKeepers_ |= body.mayBeFreed;
  }

  // What another recorder made of the next frames.
  void add(const Backtrace& part, bool endsHidden) {
    for (BacktraceRow row : part.rows.first(std::min(part.rows.size(), room_.size() - count_))) {
      row.isBelowHiddenFrame |= std::exchange(wasHidden_, false) ? 1 : 0;
      room_[count_++] = row;
    }
    wasHidden_ = endsHidden;
    needsKeepers_ |= part.needsKeepers;
  }

 private:
  std::span<BacktraceRow> room_;
  size_t count_ = 0;
  bool wasHidden_ = false;
  bool needsKeepers_ = false;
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
    recorder.add(*code->bodies[table.scope(scope).methodIndex], table.scope(scope).bci);
  }
  const Backtrace frames = recorder.result();
  *site = {address, static_cast<uint32_t>(frames.rows.size()), frames.needsKeepers, recorder.wasHidden()};
  return site;
}

}  // namespace

bool isHiddenFrame(const Method& method) {
  return method.has(classfile::VmAnnotation::Hidden) || method.holder->isHidden;
}

Backtrace recordBacktrace(StackWalk walk, std::span<BacktraceRow> room) {
  Recorder recorder(room);
  while (!walk.done() && !recorder.isFull()) {
    recorder.add(walk.body(), walk.bci());
    FrameRecord* callee = walk.endOfCompiledFrame();
    if (callee == nullptr) {
      walk.next();
      continue;
    }
    for (; !recorder.isFull(); callee = callee->caller) {
      ReturnSite* site = the<CodeRegistry>().returnSites().find(callee->returnAddress);
      if (site == nullptr) break;
      recorder.add({{site->rows(), site->rowCount}, site->needsKeepers}, site->endsHidden);
    }
    walk.resumeAbove(callee);
  }
  return recorder.result();
}

ReturnSite* ReturnSites::find(const void* address) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  constexpr size_t kMostProbes = 4;
  Rows* rows = rows_.load(std::memory_order_acquire);
  if (rows == nullptr) {
    auto made = std::make_unique<Rows>();
    if (rows_.compare_exchange_strong(rows, made.get())) rows = made.release();
  }
  const size_t start = reinterpret_cast<uintptr_t>(address) * kGoldenRatio >> (64 - kRowBits);
  for (size_t probe = 0; probe < kMostProbes; ++probe) {
    std::atomic<ReturnSite*>& row = (*rows)[(start + probe) % rows->size()];
    ReturnSite* site = row.load(std::memory_order_acquire);
    if (site == nullptr) {
      ReturnSite* fresh = newReturnSite(address);
      if (fresh == nullptr) return nullptr;

      if (row.compare_exchange_strong(site, fresh)) return fresh;
      std::free(fresh);
    }
    if (site->address == address) return site;
  }
  return nullptr;
}

void ReturnSites::clear() {
  const std::unique_ptr<Rows> rows(rows_.exchange(nullptr));
  if (rows == nullptr) return;
  for (const std::atomic<ReturnSite*>& row : *rows) {
    std::free(row.load(std::memory_order_relaxed));
  }
}

}  // namespace jkiln
