#include "jit/builder/calls/invocation.h"

#include <array>

#include "jit/builder/calls/inline_sites.h"
#include "jit/builder/intrinsics/intrinsics.h"
#include "jit/builder/parser/parser.h"
#include "jit/builder/sites/objects.h"
#include "jit/ir/folding.h"

namespace jkiln::jit {

namespace {

// JVMS 2.9.3. Only these, and invokedynamic, can have an appendix.
bool mayBeSignaturePolymorphic(std::string_view className) {
  return className == "java/lang/invoke/MethodHandle" || className == "java/lang/invoke/VarHandle";
}

bool hasReceiver(Bytecode op) { return op != Bytecode::InvokeStatic && op != Bytecode::InvokeDynamic; }

bool isBlackhole(const MethodFacts& method, const CodeOptions& options) {
  return method.isStatic() && method.code != nullptr && method.code->size() == 1 &&
         options.blackholes.matches(method.holderName, method.name);
}

// Else the order of the calls, or what the passes find, may change the verdict.
bool isFinal(InlineVerdict verdict, const InlineSite& site) {
  constexpr double kFrequentCall = 0.25;
  switch (verdict) {
    case InlineVerdict::Small: return site.frequency >= kFrequentCall;
    case InlineVerdict::Hot:
    case InlineVerdict::TooCold:
    case InlineVerdict::TooLarge:
    case InlineVerdict::NoProfile:
    case InlineVerdict::LeftToLaterTier:
    case InlineVerdict::CompiledLarge:
    case InlineVerdict::OverBudget: return false;
    default: return true;
  }
}

}  // namespace

size_t operandSlotsOf(const classfile::Instruction& invoke, const classfile::ConstantPool& pool) {
  return classfile::argumentSlots(pool.descriptorOf(invoke.index)) + (hasReceiver(invoke.op) ? 1 : 0);
}

Invocation::Invocation(Site& site, Timing timing)
    : SiteWriter(site),
      timing_(timing),
      resultDescriptor_(
          classfile::returnDescriptor(site.about().pool->descriptorOf(site.instruction().index))) {}

Node* Invocation::link(std::vector<Node*> operands) {
  const Bytecode op = site_.instruction().op;
  const std::optional<CallFacts> link = facts_.callAt(site_.method(), site_.instruction().bci);
  if (!link) return site_.leaveUnresolved() ? nullptr : callUnresolved(std::move(operands));
  if (hasReceiver(op)) operands[0] = site_.nullChecked(operands[0]);
  if (link->hasAppendix)
    operands.push_back(nodeOf(graph_, facts_, {JavaType::Reference, static_cast<int64_t>(link->appendix)}));
  const MethodFacts& target = facts_.about(link->method);
  if (target.isStatic() && !isHandlePrimitive(target.kind)) Objects(site_).ensureInitialized(target.holder);
  const bool hasTypeProfile = hasReceiver(op) && op != Bytecode::InvokeSpecial;
  Node* result = callLinked(*link, operands, hasTypeProfile);
  return resultDescriptor_ != "V" ? result : nullptr;
}

Node* Invocation::callUnresolved(std::vector<Node*> arguments) {
  const classfile::Instruction& instruction = site_.instruction();
  if (instruction.op == Bytecode::InvokeDynamic ||
      mayBeSignaturePolymorphic(site_.about().pool->memberRef(instruction.index).className)) {
    arguments.push_back(site_.callRuntime(RuntimeCall::ResolveAppendix, Type::Ref, {}));
  }
  Node* target = site_.callRuntime(RuntimeCall::ResolveCall, Type::Long,
                                   std::array{hasReceiver(instruction.op) ? arguments[0] : graph_.null()});
  return call(emit_.add(Op::Convert, Type::Int, {target}), arguments);
}

Node* Invocation::newCall(Op op, Arguments inputs) {
  Node* node = graph_.newNode(op, typeOf(classfile::typeOf(resultDescriptor_)), inputs);
  node->refType = declaredType(facts_, site_.about().holder, resultDescriptor_);
  return node;
}

Node* Invocation::call(Node* target, Arguments arguments) {
  std::vector<Node*> inputs = {target};
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  Node* node = site_.addCall(newCall(Op::Call, inputs), site_.stateAfterCall(), false);
  return node->type != Type::Void ? node : nullptr;
}

Node* Invocation::callOutOfLine(MethodId target, Arguments arguments) {
  return call(graph_.methodConstant(target), arguments);
}

Node* Invocation::callDirect(MethodId target, Arguments arguments) {
  if (emit_.isDead()) return nullptr;
  if (isHandlePrimitive(facts_.about(target).kind)) return callHandlePrimitive(target, arguments);
  if (isBlackhole(facts_.about(target), graph_.target.options) && facts_.assumeUnchanged(target)) {
    for (Node* argument : arguments) {
      emit_.add(Op::Consume, Type::Void, {argument});
    }
    return nullptr;
  }
  if (const std::optional<Node*> result = expandIntrinsic(site_, *this, target, arguments)) return *result;
  return inlineOrCall(target, arguments);
}

// `share` is the part of the calls here that reach the target.
InlineSite Invocation::siteOf(MethodId target, Arguments arguments, double share) {
  return describe(site_.build(),
                  {target, arguments, site_.method(), site_.callerState(), emit_.frequency() * share},
                  emit_.size());
}

Node* Invocation::inlineOrCall(MethodId target, Arguments arguments) {
  if (emit_.isDead()) return nullptr;
  const InlineSite site = siteOf(target, arguments, 1);
  InlineVerdict verdict = judgeInline(site);
  if (timing_ != Timing::Now && !isFinal(verdict, site)) return postpone({.method = target}, arguments);
  if (inlines(verdict) && !facts_.assumeUnchanged(target)) verdict = InlineVerdict::Forbidden;
  const uint32_t record =
      site_.build().record(site_.record(), {.bci = site_.instruction().bci,
                                            .callee = target,
                                            .verdict = verdict,
                                            .frequency = static_cast<float>(site.frequency),
                                            .warmBytes = site.warmBytes,
                                            .graphSize = site.graphSize});
  if (!inlines(verdict)) return callOutOfLine(target, arguments);
  return Parser(site_, target, record).parseInlined(arguments);
}

Node* Invocation::newInvoke(const CallFacts& link, Arguments arguments, bool hasTypeProfile) {
  std::vector<PostponedCall>& postponed = site_.build().postponed;
  Node* invoke = newCall(Op::Invoke, arguments);
  invoke->immediate = static_cast<int64_t>(postponed.size());
  if (link.dispatch != Dispatch::Direct) ++site_.build().unboundCallCount;
  postponed.push_back({link, hasTypeProfile, site_.record()});
  return invoke;
}

Node* Invocation::postpone(const CallFacts& link, Arguments arguments, bool hasTypeProfile) {
  Node* invoke = site_.addCall(newInvoke(link, arguments, hasTypeProfile), site_.stateBefore(), false);
  return invoke->type != Type::Void ? invoke : nullptr;
}

// While it is an Invoke, unboxing folds wherever the box goes, and a box that nothing uses is dropped.
Node* Invocation::box(MethodId target, Arguments arguments, FieldId field) {
  const RefType type{.klass = facts_.about(target).holder, .isExact = true, .isNonNull = true};
  if (timing_ == Timing::Now) {
    Node* result = inlineOrCall(target, arguments);
    if (emit_.isDead()) return result;
    result = emit_.refine(result, type);
    emit_.rememberFinal(result, aliasOfField(field), arguments[0]);
    return result;
  }
  Node* invoke = newInvoke({.method = target}, arguments, /*hasTypeProfile=*/false);
  invoke->refType = type;
  invoke->access.alias = aliasOfField(field);
  invoke->state = site_.stateBefore();
  invoke->onThrow = site_.hasWorkOnThrow() ? OnThrow::Deoptimize : OnThrow::Unwind;
  return emit_.add(invoke);
}

}  // namespace jkiln::jit
