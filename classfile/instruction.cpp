#include "classfile/instruction.h"

#include <array>
#include <utility>

namespace jkiln::classfile {
namespace {

constexpr uint32_t kTableSwitchHeaderBytes = 12;  // default, low, high
constexpr uint32_t kLookupSwitchHeaderBytes = 8;  // default, npairs

// A switch's operands are aligned to four bytes.
uint32_t switchHeaderBci(uint32_t bci) { return (bci + 4) & ~uint32_t{3}; }

// 0 if the header does not fit or its count is negative.
uint64_t switchLength(Bytes code, uint32_t bci) {
  const bool dense = Op{code[bci]} == Op::TableSwitch;
  const uint32_t header = switchHeaderBci(bci);
  const uint64_t rowsBci = uint64_t{header} + (dense ? kTableSwitchHeaderBytes : kLookupSwitchHeaderBytes);
  if (rowsBci > code.size()) return 0;
  const int64_t second = loadS4(&code[header + 4]);
  const int64_t rows = dense ? loadS4(&code[header + 8]) - second + 1 : second;
  if (rows < (dense ? 1 : 0)) return 0;
  return rowsBci - bci + (rows * (dense ? 4 : 8));
}

uint32_t wideLength(uint8_t widened) {
  if (widened >= kOpCount) return 0;
  const Operands operands = infoOf(Op{widened}).operands;
  if (operands == Operands::LocalInt8) return 6;
  return operands == Operands::Local ? 4 : 0;
}

int distance(Op op, Op first) { return std::to_underlying(op) - std::to_underlying(first); }

// Spells out what an opcode without operands implies.
void decodeImplicitOperand(Instruction& instruction) {
  const Op op = instruction.op;
  if (isLocalLoad(op) || isLocalStore(op)) {
    const bool load = isLocalLoad(op);
    const int position = distance(op, load ? Op::ILoad0 : Op::IStore0);
    instruction.op = static_cast<Op>(std::to_underlying(load ? Op::ILoad : Op::IStore) + (position / 4));
    instruction.index = position % 4;
  } else if (op >= Op::IConstM1 && op <= Op::IConst5) {
    instruction.value = distance(op, Op::IConst0);
  } else if (op == Op::LConst1 || op == Op::FConst1 || op == Op::DConst1) {
    instruction.value = 1;
  } else if (op == Op::FConst2) {
    instruction.value = 2;
  }
}

// Indexed by opcode. A '?' counts as nothing.
constexpr auto kFixedEffects = [] {
  std::array<StackEffect, kOpCount> effects;
  for (size_t op = 0; op < kOpCount; ++op) {
    for (const char letter : kOps[op].pops) {
      effects[op].poppedSlots += slotCount(typeOfStackLetter(letter));
    }
    if (!kOps[op].pushes.empty()) effects[op].pushed = typeOfStackLetter(kOps[op].pushes[0]);
  }
  return effects;
}();

}  // namespace

uint32_t checkedLength(Bytes code, uint32_t bci) {
  if (bci >= code.size() || code[bci] >= kOpCount) return 0;
  const Op op{code[bci]};
  uint64_t length = fixedLength(op);
  if (op == Op::Wide) {
    length = bci + 1 < code.size() ? wideLength(code[bci + 1]) : 0;
  } else if (length == 0) {
    length = switchLength(code, bci);
  }
  return length <= code.size() - bci ? static_cast<uint32_t>(length) : 0;
}

Instruction decode(Bytes code, uint32_t bci) {
  const Op op{code[bci]};
  const uint8_t* operands = code.data() + bci + 1;
  Instruction instruction{.op = op, .bci = bci, .length = fixedLength(op)};
  switch (infoOf(op).operands) {
    case Operands::None: decodeImplicitOperand(instruction); break;
    case Operands::Int8: instruction.value = static_cast<int8_t>(operands[0]); break;
    case Operands::Int16: instruction.value = loadS2(operands); break;
    case Operands::ArrayType: instruction.value = operands[0]; break;
    case Operands::Local:
    case Operands::Pool8: instruction.index = operands[0]; break;
    case Operands::LocalInt8:
      instruction.index = operands[0];
      instruction.value = static_cast<int8_t>(operands[1]);
      break;
    case Operands::Pool16:
      if (op == Op::LdcW) instruction.op = Op::Ldc;
      instruction.index = loadU2(operands);
      break;
    case Operands::Pool16Count:
    case Operands::Pool16Dimensions:
      instruction.index = loadU2(operands);
      instruction.value = operands[2];
      break;
    case Operands::Offset16: instruction.target = bci + loadS2(operands); break;
    case Operands::Offset32:
      instruction.op = op == Op::GotoW ? Op::Goto : Op::Jsr;
      instruction.target = bci + loadU4(operands);
      break;
    case Operands::TableSwitch:
    case Operands::LookupSwitch:
      instruction.length = static_cast<uint32_t>(switchLength(code, bci));
      instruction.target = SwitchTable(code, bci).defaultTarget();
      break;
    case Operands::Wide:
      instruction.op = Op{operands[0]};
      instruction.length = wideLength(operands[0]);
      instruction.index = loadU2(operands + 1);
      if (instruction.op == Op::IInc) instruction.value = loadS2(operands + 3);
      break;
  }
  return instruction;
}

SwitchTable::SwitchTable(Bytes code, uint32_t bci)
    : header_(&code[switchHeaderBci(bci)]), bci_(bci), dense_(Op{code[bci]} == Op::TableSwitch) {
  size_ = dense_ ? loadU4(header_ + 8) - loadU4(header_ + 4) + 1 : loadU4(header_ + 4);
}

int32_t SwitchTable::key(uint32_t row) const {
  return static_cast<int32_t>(dense_ ? loadU4(header_ + 4) + row
                                     : loadU4(header_ + kLookupSwitchHeaderBytes + (8 * row)));
}

uint32_t SwitchTable::target(uint32_t row) const {
  return bci_ + loadU4(header_ + (dense_ ? kTableSwitchHeaderBytes + (4 * row)
                                         : kLookupSwitchHeaderBytes + (8 * row) + 4));
}

Type newArrayType(int32_t typeCode) {
  constexpr int32_t kFirstCode = 4;
  constexpr std::string_view kElements = "ZCFDBSIJ";
  if (typeCode < kFirstCode || std::cmp_greater_equal(typeCode - kFirstCode, kElements.size()))
    return Type::Void;
  return typeOf(kElements[typeCode - kFirstCode]);
}

Type constantType(const ConstantPool& pool, uint32_t index) {
  switch (pool.tag(index)) {
    case Tag::Integer: return Type::Int;
    case Tag::Float: return Type::Float;
    case Tag::Long: return Type::Long;
    case Tag::Double: return Type::Double;
    case Tag::Class:
    case Tag::String:
    case Tag::MethodHandle:
    case Tag::MethodType: return Type::Reference;
    case Tag::Dynamic: return stackType(typeOf(pool.descriptorOf(index)));
    default: return Type::Void;
  }
}

StackEffect stackEffect(const Instruction& instruction, const ConstantPool& pool) {
  StackEffect effect = kFixedEffects[std::to_underlying(instruction.op)];
  switch (instruction.op) {
    case Op::Ldc:
    case Op::Ldc2W: effect.pushed = constantType(pool, instruction.index); break;
    case Op::GetStatic:
    case Op::GetField: effect.pushed = stackType(typeOf(pool.descriptorOf(instruction.index))); break;
    case Op::PutStatic:
    case Op::PutField: effect.poppedSlots += slotCount(typeOf(pool.descriptorOf(instruction.index))); break;
    case Op::InvokeVirtual:
    case Op::InvokeSpecial:
    case Op::InvokeStatic:
    case Op::InvokeInterface:
    case Op::InvokeDynamic: {
      const std::string_view descriptor = pool.descriptorOf(instruction.index);
      effect.poppedSlots += argumentSlots(descriptor);
      effect.pushed = stackType(returnType(descriptor));
      break;
    }
    case Op::MultiANewArray: effect.poppedSlots = instruction.value; break;
    default: break;
  }
  return effect;
}

}  // namespace jkiln::classfile
