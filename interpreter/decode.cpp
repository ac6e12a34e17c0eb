#include <array>

#include "interpreter/handler.h"
#include "runtime/base/event_log.h"
#include "runtime/code/tiers.h"
#include "runtime/model/class.h"
#include "runtime/model/class_space.h"

namespace jkiln::interpreter {
namespace {

constexpr std::array kDecoders = {decodeOperands, decodeInvoke,     decodeField, decodeBranch,
                                  decodeReturn,   decodeArithmetic, decodeArray, decodeObject};

// Threads may race here. They write the same other cells, and only one writes the first, which by then may
// have been quickened.
[[gnu::noinline]] void prepareInstruction(const Frame& frame) {
  Cell first = decodeAt(frame);
  if (isWatched(frame)) first = encode(watch, operandOf(&first));
  Cell undecoded = 0;
  std::atomic_ref(*frame.pc).compare_exchange_strong(undecoded, first, std::memory_order_release);
}

}  // namespace

Cell decodeAt(const Frame& frame) {
  const classfile::Instruction instruction = classfile::decode(frame.body->code.bytes, frame.bci());
  const Site site{.body = *frame.body, .instruction = instruction, .pc = frame.pc};
  for (const auto decoder : kDecoders) {
    if (const std::optional<Cell> first = decoder(site)) return *first;
  }
  fatal("{} has the opcode {}, which linking should have removed", frame.method()->fullName(),
        nameOf(instruction.op));
}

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

void addTypeProfile(const MethodBody& body, Cell* pc) {
  const std::atomic_ref types(pc[cell::kTypes]);
  Cell none = 0;
  if (types.load() == none) {
    types.compare_exchange_strong(none, cellOf(body.pool.space->newTypeProfile()));
  }
}

void recordFailure(const Frame& frame, DeoptReason reason) { frame.body->recordFailure(frame.bci(), reason); }

JKILN_HANDLER(decode) {
  prepareInstruction(sync(pc, thread));
  JKILN_CONTINUE_AT(pc, sp);
}

}  // namespace jkiln::interpreter
