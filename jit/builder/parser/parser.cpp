#include "jit/builder/parser/parser.h"

#include <algorithm>

#include "classfile/reference_map.h"
#include "classfile/scratch_arena.h"
#include "jit/ir/folding.h"

// Activations, the order in which blocks are parsed, and frames.
namespace jkiln::jit {
namespace {

// Nodes. LLVM takes seconds for so many, and its time grows faster than they do.
constexpr uint32_t kLargestGraphForLlvm = 30'000;
// Locals that hold references, summed over all states. Each is relocated at its call, and LLVM's time for
// that grows faster than linearly too.
constexpr size_t kMostLiveReferencesForLlvm = 150'000;
// Far more than 64 KiB of bytecode makes, unless loops with many entries multiply it.
constexpr uint32_t kLargestGraph = 1'000'000;

bool takesTwoSlots(Type type) { return type == Type::Long || type == Type::Double; }

JavaType javaTypeOf(classfile::SlotKind kind) {
  switch (kind) {
    case classfile::SlotKind::Dead: return JavaType::Void;
    case classfile::SlotKind::Int: return JavaType::Int;
    case classfile::SlotKind::Float: return JavaType::Float;
    case classfile::SlotKind::Long: return JavaType::Long;
    case classfile::SlotKind::Double: return JavaType::Double;
    case classfile::SlotKind::Reference: return JavaType::Reference;
  }
  return JavaType::Void;
}

// The receiver of a default method has passed a test for the interface, so any holder can be trusted.
RefType receiverType(Facts& facts, ClassId holder) {
  return {.klass = holder, .isExact = facts.about(holder).isLeaf, .isNonNull = true};
}

// What the locals of a method's parameters hold throughout, because no instruction assigns them.
std::vector<RefType> typesOfConstantLocals(Facts& facts, const MethodFacts& method) {
  std::vector<RefType> types;
  if (!method.isStatic()) types.push_back(receiverType(facts, method.holder));
  for (const std::string_view parameter : classfile::Parameters(method.descriptor)) {
    types.insert(types.end(), classfile::slotCount(classfile::typeOf(parameter)),
                 declaredType(facts, method.holder, parameter));
  }
  types.resize(method.code->maxLocals);
  for (uint32_t bci = 0; bci < method.code->size();) {
    const classfile::Instruction instruction = classfile::decode(method.code->bytes, bci);
    if (instruction.op == Bytecode::AStore) types[instruction.index] = {};
    bci = instruction.nextBci();
  }
  return types;
}

}  // namespace

Parser::Parser(Build& build, Emitter& emit, MethodId method)
    : Site(build, emit, method, nullptr, InlineRecord::kRoot),
      caller_(nullptr),
      targets_(plan_.flow().blocks().size()) {}

Parser::Parser(Site& caller, MethodId method, uint32_t record)
    : Site(caller.build(), caller.emit(), method, caller.stateAfterCall(), record),
      caller_(&caller),
      targets_(plan_.flow().blocks().size()) {}

// The budget for inlining bounds all but the root.
bool Parser::isTooLarge() const {
  constexpr uint32_t kNodesOfDispatch = 12;
  if (caller_ != nullptr) return false;
  const size_t nodeCount = emit_.size() + build_.unboundCallCount * kNodesOfDispatch;
  if (build_.level < Level::Surveying) return nodeCount > kLargestGraph;
  return nodeCount > kLargestGraphForLlvm || liveReferenceCount_ > kMostLiveReferencesForLlvm;
}

void Parser::parseRoot() {
  std::vector<Node*> arguments;
  const auto addParameter = [&](Type type, RefType refType) {
    Node* parameter = emit_.add(Op::Parameter, type);
    parameter->immediate = static_cast<int64_t>(arguments.size());
    parameter->refType = refType;
    arguments.push_back(parameter);
    graph_.parameterTypes.push_back(type);
  };
  if (!about_.isStatic()) addParameter(Type::Ref, receiverType(facts_, about_.holder));
  for (const std::string_view parameter : classfile::Parameters(about_.descriptor)) {
    addParameter(typeOf(classfile::typeOf(parameter)), declaredType(facts_, about_.holder, parameter));
  }
  enter(arguments);
  parseRemainingBlocks();
}

void Parser::enter(Arguments arguments) {
  setOrigin(0);
  for (Node* argument : arguments) {
    push(argument);
  }
  frame_.locals = std::exchange(frame_.stack, {});
  const size_t argumentSlots = frame_.locals.size();
  frame_.locals.resize(about_.code->maxLocals);
  if (!about_.isStatic()) receiver_ = arguments[0];

  if (caller_ == nullptr) {
    Node* check = emit_.add(Op::CheckStack, Type::Void);
    check->state = newState(0, Resume::MethodEntry, {});
    check->state->locals = graph_.newArray<Use>(argumentSlots);
    std::copy_n(frame_.locals.begin(), argumentSlots, check->state->locals.begin());
    counting().countCall(check->state);
  } else {
    counting().countCall(nullptr);
  }
  enterOwnMonitor();
  firstBlock_ = emit_.block();
  goTo(0);
}

Node* Parser::parseInlined(Arguments arguments) {
  enter(arguments);
  parseRemainingBlocks();
  graph_.currentOrigin = callerOrigin_;
  Node* exception = emit_.enter(throws_, Type::Ref);
  caller_->dispatch(exception, callerState_);
  return emit_.enter(returns_, typeOf(classfile::returnType(about_.descriptor)));
}

bool Parser::parseOsr(uint32_t bci) {
  // The request may be for code that has since been redefined.
  if (bci >= about_.code->size() || !plan_.flow().startsBlock(bci)) return false;
  const BlockId start = plan_.flow().blockAt(bci);
  const std::optional<uint32_t> monitors = plan_.monitorsAt(start);
  const classfile::MethodInfo signature{
      .name = about_.name, .descriptor = about_.descriptor, .flags = about_.flags};
  osrKinds_ = classfile::ReferenceMap::build(signature, *about_.code, *about_.pool, plan_.flow(),
                                             osrArena_.allocator());
  if (!monitors || osrKinds_ == nullptr || !osrKinds_->isReachable(bci)) return false;

  setOrigin(bci);
  graph_.parameterTypes = {Type::Long};
  Node* slots = emit_.add(Op::Parameter, Type::Long);
  int32_t offset = 0;
  const auto loadNext = [&](JavaType type, RefType refType) {
    const Access access{.storage = type, .order = Order::Opaque, .alias = Alias::Runtime, .offset = offset};
    offset += kSlotBytes;
    return type == JavaType::Void ? nullptr : emit_.load(access, slots, nullptr, refType);
  };
  const classfile::FrameKinds kinds = osrKinds_->at(bci);
  const std::vector<RefType> types = typesOfConstantLocals(facts_, about_);
  for (uint32_t slot = 0; slot < about_.code->maxLocals; ++slot) {
    const JavaType type = needsLocal(slot, bci) ? javaTypeOf(kinds.local(slot)) : JavaType::Void;
    frame_.locals.push_back(loadNext(type, type == JavaType::Reference ? types[slot] : RefType()));
  }
  for (const classfile::SlotKind kind : kinds.stack) {
    frame_.stack.push_back(loadNext(javaTypeOf(kind), {}));
  }
  while (frame_.locks.size() < *monitors + (about_.isSynchronized() ? 1 : 0)) {
    frame_.locks.push_back(loadNext(JavaType::Reference, {.isNonNull = true}));
  }
  wroteFinal_ = about_.name == "<init>";
  firstBlock_ = emit_.block();
  goTo(bci);

  // The rest of the current turn of each loop around the entry is parsed apart, so that every loop is entered
  // through its header alone.
  for (size_t index = plan_.loops().size(); index-- > 0;) {
    const std::span<const BlockId> blocks = plan_.loops()[index].blocks;
    if (std::ranges::count(blocks, start) == 0) continue;
    sweep(blocks.subspan(1));
    build_.spentBudget = -int64_t{emit_.size()};
    sweep(blocks);
  }
  parseRemainingBlocks();
  return true;
}

void Parser::sweep(std::span<const BlockId> blocks) {
  for (const BlockId id : blocks) {
    if (!targets_[id].join.arrivals.empty() && !isTooLarge()) parseBlock(id);
  }
  if (!plan_.isReducible()) return;
  for (const BlockId id : blocks) {
    targets_[id].header = nullptr;
  }
}

// One sweep is enough, unless a loop is entered past its header. What that reaches again is parsed again.
void Parser::parseRemainingBlocks() {
  const auto isPending = [](const Target& target) { return !target.join.arrivals.empty(); };
  while (std::ranges::any_of(targets_, isPending) && !isTooLarge()) {
    sweep(plan_.flow().reversePostOrder());
  }
  if (caller_ != nullptr) return;

  // Whatever frame a deoptimization makes of this state, it has no handler and no monitor.
  Node* exception = emit_.enter(throws_, Type::Ref);
  auto* gone = graph_.create<FrameState>();
  *gone = {.method = method_, .resume = Resume::MethodEntry};
  throwUncaught(exception, gone, OnThrow::Unwind);
}

void Parser::parseBlock(BlockId id) {
  const classfile::BasicBlock& block = plan_.flow().block(id);
  Target& target = targets_[id];
  std::vector<Node*> values = emit_.enter(target.join);
  unflatten(values, *target.lockCount);
  begin(block.startBci);
  if (leaveIfNeverReached()) return;
  if (block.isLoopHeader) openLoop(id, values);

  while (true) {
    parseInstruction();
    if (emit_.isDead()) return;
    const uint32_t next = instruction_.nextBci();
    if (next == block.endBci) return goTo(next);
    const bool followsCall = classfile::isInvoke(instruction_.op);
    begin(next);
    if (followsCall && leaveIfNeverReached()) return;
  }
}

bool Parser::leaveIfNeverReached() {
  if (!guesses_ || facts_.wasReached(method_, instruction_.bci) || hasFailed(DeoptReason::Unreached))
    return false;
  deoptimize(DeoptReason::Unreached, stateBefore());
  return true;
}

void Parser::openLoop(BlockId id, std::vector<Node*>& values) {
  const MethodPlan::Loop& loop = plan_.loopAt(id);
  Target& target = targets_[id];
  counting().survey(Surveyed::Turns, 0, 2);
  target.header =
      emit_.openLoop(odds().tripCount(loop.tripCount), plan_.isReducible() ? nullptr : firstBlock_);
  for (size_t slot = 0; slot < values.size(); ++slot) {
    const bool isLock = slot >= values.size() - *target.lockCount;
    const bool mayChange = slot < loop.assigns.size() ? loop.assigns[slot] : !isLock || !plan_.isReducible();
    if (values[slot] == nullptr || !mayChange) continue;
    values[slot] = target.header->append(graph_.newNode(Op::Phi, values[slot]->type, {values[slot]}));
    values[slot]->refType.isNonNull = isLock;
  }
  target.values = values;
  unflatten(values, *target.lockCount);
  begin(instruction_.bci);
  target.header->loopState = stateBefore();
  addSafepoint(Op::Poll, Type::Void, {}, stateBefore());
  counting().countLoop();
  counting().survey(Surveyed::Turns, 1, 2);
}

void Parser::goTo(uint32_t bci) {
  if (emit_.isDead()) return;
  Target& target = targets_[plan_.flow().blockAt(bci)];
  if (!target.lockCount) target.lockCount = frame_.locks.size();
  const auto leaveUnstructured = [&] {
    deoptimize(DeoptReason::Locking, newState(bci, Resume::Reexecute, frame_.stack));
  };
  if (*target.lockCount != frame_.locks.size()) return leaveUnstructured();
  std::vector<Node*> values = flatten(bci);
  if (target.header == nullptr) return emit_.leaveTo(target.join, std::move(values));

  const auto isOwnPhi = [&](const Node* value) {
    return value != nullptr && value->is(Op::Phi) && value->block == target.header;
  };
  for (size_t slot = values.size() - frame_.locks.size(); slot < values.size(); ++slot) {
    Node* lock = target.values[slot];
    if (!isOwnPhi(lock) && lock->unrefined() != values[slot]->unrefined()) return leaveUnstructured();
  }
  for (size_t slot = 0; slot < values.size(); ++slot) {
    if (isOwnPhi(target.values[slot])) graph_.addInput(target.values[slot], emit_.known(values[slot]));
  }
  emit_.jumpTo(target.header);
}

// A method that enters compiled code at a loop may well run only once, as `main` does. So its locals keep
// their objects, as in the interpreter, but for those that a loop assigns anew in each turn.
bool Parser::needsLocal(uint32_t slot, uint32_t bci) const {
  if (plan_.liveness().isLive(slot, bci) || plan_.showsToDebugger(slot, bci)) return true;
  return osrKinds_ != nullptr && osrKinds_->at(bci).local(slot) == classfile::SlotKind::Reference &&
         !plan_.isAssignedInLoopAround(slot, bci);
}

// The locals that are needed at `bci`, the stack and the locks, in one row.
std::vector<Node*> Parser::flatten(uint32_t bci) const {
  std::vector<Node*> values = frame_.locals;
  for (uint32_t slot = 0; slot < values.size(); ++slot) {
    if (!needsLocal(slot, bci)) values[slot] = nullptr;
  }
  values.insert(values.end(), frame_.stack.begin(), frame_.stack.end());
  values.insert(values.end(), frame_.locks.begin(), frame_.locks.end());
  return values;
}

void Parser::unflatten(std::span<Node* const> values, size_t lockCount) {
  const auto stack = values.begin() + about_.code->maxLocals;
  const auto locks = values.end() - static_cast<ptrdiff_t>(lockCount);
  frame_.locals.assign(values.begin(), stack);
  frame_.stack.assign(stack, locks);
  frame_.locks.assign(locks, values.end());
}

void Parser::setOrigin(uint32_t bci) {
  graph_.currentOrigin = graph_.origins.size();
  graph_.origins.push_back({callerOrigin_, method_, bci});
}

void Parser::begin(uint32_t bci) {
  setOrigin(bci);
  instruction_ = classfile::decode(about_.code->bytes, bci);
  stackBefore_ = frame_.stack;
  stateBefore_ = stateAfterCall_ = nullptr;
}

void Parser::push(Node* value) {
  frame_.stack.push_back(value);
  if (takesTwoSlots(value->type)) frame_.stack.push_back(nullptr);
}

Node* Parser::pop(Type type) {
  if (takesTwoSlots(type)) frame_.stack.pop_back();
  Node* value = frame_.stack.back();
  frame_.stack.pop_back();
  return emit_.known(value);
}

FrameState* Parser::newState(uint32_t bci, Resume resume, std::span<Node* const> stack) {
  const auto plain = [](Node* value) { return value != nullptr ? value->unrefined() : nullptr; };
  auto localCount = static_cast<uint32_t>(frame_.locals.size());
  while (localCount > 0 && !needsLocal(localCount - 1, bci)) {
    --localCount;
  }

  auto* state = graph_.create<FrameState>();
  *state = {.caller = callerState_,
            .method = method_,
            .bci = bci,
            .resume = resume,
            .locals = graph_.newArray<Use>(localCount),
            .stack = graph_.newArray<Use>(stack.size()),
            .locks = graph_.newArray<Lock>(frame_.locks.size()),
            .objects = callerState_ != nullptr ? callerState_->objects : std::span<VirtualState>()};
  for (uint32_t slot = 0; slot < localCount; ++slot) {
    Node* value = needsLocal(slot, bci) ? plain(frame_.locals[slot]) : nullptr;
    if (value == nullptr) continue;
    state->locals[slot] = value;
    if (value->type == Type::Ref) ++liveReferenceCount_;
  }
  std::ranges::transform(stack, state->stack.begin(), plain);
  std::ranges::transform(frame_.locks, state->locks.begin(),
                         [&](Node* object) { return Lock{plain(object)}; });
  if (isOwnLockNested_) state->locks[0].isElided = true;
  return state;
}

FrameState* Parser::stateBefore() {
  if (stateBefore_ == nullptr) stateBefore_ = newState(instruction_.bci, Resume::Reexecute, stackBefore_);
  return stateBefore_;
}

FrameState* Parser::stateAfterCall() {
  if (stateAfterCall_ == nullptr)
    stateAfterCall_ = newState(instruction_.bci, Resume::AfterCall, frame_.stack);
  return stateAfterCall_;
}

}  // namespace jkiln::jit
