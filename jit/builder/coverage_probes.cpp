#include "jit/builder/coverage_probes.h"

#include <algorithm>
#include <array>
#include <optional>

#include "classfile/instruction.h"

namespace jkiln::jit {
namespace {

using classfile::Instruction;
using Bytecode = classfile::Op;

bool loadsReference(Bytecode op) {
  return op == Bytecode::ALoad || (op >= Bytecode::ALoad0 && op <= Bytecode::ALoad3);
}
bool storesReference(Bytecode op) {
  return op == Bytecode::AStore || (op >= Bytecode::AStore0 && op <= Bytecode::AStore3);
}
bool pushesInt(Bytecode op) {
  return op == Bytecode::BiPush || op == Bytecode::SiPush ||
         (op >= Bytecode::IConst0 && op <= Bytecode::IConst5);
}

// The store that ends it. The array comes from a static method or from a dynamic constant.
std::optional<Instruction> findPrologue(const classfile::Code& code) {
  Instruction at = classfile::decode(code.bytes, 0);
  if (at.op != Bytecode::InvokeStatic && at.op != Bytecode::Ldc && at.op != Bytecode::LdcW)
    return std::nullopt;
  at = classfile::decode(code.bytes, at.nextBci());
  if (at.op == Bytecode::CheckCast) at = classfile::decode(code.bytes, at.nextBci());
  return storesReference(at.op) ? std::optional(at) : std::nullopt;
}

}  // namespace

CoverageProbes::CoverageProbes(const classfile::Code& code) {
  const std::optional<Instruction> prologue = findPrologue(code);
  if (!prologue) return;
  added_.push_back({0, prologue->nextBci()});
  std::array<Instruction, 4> window;
  for (uint32_t bci = prologue->nextBci(); bci < code.size(); bci = window.back().nextBci()) {
    std::shift_left(window.begin(), window.end(), 1);
    window.back() = classfile::decode(code.bytes, bci);
    const auto& [array, index, value, store] = window;
    if (loadsReference(array.op) && array.index == prologue->index && pushesInt(index.op) &&
        value.op == Bytecode::IConst1 && store.op == Bytecode::BAStore) {
      added_.push_back({array.bci, store.nextBci()});
      largestIndex_ = std::max(largestIndex_, index.value);
    }
  }
  if (added_.size() == 1) added_.clear();
}

bool CoverageProbes::storesAt(uint32_t bci) const {
  return std::ranges::binary_search(added_, bci + 1, {}, &Added::endBci);
}

uint32_t CoverageProbes::bytesWithin(uint32_t startBci, uint32_t endBci) const {
  uint32_t bytes = 0;
  for (auto each = std::ranges::lower_bound(added_, startBci, {}, &Added::startBci);
       each != added_.end() && each->endBci <= endBci; ++each) {
    bytes += each->endBci - each->startBci;
  }
  return bytes;
}

}  // namespace jkiln::jit
