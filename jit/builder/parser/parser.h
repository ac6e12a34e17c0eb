#pragma once

#include <map>
#include <optional>
#include <vector>

#include "classfile/instruction.h"
#include "classfile/reference_map.h"
#include "classfile/scratch_arena.h"
#include "jit/builder/builder.h"
#include "jit/builder/parser/emitter.h"
#include "jit/builder/parser/method_plan.h"
#include "jit/ir/inlining.h"

namespace jkiln::jit {

using Bytecode = classfile::Op;
// One for each value, whatever its size. The receiver is the first.
using Arguments = std::span<Node* const>;

// The probability of a path that is compiled, but should not be taken.
inline constexpr double kRare = 1.0 / 4096;

// What the parsers of one graph share.
struct Build {
  Build(Facts& source, Graph& result, const BuildRequest& request);

  const MethodPlan& planOf(MethodId method);
  bool isTooLarge() const;

  Facts& facts;
  Graph& graph;
  Emitter emit;
  Level level;
  bool usesProfile;
  // Whether paths that the profile has not seen may be left out.
  bool mayGuess;
  // Nodes that do not count against the budget for inlining.
  uint32_t exemptSize = 0;
  std::map<MethodId, MethodPlan> plans;
};

// Turns one activation of a method into IR: the root's, or one that is inlined. Its members are in the files
// named below.
class Parser {
 public:
  Parser(Build& build, MethodId method, Parser* caller);

  // parser.cpp
  void parseRoot();
  // False if the state at `bci` cannot be told.
  bool parseOsr(uint32_t bci);

  // The rest of the public members serve intrinsics too. They act for the current instruction.
  Emitter& emit() { return emit_; }
  Graph& graph() { return graph_; }
  Facts& facts() { return facts_; }
  MethodId method() const { return method_; }
  const Parser* caller() const { return caller_; }

  // checks.cpp
  bool hasFailed(DeoptReason reason) { return facts_.hasFailed(method_, instruction_.bci, reason); }
  // Deoptimizes unless the condition holds. Returns the Guard that vouches for it, if there is one.
  Node* guard(Node* condition, DeoptReason reason);
  Node* nullChecked(Node* object);

  // objects.cpp
  Access accessOf(FieldId field);
  Node* loadField(FieldId field, Node* object, Access access);
  Node* newInstance(Node* klass);
  Node* newArray(Node* klass, Node* length);

  // calls.cpp. A call returns null if it has no result.
  Node* callOutOfLine(MethodId target, Arguments arguments);
  // Nothing if the target is not to be inlined.
  std::optional<Node*> tryInline(MethodId target, Arguments arguments);

 private:
  using BlockId = classfile::BlockId;

  // A long or double takes two slots, the second null.
  struct Frame {
    std::vector<Node*> locals;
    std::vector<Node*> stack;
    std::vector<Node*> locks;
  };

  // A block of the bytecode.
  struct Target {
    Emitter::Join join;
    std::optional<size_t> lockCount;
    // While it is the header of the loop being parsed: the values there, as in flatten.
    Block* header = nullptr;
    std::vector<Node*> values;
  };

  // The arguments of a RuntimeCall that throws.
  struct Failure {
    RuntimeCall call;
    std::vector<Node*> arguments;
  };

  // parser.cpp
  void enter(Arguments arguments);
  Node* parseInlined(Arguments arguments);
  void sweep(std::span<const BlockId> blocks);
  void parseRemainingBlocks();
  void parseBlock(BlockId id);
  void openLoop(BlockId id, std::vector<Node*>& values);
  void goTo(uint32_t bci);
  bool needsLocal(uint32_t slot, uint32_t bci) const;
  std::vector<Node*> flatten(uint32_t bci) const;
  void unflatten(std::span<Node* const> values, size_t lockCount);
  void begin(uint32_t bci);
  void push(Node* value);
  Node* pop(Type type);
  FrameState* newState(uint32_t bci, Resume resume, std::span<Node* const> stack);
  FrameState* stateBefore();
  FrameState* stateAfterCall();

  // instructions.cpp
  void parseInstruction();
  void parseConstant();
  void parseShuffle();
  void parseArithmetic();
  void parseDivision(Op op, Type type);
  void parseConversion();

  // control.cpp
  void parseIf();
  void branch(Node* isTaken);
  void parseSwitch();
  void parseReturn();
  void finishConstructor();
  void enterMonitor(Node* object, uint32_t nextBci);
  void enterOwnMonitor();
  void parseMonitorExit();
  void exitOwnMonitor();

