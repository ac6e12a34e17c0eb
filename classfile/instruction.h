#pragma once

#include <cstdint>

#include "classfile/bytes.h"
#include "classfile/constant_pool.h"
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"

namespace jkiln::classfile {

// One decoded instruction. Encodings of one operation are folded into the plain opcode, so `op` is never
// wide, xload_n, xstore_n, ldc_w, goto_w or jsr_w.
struct Instruction {
  Op op = Op::Nop;
  uint32_t bci = 0;
  uint32_t length = 0;
  // The local variable or the constant-pool entry.
  uint32_t index = 0;
  // The constant of xconst_n, bipush and sipush; iinc's increment; newarray's type code; multianewarray's
  // dimensions; invokeinterface's count.
  int32_t value = 0;
  // Where a branch, goto or jsr leads; a switch's default.
  uint32_t target = 0;

  const OpInfo& info() const { return infoOf(op); }
  Flow flow() const { return info().flow; }
  uint32_t nextBci() const { return bci + length; }
};

// The length of the instruction at `bci`, or 0 if its opcode is undefined or it does not fit in `code`.
uint32_t checkedLength(Bytes code, uint32_t bci);
// Requires a whole instruction at `bci`: verified code, or a checkedLength that is not 0.
Instruction decode(Bytes code, uint32_t bci);

// The cases of a tableswitch or lookupswitch.
class SwitchTable {
 public:
  SwitchTable(Bytes code, uint32_t bci);

  uint32_t size() const { return size_; }
  int32_t key(uint32_t row) const;
  uint32_t target(uint32_t row) const;
  uint32_t defaultTarget() const { return bci_ + loadU4(header_); }

 private:
  const uint8_t* header_;
  uint32_t bci_;
  uint32_t size_;
  bool dense_;
};

// Calls `visit(bci)` for each place that `instruction` names: not the next instruction, nor a handler.
template <typename Visit>
void forEachTarget(Bytes code, const Instruction& instruction, Visit visit) {
  const Flow flow = instruction.flow();
  if (flow == Flow::Switch) {
    const SwitchTable table(code, instruction.bci);
    for (uint32_t row = 0; row < table.size(); ++row) {
      visit(table.target(row));
    }
  }
  if (flow == Flow::Switch || flow == Flow::Branch || flow == Flow::Jump || flow == Flow::Jsr) {
    visit(instruction.target);
  }
}

// The type that a letter of OpInfo::pops or pushes stands for.
constexpr Type typeOfStackLetter(char letter) {
  return letter == 'A' || letter == 'R' ? Type::Reference : typeOf(letter);
}

// The type that a load or store of a local moves.
constexpr Type localType(Op op) {
  return typeOfStackLetter(isLocalLoad(op) ? infoOf(op).pushes[0] : infoOf(op).pops[0]);
}

// What the array of an xaload or xastore holds. Byte stands for boolean too.
constexpr Type arrayElementType(Op op) {
  const Op first = isArrayLoad(op) ? Op::IALoad : Op::IAStore;
  return typeOf("IJFDLBCS"[static_cast<int>(op) - static_cast<int>(first)]);
}

// The element type for newarray's type code, or Void if there is none.
Type newArrayType(int32_t typeCode);
// The type that ldc or ldc2_w pushes, or Void if the entry is not loadable.
Type constantType(const ConstantPool& pool, uint32_t index);

struct StackEffect {
  uint32_t poppedSlots = 0;
  Type pushed = Type::Void;  // A stackType.
};

// For every instruction but the stack shuffles, whose slots have no one type.
StackEffect stackEffect(const Instruction& instruction, const ConstantPool& pool);

}  // namespace jkiln::classfile
