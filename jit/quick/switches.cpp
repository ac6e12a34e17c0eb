#include "jit/quick/switches.h"

namespace jkiln::jit::quick {
namespace {

constexpr size_t kMostCasesInARow = 4;
constexpr size_t kMostTableRowsForEachCase = 8;

}  // namespace

void emitSwitch(CpuEmitter& target, CodeBuffer& buffer, Register key, std::span<const SwitchCase> cases,
                std::span<const Label> labels) {
  if (cases.size() <= kMostCasesInARow) {
    for (const SwitchCase& row : cases) {
      target.compareKey(key, row.key);
      target.jumpIfKey(Condition::Equal, labels[row.successor]);
    }
    return target.jump(labels[0]);
  }

  const int64_t lowest = cases.front().key;
  if (const size_t rows = cases.back().key - lowest + 1; rows <= kMostTableRowsForEachCase * cases.size()) {
    std::vector<Label> table(rows, labels[0]);
    for (const SwitchCase& row : cases) {
      table[row.key - lowest] = labels[row.successor];
    }
    return target.jumpByTable(key, cases.front().key, table, labels[0]);
  }

  const size_t middle = cases.size() / 2;
  const Label upper = buffer.newLabel();
  target.compareKey(key, cases[middle].key);
  target.jumpIfKey(Condition::GreaterOrEqual, upper);
  emitSwitch(target, buffer, key, cases.first(middle), labels);
  buffer.bind(upper);
  emitSwitch(target, buffer, key, cases.subspan(middle), labels);
}

}  // namespace jkiln::jit::quick
