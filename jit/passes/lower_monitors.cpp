// The compiled twins of the fast paths in runtime/core/concurrency/monitors.h and monitor.h.
#include "jit/passes/lowering.h"
#include "runtime/abi/object_layout.h"

namespace jkiln::jit {

namespace {

constexpr float kEitherWay = 0.5F;

// An exchange that fails costs as much as one that does not, so each path looks at the status word first.
class MonitorLowering {
 public:
  MonitorLowering(Graph& graph, Inserter& emit, Node* thread, const Node& node)
      : graph_(graph), emit_(emit), thread_(thread), node_(node), object_(node.input(0)) {}

  void enter() {
    Node* own = lockWord();
    Node* status = emit_.load(object_, ofRuntime(JavaType::Int, kStatusOffset));
    Block* taken = emit_.branchOff(emit_.compare(Condition::NotEqual, status, 0), 1 - kUsually);
    trySwap(object_, kStatusOffset, unlocked(), own, Order::Acquire);
    emit_.mergeInto(taken);

    Block* other = emit_.branchOff(isBeyondReach(status), kEitherWay);
    trySwap(monitorOf(status), layout_.monitor.lock, unlocked(), own, Order::Acquire);
    emit_.mergeInto(other);

    Node* count = emit_.load(thread_, reentries());
    Node* mayCount = emit_.binary(Op::Or, emit_.compare(Condition::Equal, count, 0), isReentered());
    Block* again = emit_.branchOff(
        emit_.binary(Op::And, emit_.compare(Condition::Equal, status, own), mayCount), kEitherWay);
    emit_.endPathIf(emit_.compare(Condition::NotEqual, emit_.callLeaf(Leaf::TryEnterMonitor, {object_}), 0),
                    kUsually);
    emit_.callRuntime(RuntimeCall::EnterMonitor, Type::Void, {object_}, node_);
    emit_.endPath();

    emit_.continueIn(again);
    emit_.store(thread_, reentered(), object_);
    emit_.store(thread_, reentries(), emit_.binary(Op::Add, count, 1));
    emit_.endPath();
  }

  void exit() {
    Node* count = emit_.load(thread_, reentries());
    Block* counted = emit_.branchOff(
        emit_.binary(Op::And, emit_.compare(Condition::NotEqual, count, 0), isReentered()), 1 - kUsually);
    Node* own = lockWord();
    Node* status = emit_.load(object_, ofRuntime(JavaType::Int, kStatusOffset));
    Block* notThin = emit_.branchOff(emit_.compare(Condition::NotEqual, status, own), 1 - kUsually);
    trySwap(object_, kStatusOffset, own, unlocked(), Order::Release);
    emit_.mergeInto(notThin);

    Block* other = emit_.branchOff(isBeyondReach(status), kEitherWay);
    Node* monitor = monitorOf(status);
    Node* extraEntries = emit_.load(monitor, ofRuntime(JavaType::Int, layout_.monitor.extraEntries));
    Node* notified = emit_.load(monitor, ofRuntime(JavaType::Long, layout_.monitor.notified));
    Node* business = emit_.binary(Op::Or, emit_.unary(Op::ZeroExtend, Type::Long, extraEntries), notified);
    Block* busy = emit_.branchOff(emit_.compare(Condition::NotEqual, business, 0), 1 - kUsually);
    trySwap(monitor, layout_.monitor.lock, own, unlocked(), Order::Release);
    emit_.mergeInto(busy);
    emit_.mergeInto(other);
    emit_.callLeaf(Leaf::ExitMonitor, {object_});
    emit_.endPath();

    emit_.continueIn(counted);
    emit_.store(thread_, reentries(), emit_.binary(Op::Sub, count, 1));
    emit_.endPath();
  }

 private:
  Node* unlocked() const { return graph_.intConstant(0); }
  Access reentries() const { return ofRuntime(JavaType::Int, layout_.thread.reentries); }
  Access reentered() const { return ofRuntime(JavaType::Reference, layout_.thread.reentered); }
  Node* isReentered() { return emit_.compare(Condition::Equal, emit_.load(thread_, reentered()), object_); }

  Node* lockWord() {
    const size_t offset = layout_.thread.lockWord;
    return emit_.load(thread_,
                      graph_.migrates ? ofRuntime(JavaType::Int, offset) : immutable(JavaType::Int, offset));
  }

  // Unless the status word names one of the first monitors.
  Node* isBeyondReach(Node* word) {
    Node* limit = emit_.load(thread_, ofRuntime(JavaType::Int, layout_.thread.monitorStatusLimit));
    Node* tag = emit_.binary(Op::And, word, status::kTagMask);
    return emit_.binary(Op::Or, emit_.compare(Condition::NotEqual, tag, status::kMonitor),
                        emit_.compare(Condition::AboveOrEqual, word, limit));
  }

  Node* monitorOf(Node* word) {
    Node* index =
        emit_.unary(Op::ZeroExtend, Type::Long, emit_.binary(Op::UShr, word, status::kPayloadShift));
    Node* first = emit_.load(thread_, ofThread(layout_.thread.firstMonitor));
    return emit_.binary(Op::Add, first, emit_.binary(Op::Mul, index, layout_.monitor.bytes));
  }

  // It ends the path on success.
  void trySwap(Node* base, size_t offset, Node* expected, Node* value, Order order) {
    Node* found = emit_.add(Op::CompareExchange, Type::Int, {base, graph_.intConstant(0), expected, value});
    found->access = ofRuntime(JavaType::Int, offset, order);
    emit_.endPathIf(emit_.compare(Condition::Equal, found, expected), kNearlyAlways);
  }

  Graph& graph_;
  const Layout& layout_ = graph_.target.layout;
  Inserter& emit_;
  Node* thread_;
  const Node& node_;
  Node* object_;
};

}  // namespace

void lowerMonitorEnter(Graph& graph, Inserter& emit, Node* thread, const Node& node) {
  MonitorLowering(graph, emit, thread, node).enter();
}

void lowerMonitorExit(Graph& graph, Inserter& emit, Node* thread, const Node& node) {
  MonitorLowering(graph, emit, thread, node).exit();
}

}  // namespace jkiln::jit
