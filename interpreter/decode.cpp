#include <array>

#include "interpreter/handler.h"
#include "runtime/execution/tiers.h"
#include "runtime/loading/class_space.h"
#include "runtime/loading/loading.h"
#include "runtime/support/event_log.h"

namespace jkiln::interpreter {
namespace {

constexpr std::array kDecoders = {decodeOperands, decodeInvoke,     decodeField, decodeBranch,
                                  decodeReturn,   decodeArithmetic, decodeArray, decodeObject};

// Threads may race here. They write the same other cells, and only one writes the first, which by then may
// have been quickened.
[[gnu::noinline]] void decodeAt(const Frame& frame) {
  const classfile::Instruction instruction = classfile::decode(frame.method->code->bytes, frame.bci());
  const Site site{.method = frame.method, .instruction = instruction, .pc = frame.pc};
  for (const auto decoder : kDecoders) {
    if (const std::optional<Cell> first = decoder(site)) {
      Cell undecoded = 0;
      std::atomic_ref(*frame.pc).compare_exchange_strong(undecoded, *first, std::memory_order_release);
      return;
    }
  }
  fatal("{} has the opcode {}, which linking should have removed", frame.method->fullName(),
        nameOf(instruction.op));
}

}  // namespace

Cell encode(Handler handler, uint32_t operand) {
  const intptr_t distance =
      (reinterpret_cast<intptr_t>(handler) - reinterpret_cast<intptr_t>(&decode)) / kHandlerUnit;
  JKILN_CHECK(distance == static_cast<int16_t>(distance));
  return static_cast<uint16_t>(distance) | operand << 16;
}

bool keepsCounts() {
  static const bool hasReader = tiers().compiler != nullptr || Event::enabled(EventKind::Counted);
  return hasReader;
}

void addTypeProfile(Method* method, Cell* pc) {
  const std::atomic_ref types(pc[cell::kTypes]);
  Cell none = 0;
  if (types.load() == none) {
    types.compare_exchange_strong(none, cellOf(method->holder->space->newTypeProfile()));
  }
}

void recordFailure(const Frame& frame, DeoptReason reason) {
  frame.method->profile.recordFailure(arenaOf(frame.method->holder), frame.bci(), reason);
}

JKILN_HANDLER(decode) {
  decodeAt(sync(pc, thread));
  JKILN_CONTINUE_AT(pc, sp);
}

}  // namespace jkiln::interpreter
