#pragma once

#include <array>
#include <initializer_list>

#include "interpreter/handler.h"

// A common sequence of instructions runs as one handler, with no dispatch inside it and its values in
// registers. Only the first instruction gets that handler. The others keep their own cells, so jumps to them,
// their profiles and their exceptions are as they were.
//
// A sequence is made of steps. A step is a type with a `kLength` in cells, and a handler `then<kNext>` that
// does one instruction and jumps to `kNext`.
#pragma GCC visibility push(hidden)
namespace jkiln::interpreter {

[[gnu::always_inline]] inline JKILN_HANDLER(dispatch) { JKILN_CONTINUE_AT(pc, sp); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define JKILN_STEP         \
  template <Handler kNext> \
  [[gnu::always_inline]] static JKILN_HANDLER(then)
#define JKILN_FALL_THROUGH(nextSp) [[clang::musttail]] return kNext(pc + kLength, (nextSp), locals, thread)
// NOLINTEND(bugprone-macro-parentheses)

// Lets a handler end a sequence. It must be one that is never replaced by a handler that does something else.
template <Handler kHandler>
struct Last {
  static constexpr ptrdiff_t kLength = 0;
};

template <typename... Steps>
inline constexpr Handler kHandlerOf = dispatch;
template <Handler kHandler>
inline constexpr Handler kHandlerOf<Last<kHandler>> = kHandler;
template <typename First, typename... Rest>
inline constexpr Handler kHandlerOf<First, Rest...> = First::template then<kHandlerOf<Rest...>>;

template <typename... Steps>
[[gnu::flatten]] JKILN_HANDLER(fused) {
  JKILN_JUMP_TO(kHandlerOf<Steps...>);
}

// Once the next instruction has run, and so been linked, gives this one the handler of the longest sequence
// that starts with it, or else `alone`. Most code runs only a few times, so most calls do nothing.
void considerSettling(Cell* pc, ptrdiff_t length, Handler alone);

// The first handler of a step.
template <typename Step>
JKILN_HANDLER(unsettled) {
  considerSettling(pc, Step::kLength, kHandlerOf<Step>);
  JKILN_JUMP_TO(kHandlerOf<Step>);
}

// The choices for one place in a sequence: steps, or further choices.
template <typename... Choices>
struct AnyOf {};
template <Handler... kHandlers>
using EndingIn = AnyOf<Last<kHandlers>...>;

class Sequences {
 public:
  // Adds each sequence that has one of the choices in each place.
  template <typename... Places>
  void add() {
    expand(Chosen<>(), Places()...);
  }

  // As a first cell with no operand. Zero if no sequence starts at `pc`.
  Cell longestAt(const Cell* pc) const;

 private:
  // A key holds the `encode`d handler of each step alone, with the last in the lowest bits. So the key of one
  // handler is less than that of any sequence, and one table serves both.
  static constexpr size_t kMaxSteps = sizeof(uint64_t) / sizeof(uint16_t);
  static constexpr int kRowBits = 12;

  template <typename... Steps>
  struct Chosen {};

  struct Row {
    uint64_t key;
    uint16_t handler;  // For a sequence its own, and for a handler that of its first step alone.
    uint16_t length;   // Of that step.
  };

  template <typename... Steps, typename... Choices, typename... Rest>
  void expand(Chosen<Steps...> chosen, AnyOf<Choices...> /*place*/, Rest... rest) {
    (expand(chosen, Choices(), rest...), ...);
  }
  template <typename... Steps, typename Step, typename... Rest>
  void expand(Chosen<Steps...> /*chosen*/, Step /*place*/, Rest... rest) {
    if constexpr (Step::kLength != 0) addStep(kHandlerOf<Step>, unsettled<Step>, Step::kLength);
    expand(Chosen<Steps..., Step>(), rest...);
  }
  template <typename... Steps>
  void expand(Chosen<Steps...> /*chosen*/) {
    static_assert(sizeof...(Steps) <= kMaxSteps);
    addSequence(fused<Steps...>, {kHandlerOf<Steps>...});
  }

  void addStep(Handler alone, Handler first, ptrdiff_t length);
  void addSequence(Handler handler, std::initializer_list<Handler> steps);

  // The row that has the key, or the empty one that would.
  size_t find(uint64_t key) const;
  void insert(const Row& row);

  std::array<Row, size_t{1} << kRowBits> rows_{};
  size_t size_ = 0;
};

// Each file of handlers adds the sequences that end in its own.
void addOperandSequences(Sequences& sequences);
void addArithmeticSequences(Sequences& sequences);
void addArraySequences(Sequences& sequences);
void addBranchSequences(Sequences& sequences);
void addFieldSequences(Sequences& sequences);
void addInvokeSequences(Sequences& sequences);
void addReturnSequences(Sequences& sequences);

}  // namespace jkiln::interpreter
#pragma GCC visibility pop
