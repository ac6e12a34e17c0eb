#pragma once

#include <vector>

#include "classfile/instruction.h"
#include "jit/builder/build.h"
#include "jit/builder/emitter.h"
#include "jit/builder/odds.h"

namespace jkiln::jit {

using Bytecode = classfile::Op;

// An instruction for which IR is being written, in its chain of inlined frames: its guesses, its checks, and
// where its exceptions go. It is that of a Parser, or an Invoke that is being expanded.
class Site {
 public:
  // The arguments of a RuntimeCall that throws.
  struct Failure {
    RuntimeCall call;
    std::vector<Node*> arguments;
  };

  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  Build& build() const { return build_; }
  Emitter& emit() const { return emit_; }
  Graph& graph() const { return graph_; }
  Facts& facts() const { return facts_; }
  MethodId method() const { return method_; }
  const MethodFacts& about() const { return about_; }
  const MethodPlan& plan() const { return plan_; }
  const classfile::Instruction& instruction() const { return instruction_; }
  // Null in the root.
  FrameState* callerState() const { return callerState_; }
  Context context() const { return {method_, instruction_.bci, callerState_}; }
  // The decision that inlined the method: see Build::record.
  uint32_t record() const { return record_; }
  // The code adds to the method's profile, and so guesses only that code stays unreached.
  bool counts() const { return counts_; }

  virtual FrameState* stateBefore() = 0;
  // The arguments have been popped.
  virtual FrameState* stateAfterCall() = 0;
  // Whether any frame has a handler here, or a monitor to leave.
  virtual bool hasWorkOnThrow() const = 0;
  // JVMS 2.10, for an exception at this instruction, whose state is given. It ends the path.
  virtual void dispatch(Node* exception, FrameState* state) = 0;

  // Guesses and checks.
  SeenTypes seenTypes() const;
  Odds odds() const { return {build_, context()}; }
  bool hasFailed(DeoptReason reason) const { return facts_.hasFailedIn(context(), reason); }
  bool mayGuess(DeoptReason reason) const { return guesses_ && !hasFailed(reason); }
  void deoptimize(DeoptReason reason, FrameState* state);
  bool leaveUnresolved();
  // Deoptimizes unless the condition holds. Returns the Guard that vouches for it, if there is one.
  Node* guard(Node* condition, DeoptReason reason);
  // A guard, until the check has failed here.
  Node* check(Node* condition, DeoptReason reason, Failure failure);
  Node* nullChecked(Node* object);
  // Ends the path, with an exception of that class from CatchThrow or CatchCall, which gets these arguments
  // after the class. It is made only if the code goes on to use it. False, and nothing is written, if no
  // frame here could catch it.
  bool tryThrowLazily(std::string_view className, RuntimeCall call, Arguments arguments);

  // What may throw.
  Node* addSafepoint(Op op, Type type, std::initializer_list<Node*> inputs, FrameState* state);
  Node* addCall(Node* call, FrameState* state, bool expectsThrow);
  Node* callRuntime(RuntimeCall call, Type type, Arguments arguments);
  Node* classArgument(Node* klass) const { return emit_.add(Op::ZeroExtend, Type::Long, {klass}); }

 protected:
  Site(Build& build, Emitter& emit, MethodId method, FrameState* callerState, uint32_t record);
  ~Site() = default;

  void throwFrom(const Failure& failure);
  void throwUncaught(Node* exception, FrameState* state, OnThrow onThrow);

  Build& build_;
  Facts& facts_;
  Graph& graph_;
  Emitter& emit_;
  const MethodId method_;
  const MethodFacts& about_;
  const MethodPlan& plan_;
  FrameState* const callerState_;
  const uint32_t record_;
  const bool guesses_;
  const bool counts_;
  classfile::Instruction instruction_;
};

// The base of those that write one kind of operation at a site.
class SiteWriter {
 public:
  explicit SiteWriter(Site& site) : site_(site) {}

 protected:
  Site& site_;
  Facts& facts_ = site_.facts();
  Graph& graph_ = site_.graph();
  Emitter& emit_ = site_.emit();
  const Layout& layout_ = graph_.target.layout;
};

}  // namespace jkiln::jit
