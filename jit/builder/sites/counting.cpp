#include "jit/builder/sites/counting.h"

#include "runtime/abi/cells.h"

namespace jkiln::jit {

namespace {

// So the test for the first class falls through, and the call that records any other lies out of line.
constexpr double kFirstRowShare = 0.95;

constexpr Access ofProfile(size_t offset, JavaType storage = JavaType::Int) {
  return {.storage = storage,
          .order = Order::Opaque,
          .alias = Alias::Runtime,
          .offset = static_cast<int32_t>(offset)};
}

}  // namespace

void Counting::increment(Node* base, size_t offset) {
  emit_.add(Op::Increment, Type::Void, {base, graph_.intConstant(0)})->access = ofProfile(offset);
}

Node* Counting::loadBody() {
  return emit_.loadMetadata(graph_.methodConstant(site_.method()), layout_.method.body, JavaType::Int);
}

void Counting::countInCell(uint32_t cell) {
  if (site_.counts() && !emit_.isDead())
    increment(loadBody(), layout_.methodBody.cells + (site_.instruction().bci + cell) * sizeof(Cell));
}

void Counting::countAndReport(size_t count, size_t limit, RuntimeCall report, FrameState* state) {
  Node* method = graph_.methodConstant(site_.method());
  increment(method, count);
  if (site_.callerState() != nullptr) return;
  Node* reached = emit_.load(ofProfile(count), method);
  Node* isDue = emit_.compare(Condition::AboveOrEqual, reached, emit_.load(ofProfile(limit), method));
  Emitter::Join done;
  Emitter::Path notYet = emit_.fork(isDue, kRare);
  site_.addSafepoint(Op::CallRuntime, Type::Void, {}, state)->immediate = static_cast<int64_t>(report);
  emit_.leaveTo(done);
  emit_.resume(std::move(notYet));
  emit_.leaveTo(done);
  emit_.enter(done);
}

void Counting::countCall(FrameState* entryState) {
  if (!site_.counts()) return;
  countAndReport(layout_.method.calls, layout_.method.nextCallReport, RuntimeCall::ReportCalls, entryState);
}

void Counting::countLoop() {
  if (!site_.counts()) return;
  countAndReport(layout_.method.loops, layout_.method.nextLoopReport, RuntimeCall::ReportLoops,
                 site_.stateBefore());
}

// The interpreter makes an instruction's TypeProfile when it first runs it.
Node* Counting::loadTypeProfile(const SeenTypes& seen) {
  if (!site_.counts() || seen.total == 0 || emit_.isDead()) return nullptr;
  return emit_.load(
      ofProfile(layout_.methodBody.cells + (site_.instruction().bci + cell::kTypes) * sizeof(Cell)),
      loadBody());
}

void Counting::countNull(const SeenTypes& seen) {
  if (Node* types = loadTypeProfile(seen)) increment(types, layout_.typeProfile.nullCount);
}

void Counting::countType(Node* object, const SeenTypes& seen) {
  Node* types = loadTypeProfile(seen);
  if (types == nullptr) return;
  Node* klass = emit_.classOf(object);
  if (seen.rows.size() > 1) {
    emit_.callLeaf(Leaf::RecordType, {types, klass});
    return;
  }
  Node* first = emit_.load(ofProfile(layout_.typeProfile.firstClass), types);
  Emitter::Join done;
  Emitter::Path other = emit_.fork(emit_.compare(Condition::Equal, klass, first), kFirstRowShare);
  increment(types, layout_.typeProfile.firstCount);
  emit_.leaveTo(done);
  emit_.resume(std::move(other));
  emit_.callLeaf(Leaf::RecordType, {types, klass});
  emit_.leaveTo(done);
  emit_.enter(done);
}

// The cases that share a target are told apart by nothing that reads the profile, so the first stands for
// all.
void Counting::countCase(const classfile::SwitchTable& table, uint32_t target) {
  if (!site_.counts()) return;
  if (target == table.defaultTarget()) return countInCell(cell::kDefaultCount);
  uint32_t row = 0;
  while (table.target(row) != target) {
    ++row;
  }
  countInCell(cell::kDefaultCount + 1 + row);
}

}  // namespace jkiln::jit
