#pragma once

#include <array>
#include <atomic>
#include <span>

#include "runtime/code/stack_walk.h"

// Recording a stack for an exception. Some programs do that a million times, so what each call in compiled
// code stands for is looked up once.
namespace jkiln {

struct BacktraceRow {
  LowPointer<const MethodBody> body;
  uint32_t bci : 31;
  uint32_t isBelowHiddenFrame : 1;
};

struct Backtrace {
  std::span<BacktraceRow> rows;
  bool needsKeepers = false;
};

// Stack traces leave it out.
bool isHiddenFrame(const Method& method);

// The rest of the calling thread's `walk`, less the hidden frames, as far as `room` holds it.
Backtrace recordBacktrace(StackWalk walk, std::span<BacktraceRow> room);

struct ReturnSite;

// The rows of the calls in compiled code that backtraces have passed through. Any thread may look one up.
class ReturnSites {
 public:
  ~ReturnSites() { clear(); }

  // Null unless the address is in compiled code, and the table has room for it.
  ReturnSite* find(const void* address);
  // Before any code is freed. The world is stopped.
  void clear();

 private:
  static constexpr int kRowBits = 13;

  // Rows are only added, until all are cleared. They are made at first need, for most programs throw little.
  using Rows = std::array<std::atomic<ReturnSite*>, size_t{1} << kRowBits>;
  std::atomic<Rows*> rows_ = nullptr;
};

}  // namespace jkiln
