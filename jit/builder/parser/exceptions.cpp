#include "jit/builder/parser/parser.h"

// Where an exception goes: out of the graph, to the interpreter, or to a handler that is compiled.
namespace jkiln::jit {

// Whether any frame has a handler here, or a monitor to leave.
bool Parser::hasWorkOnThrow() const {
  for (const Parser* frame = this; frame != nullptr; frame = frame->caller_) {
    const classfile::ControlFlow& flow = frame->plan_.flow();
    if (!frame->frame_.locks.empty() || !flow.block(flow.blockAt(frame->instruction_.bci)).handlers.empty()) {
      return true;
    }
  }
  return false;
}

// For what throws only errors of the VM, which are not worth a handler's code.
Node* Parser::addSafepoint(Op op, Type type, std::initializer_list<Node*> inputs, FrameState* state) {
  Node* node = graph_.newNode(op, type, inputs);
  node->state = state;
  node->onThrow = hasWorkOnThrow() ? OnThrow::Deoptimize : OnThrow::Unwind;
  return emit_.add(node);
}

Node* Parser::addCall(Node* call, FrameState* state, bool expectsThrow) {
  call->state = state;
  if (!hasWorkOnThrow()) return emit_.add(call);
  // The interpreter records each instruction at which it meets an exception.
  if (!expectsThrow && build_.mayGuess && !hasFailed(DeoptReason::Exception)) {
    call->onThrow = OnThrow::Deoptimize;
    return emit_.add(call);
  }

  constexpr double kThrows = 1.0 / 64;
  call->onThrow = OnThrow::Handler;
  const double throws = expectsThrow ? 1 - kRare : kThrows;
  std::vector<Emitter::Path> paths = emit_.terminate(call, std::array{1 - throws, throws});
  emit_.resume(std::move(paths[1]));
  Node* exception = emit_.add(Op::CaughtException, Type::Ref);
  exception->refType = {.klass = facts_.classNamed(ClassId::None, "java/lang/Throwable"), .isNonNull = true};
  dispatch(exception, state);
  emit_.resume(std::move(paths[0]));
  return call;
}

namespace {

Node* newRuntimeCall(Graph& graph, RuntimeCall call, Type type, Arguments arguments) {
  Node* node = graph.newNode(Op::CallRuntime, type, arguments);
  node->immediate = static_cast<int64_t>(call);
  return node;
}

}  // namespace

// A deoptimization runs the instruction again, so the call must do no harm if it is repeated.
Node* Parser::callRuntime(RuntimeCall call, Type type, Arguments arguments) {
  Node* node = newRuntimeCall(graph_, call, type, arguments);
  // With or without a profile: a handler for each resolution would be most of the code.
  if (hasFailed(DeoptReason::Exception)) return addCall(node, stateBefore(), false);
  node->state = stateBefore();
  node->onThrow = hasWorkOnThrow() ? OnThrow::Deoptimize : OnThrow::Unwind;
  return emit_.add(node);
}

void Parser::throwFrom(const Failure& failure) {
  addCall(newRuntimeCall(graph_, failure.call, Type::Void, failure.arguments), stateBefore(), true);
  emit_.terminate(graph_.newNode(Op::Unreachable, Type::Void));
}

void Parser::parseThrow() {
  Node* exception = nullChecked(pop(Type::Ref));
  if (graph_.target.options.reportsThrows) return throwFrom({RuntimeCall::ThrowAnew, {exception}});
  dispatch(exception, stateBefore());
}

void Parser::throwUncaught(Node* exception, FrameState* state, OnThrow onThrow) {
  Node* call = newRuntimeCall(graph_, RuntimeCall::Throw, Type::Void, {&exception, 1});
  call->state = state;
  call->onThrow = onThrow;
  emit_.add(call);
  emit_.terminate(graph_.newNode(Op::Unreachable, Type::Void));
}

// JVMS 2.10, for an exception at the current instruction, whose state is given. It ends the path.
void Parser::dispatch(Node* exception, FrameState* state) {
  for (const classfile::Handler& handler : about_.code->handlers) {
    if (emit_.isDead()) return;
    if (!handler.covers(instruction_.bci)) continue;
    Emitter::Path uncaught;
    if (handler.catchType != 0) {
      const ClassId type = facts_.classAt(method_, handler.catchType);
      // The interpreter resolves it, for the next compilation.
      if (type == ClassId::None) return throwUncaught(exception, state, OnThrow::Deoptimize);
      const bool isLikely = !plan_.hasProfile() || facts_.wasReached(method_, handler.handlerBci);
      uncaught = emit_.fork(emit_.isSubtype(emit_.classOf(exception), graph_.classConstant(type)),
                            isLikely ? 0.75 : kRare);
    }
    std::vector<Node*> stack = std::exchange(frame_.stack, {exception});
    goTo(handler.handlerBci);
    frame_.stack = std::move(stack);
    emit_.resume(std::move(uncaught));
  }
  if (frame_.locks.size() != (about_.isSynchronized() ? 1 : 0)) {
    return throwUncaught(exception, state, OnThrow::Deoptimize);
  }
  exitOwnMonitor();
  emit_.leaveTo(throws_, {exception});
}

}  // namespace jkiln::jit
