#include "jit/builder/calls/splice.h"

#include <vector>

namespace jkiln::jit {

namespace {

// The instruction of an Invoke, whose Parser is gone. The node's state and edges stand for the frames.
class PostponedSite final : public Site {
 public:
  PostponedSite(Build& build, Emitter& emit, const Node& invoke, uint32_t record)
      : Site(build, emit, invoke.state->method, invoke.state->caller, record), invoke_(invoke) {
    instruction_ = classfile::decode(about_.code->bytes, invoke.state->bci);
  }

  FrameState* stateBefore() override { return invoke_.state; }

  FrameState* stateAfterCall() override {
    if (stateAfterCall_ != nullptr) return stateAfterCall_;
    stateAfterCall_ = graph_.copyState(*invoke_.state);
    stateAfterCall_->resume = Resume::AfterCall;
    std::span<Use>& stack = stateAfterCall_->stack;
    stack = stack.first(stack.size() - operandSlotsOf(instruction_, *about_.pool));
    return stateAfterCall_;
  }

  bool hasWorkOnThrow() const override { return invoke_.onThrow != OnThrow::Unwind; }

  void dispatch(Node* exception, FrameState* state) override {
    if (invoke_.onThrow != OnThrow::Handler) return throwUncaught(exception, state, invoke_.onThrow);
    emit_.leaveTo(thrown, {exception});
  }

  Emitter::Join thrown;

 private:
  const Node& invoke_;
  FrameState* stateAfterCall_ = nullptr;
};

// Where an Invoke went on. Neither block has a predecessor any more.
struct Continuations {
  Block* normal;
  Block* handler = nullptr;
};

// It leaves the Invoke's block open.
Continuations cutOut(Graph& graph, Node* invoke) {
  Block* block = invoke->block;
  Continuations after{.normal =
                          invoke->isTerminator() ? block->successor(0) : graph.splitBefore(invoke->next)};
  if (invoke->isTerminator()) {
    after.handler = block->successor(1);
    after.normal->predecessors.clear();
    after.handler->predecessors.clear();
    block->successors.clear();
  }
  invoke->remove();
  return after;
}

// The users of `node` may rely on its type.
void continueWith(Graph& graph, Emitter& emit, Node* node, Node* value, Block* next) {
  if (node->type != Type::Void) {
    if (emit.isDead()) value = graph.constant(node->type, 0);
    node->replaceWith(node->refType != RefType() ? emit.refine(value, node->refType) : emit.known(value));
  }
  if (!emit.isDead()) emit.jumpTo(next);
}

}  // namespace

uint32_t splice(Build& build, Node* invoke, Timing timing) {
  const PostponedCall call = build.postponed[invoke->immediate];
  const std::vector<Node*> arguments(invoke->inputs.begin(), invoke->inputs.end());
  Block* start = invoke->block;
  const Continuations after = cutOut(build.graph, invoke);

  build.graph.currentOrigin = invoke->origin;
  Emitter emit(build.graph, build.facts, start);
  for (Node* argument : arguments) {
    emit.import(argument);
  }
  PostponedSite site(build, emit, *invoke, call.caller);
  Node* result = Invocation(site, timing).callLinked(call.link, arguments, call.hasTypeProfile);
  continueWith(build.graph, emit, invoke, result, after.normal);
  if (after.handler != nullptr) {
    Node* exception = emit.enter(site.thrown, Type::Ref);
    continueWith(build.graph, emit, after.handler->first, exception, after.handler);
  }
  build.graph.currentOrigin = Origin::kUnknown;
  return emit.size();
}

}  // namespace jkiln::jit
