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
  reportIf(emit_.compare(Condition::AboveOrEqual, reached, emit_.load(ofProfile(limit), method)), report,
           state);
}

void Counting::reportIf(Node* isDue, RuntimeCall report, FrameState* state) {
  Emitter::Join done;
  Emitter::Path notYet = emit_.fork(isDue, kRare);
  site_.addSafepoint(Op::CallRuntime, Type::Void, {}, state)->immediate = static_cast<int64_t>(report);
  emit_.leaveTo(done);
  emit_.resume(std::move(notYet));
  emit_.leaveTo(done);
  emit_.enter(done);
}

Node* Counting::surveyCounters(Surveyed what, uint32_t count) {
  if (site_.build().level != Level::Surveying || emit_.isDead()) return nullptr;
  const int32_t address = facts_.newCounters(site_.context(), what, count);
  return address != 0 ? graph_.intConstant(address) : nullptr;
}

void Counting::survey(Surveyed what, uint32_t index, uint32_t count) {
  if (Node* counters = surveyCounters(what, count)) increment(counters, index * sizeof(uint32_t));
}

void Counting::surveyReceiver(Node* object) {
  if (Node* types = surveyCounters(Surveyed::Classes, 0)) recordType(types, emit_.classOf(object));
}

void Counting::countCall(FrameState* entryState) {
  // So a survey that has seen enough need not wait for a sample.
  if (Node* entries = entryState != nullptr ? surveyCounters(Surveyed::Entries, 1) : nullptr) {
    increment(entries, 0);
    Node* turn = emit_.binary(Op::And, emit_.load(ofProfile(0), entries),
                              graph_.intConstant(site_.build().surveyedCalls - 1));
    reportIf(emit_.compare(Condition::Equal, turn, graph_.intConstant(0)), RuntimeCall::ReportCalls,
             entryState);
  }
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
  } else {
    recordType(types, klass);
  }
}

void Counting::recordType(Node* types, Node* klass) {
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
  uint32_t row = target == table.defaultTarget() ? table.size() : 0;
  while (row < table.size() && table.target(row) != target) {
    ++row;
  }
  countInCell(row == table.size() ? cell::kDefaultCount : cell::kDefaultCount + 1 + row);
  survey(Surveyed::Ways, row, table.size() + 1);
}

}  // namespace jkiln::jit
