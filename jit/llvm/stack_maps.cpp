#include "jit/llvm/stack_maps.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Object/FaultMapParser.h>
#include <llvm/Object/StackMapParser.h>
#include <llvm/Support/LEB128.h>

#include "jit/llvm/cpu.h"

namespace jkiln::jit {
namespace {

using StackMaps = llvm::StackMapParser<llvm::endianness::native>;
using Location = StackMaps::LocationAccessor;
using LocationKind = StackMaps::LocationKind;

// The call-site table of the Itanium C++ ABI's language-specific data area.
class LandingPads {
 public:
  explicit LandingPads(std::span<const uint8_t> table) {
    if (table.empty()) return;
    // No base of their own for the pads, no table of types, and rows of ULEB128 numbers.
    JKILN_CHECK(table[0] == llvm::dwarf::DW_EH_PE_omit && table[1] == llvm::dwarf::DW_EH_PE_omit &&
                table[2] == llvm::dwarf::DW_EH_PE_uleb128);
    const uint8_t* next = &table[3];
    auto number = [&] { return static_cast<uint32_t>(llvm::decodeULEB128AndIncUnsafe(next)); };
    const uint32_t rowBytes = number();
    const uint8_t* end = next + rowBytes;
    while (next < end) {
      const uint32_t start = number();
      const uint32_t length = number();
      rows_.push_back({.start = start, .end = start + length, .pad = number()});
      number();  // The action.
    }
  }

  // Zero if the call has none.
  uint32_t padOf(uint32_t returnOffset) const {
    const auto row = std::ranges::lower_bound(rows_, returnOffset, {}, &Row::end);
    return row != rows_.end() && row->start < returnOffset ? row->pad : 0;
  }

 private:
  struct Row {
    uint32_t start;
    uint32_t end;
    uint32_t pad;
  };

  std::vector<Row> rows_;
};

template <typename Visit>
void forEachValue(DeoptState& state, Visit visit) {
  for (DeoptFrame& frame : state.frames) {
    std::ranges::for_each(frame.locals, visit);
    std::ranges::for_each(frame.stack, visit);
    std::ranges::for_each(frame.locks, visit, &LockState::object);
  }
  for (VirtualObject& object : state.objects) {
    std::ranges::for_each(object.fields, visit, &VirtualObject::Field::value);
  }
}

// A statepoint's record: three constants, the operands of the bundle, and pairs of base and derived pointer.
class RecordReader {
 public:
  RecordReader(const StackMaps& maps, const StackMaps::RecordAccessor& record, const CallSite& site)
      : maps_(maps), record_(record), site_(site), state_(site.state) {}

  // False if a value lies where the runtime cannot find it.
  bool addTo(SafepointTable::Builder& builder, uint32_t handlerOffset) {
    constexpr unsigned kFirstOperand = 3;
    std::vector<StateValue> operands;
    operands.reserve(site_.operands.size());
    for (const Node* operand : site_.operands) {
      operands.push_back(valueAt(record_.getLocation(kFirstOperand + operands.size()), operand->type));
    }
    forEachValue(state_, [&](StateValue& value) {
      if (value.kind < StateValue::Kind::Stack32 || value.kind > StateValue::Kind::StackVector) return;
      const StateValue& placed = operands[value.payload];
      value = {placed.kind == StateValue::Kind::Constant ? placed.kind : value.kind, placed.payload};
    });
    for (unsigned i = kFirstOperand + operands.size(); i + 1 < record_.getNumLocations(); i += 2) {
      addReferences(record_.getLocation(i), record_.getLocation(i + 1));
    }
    if (isSupported_) builder.add(record_.getInstructionOffset(), handlerOffset, references_, state_);
    return isSupported_;
  }

 private:
  static bool isConstant(const Location& location) {
    return location.getKind() == LocationKind::Constant || location.getKind() == LocationKind::ConstantIndex;
  }

  int32_t slotOf(const Location& location) {
    std::optional<int32_t> slot;
    if (location.getKind() == LocationKind::Indirect) {
      slot = llvm_cpu::frameOffset(location.getDwarfRegNum(), location.getOffset(),
                                   maps_.getFunction(0).getStackSize());
    } else if (location.getKind() == LocationKind::Register) {
      slot = llvm_cpu::savedRegisterOffset(location.getDwarfRegNum(), maps_.getFunction(0).getStackSize());
    }
    if (!slot) isSupported_ = false;
    return slot.value_or(0);
  }

