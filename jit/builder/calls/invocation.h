#pragma once

#include <optional>
#include <vector>

#include "jit/builder/sites/site.h"

namespace jkiln::jit {

// Among many receivers, one is tested for only if it has this share of the calls.
inline constexpr double kDominantShare = 0.3;

// What may be left to the Inliner.
enum class Timing : uint8_t {
  Later,    // Finding the target, and inlining it.
  BindNow,  // Only the inlining.
  Now,
};

// Writes the call that one instruction makes: its linking, its dispatch, and then an intrinsic, the callee's
// own code, an Invoke or a Call. A result is null if the call has none.
class Invocation : SiteWriter {
 public:
  Invocation(Site& site, Timing timing);

  // invocation.cpp
  Node* link(std::vector<Node*> operands);
  Node* callOutOfLine(MethodId target, Arguments arguments);
  // For a method that only boxes its argument, into that field of its result.
  Node* box(MethodId target, Arguments arguments, FieldId field);

  // dispatch.cpp
  Node* callLinked(const CallFacts& link, Arguments arguments, bool hasTypeProfile);

 private:
  // invocation.cpp
  Node* callUnresolved(std::vector<Node*> arguments);
  Node* newCall(Op op, Arguments inputs);
  Node* call(Node* target, Arguments arguments);
  Node* callDirect(MethodId target, Arguments arguments);
  Node* inlineOrCall(MethodId target, Arguments arguments);
  InlineSite siteOf(MethodId target, Arguments arguments, double share);
  Node* newInvoke(const CallFacts& link, Arguments arguments, bool hasTypeProfile);
  Node* postpone(const CallFacts& link, Arguments arguments, bool hasTypeProfile = false);

  // handles.cpp
  Node* callHandlePrimitive(MethodId primitive, Arguments arguments);
  Node* callConstantMember(MethodKind kind, MethodId member, Arguments arguments);

  // dispatch.cpp
  void checkReceiver(const CallFacts& link, Node* receiver);
  MethodId findOnlyTarget(const CallFacts& link, Node* receiver);
  SeenTypes keepPossible(SeenTypes seen, const CallFacts& link, Node* receiver);
  Node* callByProfile(const CallFacts& link, Arguments arguments, const SeenTypes& seen);
  Node* loadTarget(const CallFacts& link, Node* receiver);
  MethodId findCommonTarget(const CallFacts& link, const SeenTypes& seen);
  bool isWorthTesting(MethodId target, Arguments arguments, double share);

  const Timing timing_;
  const std::string_view resultDescriptor_;
};

// What an invoke pops.
size_t operandSlotsOf(const classfile::Instruction& invoke, const classfile::ConstantPool& pool);

constexpr bool isHandlePrimitive(MethodKind kind) { return kind >= MethodKind::InvokeBasic; }
// Which argument decides the target of a call of such a method: the receiver, or the name that a LinkTo
// takes.
constexpr size_t selectorIndexOf(MethodKind kind, size_t argumentCount) {
  return kind > MethodKind::InvokeBasic ? argumentCount - 1 : 0;
}

}  // namespace jkiln::jit
