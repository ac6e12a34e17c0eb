#include <algorithm>

#include "jit/builder/parser/parser.h"
#include "jit/ir/arithmetic.h"
#include "runtime/abi/cells.h"

// Branches, returns, monitors and handlers.
namespace jkiln::jit {
namespace {

Condition conditionOf(Bytecode op) {
  using enum Condition;
  if (op == Bytecode::IfNull) return Equal;
  if (op == Bytecode::IfNonNull) return NotEqual;
  // From ifeq on, the opcodes go round in this order.
  constexpr Condition kConditions[] = {Equal, NotEqual, Less, GreaterOrEqual, Greater, LessOrEqual};
  return kConditions[(static_cast<size_t>(op) - static_cast<size_t>(Bytecode::IfEq)) %
                     std::size(kConditions)];
}

// What was never seen is still possible.
double share(double count, double total, size_t ways) {
  constexpr double kPrior = 0.1;
  return (count + kPrior) / (total + kPrior * static_cast<double>(ways));
}

}  // namespace

void Parser::parseIf() {
  const std::string_view pops = instruction_.info().pops;
  const Type type = pops[0] == 'A' ? Type::Ref : Type::Int;
  Node* second = pops.size() == 2 ? pop(type) : graph_.constant(type, 0);
  branch(emit_.compare(conditionOf(instruction_.op), pop(type), second));
}

void Parser::branch(Node* isTaken) {
  const BranchCounts counts =
      plan_.hasProfile() ? facts_.branchCounts(method_, instruction_.bci) : BranchCounts();
  const bool wentOneWay = (counts.taken == 0) != (counts.notTaken == 0);
  const bool takes = counts.taken != 0;
  // A young profile is trusted only where the other way leads to code that has never run.
  const bool isTrusted =
      !counts_ || !facts_.wasReached(method_, takes ? instruction_.nextBci() : instruction_.target);
  if (((wentOneWay && isTrusted) || plan_.skipsLazySetUp(instruction_.bci)) && !emit_.truthOf(isTaken) &&
      mayGuess(DeoptReason::Unreached)) {
    if (instruction_.op <= Bytecode::IfLe) {
      // Any operand that leads the other way will do for the interpreter, and the real one need not be kept.
      int32_t operand = -1;
      while (holds(conditionOf(instruction_.op), operand, 0) == takes) {
        ++operand;
      }
      stackBefore_.back() = graph_.intConstant(operand);
      stateBefore_ = nullptr;
    }
    guard(takes ? isTaken : emit_.negate(isTaken), DeoptReason::Unreached);
    counting().countInCell(takes ? cell::kTaken : cell::kNotTaken);
    return goTo(takes ? instruction_.target : instruction_.nextBci());
  }
  const bool isOpen = !emit_.truthOf(isTaken);
  const std::vector<Odds::Way> ways = odds().ways(std::array{counts.taken, counts.notTaken});
  if (isOpen && (ways[0].isRuledOut || ways[1].isRuledOut)) {
    guard(ways[1].isRuledOut ? isTaken : emit_.negate(isTaken), DeoptReason::ContextGuess);
    return goTo(ways[1].isRuledOut ? instruction_.target : instruction_.nextBci());
  }
  Emitter::Path notTaken = emit_.fork(isTaken, share(ways[0].weight, ways[0].weight + ways[1].weight, 2));
  counting().countInCell(cell::kTaken);
  if (isOpen) counting().survey(Surveyed::Ways, 0, 2);
  goTo(instruction_.target);
  emit_.resume(std::move(notTaken));
  counting().countInCell(cell::kNotTaken);
  if (isOpen) counting().survey(Surveyed::Ways, 1, 2);
  goTo(instruction_.nextBci());
}

void Parser::parseSwitch() {
  const classfile::SwitchTable table(about_.code->bytes, instruction_.bci);
  Node* key = pop(Type::Int);
  if (key->is(Op::Constant)) {
    for (uint32_t row = 0; row < table.size(); ++row) {
      if (table.key(row) == key->asInt()) return goTo(table.target(row));
    }
    return goTo(table.defaultTarget());
  }

  const std::vector<uint32_t> counts = plan_.hasProfile()
                                           ? facts_.switchCounts(method_, instruction_.bci, table.size())
                                           : std::vector<uint32_t>(table.size() + 1);
  const std::vector<Odds::Way> ways = odds().ways(counts);
  std::map<uint32_t, double> countOfTarget;
  double total = 0;
  for (uint32_t row = 0; row <= table.size(); ++row) {
    countOfTarget[row < table.size() ? table.target(row) : table.defaultTarget()] += ways[row].weight;
    total += ways[row].weight;
  }

  // All the targets that were never taken share one successor, which deoptimizes.
  constexpr uint32_t kPruned = UINT32_MAX;
  const bool prunes = total > 0 && mayGuess(DeoptReason::Unreached);
  std::vector<uint32_t> targets;
  const auto successorFor = [&](uint32_t bci) {
    const uint32_t target = prunes && countOfTarget[bci] == 0 ? kPruned : bci;
    const auto successor = static_cast<uint32_t>(std::ranges::find(targets, target) - targets.begin());
    if (successor == targets.size()) targets.push_back(target);
    return successor;
  };
  successorFor(table.defaultTarget());
  const std::span<SwitchCase> cases = graph_.newArray<SwitchCase>(table.size());
  size_t caseCount = 0;
  for (uint32_t row = 0; row < table.size(); ++row) {
    if (const uint32_t successor = successorFor(table.target(row)))
      cases[caseCount++] = {table.key(row), successor};
  }
  if (caseCount == 0) return goTo(table.defaultTarget());

  std::vector<double> probabilities(targets.size());
  std::ranges::transform(targets, probabilities.begin(), [&](uint32_t target) {
    return share(countOfTarget[target], total, targets.size());
  });
  Node* node = graph_.newNode(Op::Switch, Type::Void, {key});
  node->cases = cases.first(caseCount);
  std::vector<Emitter::Path> paths = emit_.terminate(node, probabilities);
  for (size_t successor = 0; successor < paths.size(); ++successor) {
    emit_.resume(std::move(paths[successor]));
    if (targets[successor] == kPruned) {
      deoptimize(DeoptReason::Unreached, stateBefore());
    } else {
      counting().countCase(table, targets[successor]);
      goTo(targets[successor]);
    }
  }
}

void Parser::parseReturn() {
  if (frame_.locks.size() != (about_.isSynchronized() ? 1 : 0))
    return deoptimize(DeoptReason::Locking, stateBefore());
  const JavaType type = classfile::returnType(about_.descriptor);
  std::vector<Node*> result;
  if (type != JavaType::Void) result.push_back(emit_.narrow(pop(typeOf(type)), type));
  if (about_.name == "<init>") finishConstructor();
  exitOwnMonitor();
  if (caller_ != nullptr) return emit_.leaveTo(returns_, std::move(result));
  emit_.terminate(graph_.newNode(Op::Return, Type::Void, result));
}

void Parser::finishConstructor() {
  if (wroteFinal_ && receiver_ != nullptr) emit_.add(Op::Publish, Type::Void, {receiver_});
  if (wroteFinal_ && receiver_ == nullptr) emit_.add(Op::Fence, Type::Void)->access.order = Order::Release;
  if (about_.holderName != "java/lang/Object") return;

  const RefType type = emit_.known(receiver_)->refType;
  if (type.isExact && !facts_.about(type.klass).hasFinalizer) return;
  Node* flag = emit_.loadMetadata(emit_.classOf(receiver_), graph_.target.layout.klass.hasFinalizer,
                                  JavaType::Boolean);
  Emitter::Join done;
  Emitter::Path plain = emit_.fork(emit_.compare(Condition::NotEqual, flag, graph_.intConstant(0)), kRare);
  // The receiver is dead in the state, so the interpreter would not register it a second time.
  callRuntime(RuntimeCall::RegisterFinalizer, Type::Void, {&receiver_, 1});
  emit_.leaveTo(done);
  emit_.resume(std::move(plain));
  emit_.leaveTo(done);
  emit_.enter(done);
}

void Parser::enterMonitor(Node* object, uint32_t nextBci) {
  frame_.locks.push_back(object);
  addSafepoint(Op::MonitorEnter, Type::Void, {object}, newState(nextBci, Resume::Reexecute, frame_.stack));
}

void Parser::enterOwnMonitor() {
  if (!about_.isSynchronized()) return;
  Node* object = about_.isStatic() ? emit_.mirrorOf(graph_.classConstant(about_.holder)) : receiver_;
  const auto isSame = [&](const Lock& held) { return held.object->unrefined() == object->unrefined(); };
  for (const FrameState* frame = callerState_; frame != nullptr; frame = frame->caller) {
    isOwnLockNested_ |= std::ranges::any_of(frame->locks, isSame);
  }
  if (!isOwnLockNested_) return enterMonitor(object, 0);
  frame_.locks.push_back(object);
}

void Parser::parseMonitorExit() {
  Node* object = pop(Type::Ref);
  if (frame_.locks.size() == (about_.isSynchronized() ? 1 : 0))
    return deoptimize(DeoptReason::Locking, stateBefore());
  guard(emit_.compare(Condition::Equal, object, frame_.locks.back()), DeoptReason::Locking);
  emit_.add(Op::MonitorExit, Type::Void, {frame_.locks.back()});
  frame_.locks.pop_back();
}

// On the way out, so the frame is left as it is for other paths.
void Parser::exitOwnMonitor() {
  if (about_.isSynchronized() && !isOwnLockNested_) emit_.add(Op::MonitorExit, Type::Void, {frame_.locks[0]});
}

void Parser::parseThrow() {
  Node* exception = nullChecked(pop(Type::Ref));
  if (graph_.target.options.reportsThrows) return throwFrom({RuntimeCall::ThrowAnew, {exception}});
  dispatch(exception, stateBefore());
}

bool Parser::hasWorkOnThrow() const {
  const classfile::ControlFlow& flow = plan_.flow();
  return !frame_.locks.empty() || !flow.block(flow.blockAt(instruction_.bci)).handlers.empty() ||
         (caller_ != nullptr && caller_->hasWorkOnThrow());
}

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