  // checks.cpp
  bool mayGuess(DeoptReason reason) { return guesses_ && !hasFailed(reason); }
  bool leaveIfNeverReached();
  bool leaveUnresolved();
  void deoptimize(DeoptReason reason, FrameState* state);
  Node* check(Node* condition, DeoptReason reason, Failure failure);
  Node* classArgument(Node* klass) { return emit_.add(Op::ZeroExtend, Type::Long, {klass}); }
  Node* resolveClassOperand();
  void ensureInitialized(ClassId klass);
  void guessType(Node* object, const SeenTypes& seen, const Node* target);
  Emitter::Path forkOnNull(Node* object, const SeenTypes& seen);
  void parseCheckCast();
  void parseInstanceOf();
  void checkArrayStore(Node* array, Node* value);

  // exceptions.cpp
  bool hasWorkOnThrow() const;
  Node* addSafepoint(Op op, Type type, std::initializer_list<Node*> inputs, FrameState* state);
  Node* addCall(Node* call, FrameState* state, bool expectsThrow);
  Node* callRuntime(RuntimeCall call, Type type, Arguments arguments);
  void parseThrow();
  void throwFrom(const Failure& failure);
  void dispatch(Node* exception, FrameState* state);
  void throwUncaught(Node* exception, FrameState* state, OnThrow onThrow);

  // objects.cpp
  void parseField();
  void parseUnresolvedField(JavaType type, Node* object, Node* value);
  void storeField(FieldId field, Node* object, Node* value);
  Node* checkIndex(Node* array, Node* index);
  void parseArrayLoad();
  void parseArrayStore();
  void parseNew();
  void parseNewArray();
  bool tryNewMatrix(ClassId arrayClass);
  void parseMultiNewArray();

  // calls.cpp
  void parseInvoke();
  Node* callUnresolved(std::vector<Node*> arguments, bool hasReceiver);
  Node* call(Node* target, Arguments arguments);
  Node* callDirect(MethodId target, Arguments arguments);
  InlineSite siteOf(MethodId target, Arguments arguments, double share);
  Node* callHandlePrimitive(MethodId primitive, Arguments arguments);
  Node* callConstantMember(MethodKind kind, MethodId member, Arguments arguments);

  // dispatch.cpp
  Node* callVirtual(const CallFacts& link, Arguments arguments, const SeenTypes& profile);
  void checkReceiver(const CallFacts& link, Node* receiver);
  MethodId findOnlyTarget(const CallFacts& link, Node* receiver);
  Node* loadTarget(const CallFacts& link, Node* receiver);
  MethodId findCommonTarget(const CallFacts& link, const SeenTypes& seen);
  bool isWorthTesting(MethodId target, Arguments arguments, double share);

  // profiling.cpp. These emit nothing unless `counts_`.
  void countCall(FrameState* entryState);
  void countLoop();
  void countInCell(uint32_t cell);
  void countCase(const classfile::SwitchTable& table, uint32_t target);
  void countType(Node* object, const SeenTypes& seen);
  void countNull(const SeenTypes& seen);
  void countAndReport(size_t count, size_t limit, RuntimeCall report, FrameState* state);
  void increment(Node* base, size_t offset);
  Node* loadBody();
  Node* loadTypeProfile(const SeenTypes& seen);

  Build& build_;
  Facts& facts_;
  Graph& graph_;
  const Layout& layout_ = graph_.target.layout;
  Emitter& emit_;
  MethodId method_;
  const MethodFacts& about_;
  const MethodPlan& plan_;
  Parser* caller_;
  FrameState* callerState_;
  bool guesses_;
  bool counts_;  // The code adds to the method's profile, and so guesses only that code stays unreached.

  classfile::ScratchArena osrArena_;
  const classfile::ReferenceMap* osrKinds_ = nullptr;  // Null unless this is the root, entered at a loop.

  Node* receiver_ = nullptr;
  Block* firstBlock_ = nullptr;
  bool wroteFinal_ = false;
  bool isOwnLockNested_ = false;  // A caller holds the monitor of this synchronized method, so it is elided.
  std::vector<Target> targets_;
  Emitter::Join returns_;
  Emitter::Join throws_;
  Frame frame_;

  // Of the current instruction.
  classfile::Instruction instruction_;
  std::vector<Node*> stackBefore_;
  FrameState* stateBefore_ = nullptr;
  FrameState* stateAfterCall_ = nullptr;
  std::string_view resultDescriptor_;  // If it is an invoke.
};

}  // namespace jkiln::jit