  StateValue valueAt(const Location& location, Type type) {
    if (isConstant(location)) {
      const int64_t bits =
          location.getKind() == LocationKind::Constant
              ? static_cast<int32_t>(location.getSmallConstant())
              : static_cast<int64_t>(maps_.getConstant(location.getConstantIndex()).getValue());
      // A reference that is not null here is poison, on a path that cannot run.
      return {StateValue::Kind::Constant, type == Type::Ref ? 0 : bits};
    }
    const int32_t slot = slotOf(location);
    if (type == Type::Ref) references_.push_back({slot, slot});
    return {StateValue::Kind::Stack64, slot};
  }

  // A location holds one pointer, or a vector of them. What is derived from null does not move.
  void addReferences(const Location& base, const Location& derived) {
    if (isConstant(base) || isConstant(derived)) return;
    if (base.getSizeInBytes() != derived.getSizeInBytes()) isSupported_ = false;
    for (int32_t lane = 0; lane < static_cast<int32_t>(base.getSizeInBytes()); lane += sizeof(void*)) {
      references_.push_back({slotOf(base) + lane, slotOf(derived) + lane});
    }
  }

  const StackMaps& maps_;
  const StackMaps::RecordAccessor& record_;
  const CallSite& site_;
  DeoptState state_;
  std::vector<ReferenceSlot> references_;
  bool isSupported_ = true;
};

uint32_t handlerOffsetOf(const CallSite& site, uint32_t pad) {
  // LLVM drops a handler that can do nothing but reach an Unreachable.
  if (site.onThrow == OnThrow::Handler && pad != 0) return pad;
  return site.onThrow == OnThrow::Unwind ? Safepoint::kNoHandler : Safepoint::kDeoptimizeOnThrow;
}

}  // namespace

std::expected<SafepointTable, std::string> readSafepoints(std::span<const uint8_t> stackMaps,
                                                          std::span<const uint8_t> exceptionTable,
                                                          std::span<const CallSite> sites,
                                                          uint64_t largestFrameBytes) {
  SafepointTable::Builder builder;
  if (stackMaps.empty()) return std::move(builder).finish();

  const StackMaps maps({stackMaps.data(), stackMaps.size()});
  if (const uint64_t frameBytes = maps.getFunction(0).getStackSize(); frameBytes > largestFrameBytes) {
    return std::unexpected(fmt::format("its frame is too large, at {} bytes", frameBytes));
  }
  const LandingPads pads(exceptionTable);
  for (const auto& record : maps.records()) {
    if (record.getID() == kThreadSlotRecord) {
      const Location slot = record.getLocation(0);
      const std::optional<int32_t> offset =
          llvm_cpu::frameOffset(slot.getDwarfRegNum(), slot.getOffset(), maps.getFunction(0).getStackSize());
      if (slot.getKind() != LocationKind::Direct || !offset)
        return std::unexpected("the thread is not in the frame");
      builder.setThreadSlot(*offset);
      continue;
    }
    const CallSite& site = sites[record.getID()];
    const uint32_t handlerOffset = handlerOffsetOf(site, pads.padOf(record.getInstructionOffset()));
    if (!RecordReader(maps, record, site).addTo(builder, handlerOffset)) {
      return std::unexpected("a value at a safepoint is not in the frame");
    }
  }
  return std::move(builder).finish();
}

void fillPadding(std::span<uint8_t> code, std::span<const uint8_t> stackMaps, std::span<const CallSite> sites,
                 std::span<const uint8_t> call) {
  if (stackMaps.empty()) return;
  const StackMaps maps({stackMaps.data(), stackMaps.size()});
  for (const auto& record : maps.records()) {
    if (record.getID() != kThreadSlotRecord && sites[record.getID()].isPadding)
      std::ranges::copy(call, &code[record.getInstructionOffset() - call.size()]);
  }
}

std::vector<NullFault> readNullFaults(std::span<const uint8_t> faultMaps) {
  std::vector<NullFault> faults;
  if (faultMaps.empty()) return faults;
  const llvm::FaultMapParser parser(faultMaps.data(), faultMaps.data() + faultMaps.size());
  const auto function = parser.getFirstFunctionInfo();
  for (uint32_t i = 0; i < function.getNumFaultingPCs(); ++i) {
    const auto fault = function.getFunctionFaultInfoAt(i);
    faults.push_back({fault.getFaultingPCOffset(), fault.getHandlerPCOffset()});
  }
  std::ranges::sort(faults, {}, &NullFault::faultOffset);
  return faults;
}

}  // namespace jkiln::jit
