#include <algorithm>

#include "jit/builder/intrinsics/intrinsics.h"
#include "jit/builder/parser/parser.h"
#include "jit/ir/folding.h"

// Invokes: their linking, calls of a known method, inlining and method handles.
namespace jkiln::jit {
namespace {

using classfile::VmAnnotation;

// Larger methods are not even analyzed for inlining, however little of them has run.
constexpr uint32_t kLargestCandidateBytes = 2000;

bool isHandlePrimitive(MethodKind kind) { return kind >= MethodKind::InvokeBasic; }

bool isHandlePlumbing(const MethodFacts& method) {
  return method.annotations.has(VmAnnotation::LambdaFormCompiled) ||
         method.annotations.has(VmAnnotation::Hidden);
}

bool changesCurrentThread(const MethodFacts& method) {
  return method.annotations.has(VmAnnotation::ChangesCurrentThread);
}

// JVMS 2.9.3. Only these, and invokedynamic, can have an appendix.
bool mayBeSignaturePolymorphic(std::string_view className) {
  return className == "java/lang/invoke/MethodHandle" || className == "java/lang/invoke/VarHandle";
}

}  // namespace

void Parser::parseInvoke() {
  const std::string_view descriptor = about_.pool->descriptorOf(instruction_.index);
  const bool hasReceiver =
      instruction_.op != Bytecode::InvokeStatic && instruction_.op != Bytecode::InvokeDynamic;
  resultDescriptor_ = classfile::returnDescriptor(descriptor);
  const size_t base = frame_.stack.size() - classfile::argumentSlots(descriptor) - (hasReceiver ? 1 : 0);
  std::vector<Node*> arguments;
  for (Node* value : std::span(frame_.stack).subspan(base)) {
    if (value != nullptr) arguments.push_back(emit_.known(value));
  }
  frame_.stack.resize(base);

  Node* result = nullptr;
  if (const std::optional<CallFacts> link = facts_.callAt(method_, instruction_.bci)) {
    if (hasReceiver) arguments[0] = nullChecked(arguments[0]);
    if (link->hasAppendix) {
      arguments.push_back(
          nodeOf(graph_, facts_, {JavaType::Reference, static_cast<int64_t>(link->appendix)}));
    }
    const MethodFacts& target = facts_.about(link->method);
    if (target.isStatic() && !isHandlePrimitive(target.kind)) ensureInitialized(target.holder);
    const bool hasTypes = plan_.hasProfile() && hasReceiver && instruction_.op != Bytecode::InvokeSpecial &&
                          link->dispatch != Dispatch::Direct;
    result =
        callVirtual(*link, arguments, hasTypes ? facts_.seenTypes(method_, instruction_.bci) : SeenTypes());
  } else if (!leaveUnresolved()) {
    result = callUnresolved(std::move(arguments), hasReceiver);
  }
  if (!emit_.isDead() && resultDescriptor_ != "V") push(result);
}

Node* Parser::callUnresolved(std::vector<Node*> arguments, bool hasReceiver) {
  if (instruction_.op == Bytecode::InvokeDynamic ||
      mayBeSignaturePolymorphic(about_.pool->memberRef(instruction_.index).className)) {
    arguments.push_back(callRuntime(RuntimeCall::ResolveAppendix, Type::Ref, {}));
  }
  Node* target = callRuntime(RuntimeCall::ResolveCall, Type::Long,
                             std::array{hasReceiver ? arguments[0] : graph_.null()});
  return call(emit_.add(Op::Convert, Type::Int, {target}), arguments);
}

Node* Parser::call(Node* target, Arguments arguments) {
  std::vector<Node*> inputs = {target};
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  Node* node = graph_.newNode(Op::Call, typeOf(classfile::typeOf(resultDescriptor_)), inputs);
  node->refType = declaredType(facts_, about_.holder, resultDescriptor_);
  addCall(node, stateAfterCall(), false);
  return node->type != Type::Void ? node : nullptr;
}

Node* Parser::callOutOfLine(MethodId target, Arguments arguments) {
  return call(graph_.methodConstant(target), arguments);
}

Node* Parser::callDirect(MethodId target, Arguments arguments) {
  if (emit_.isDead()) return nullptr;
  if (isHandlePrimitive(facts_.about(target).kind)) return callHandlePrimitive(target, arguments);
  if (const std::optional<Node*> result = expandIntrinsic(*this, target, arguments)) return *result;
  if (const std::optional<Node*> result = tryInline(target, arguments)) return *result;
  return callOutOfLine(target, arguments);
}

// `share` is the part of the calls here that reach the target.
InlineSite Parser::siteOf(MethodId target, Arguments arguments, double share) {
  const MethodFacts& callee = facts_.about(target);
  const auto isNew = [](Node* value) { return value->unrefined()->is(Op::NewInstance); };
  InlineSite site{
      .hasCode = callee.code != nullptr,
      .isForced = callee.annotations.has(VmAnnotation::ForceInline),
      .isForbidden = callee.annotations.has(VmAnnotation::DontInline) ||
                     (changesCurrentThread(callee) && !changesCurrentThread(facts_.about(graph_.method))),
      .isHandlePlumbing = isHandlePlumbing(callee),
      .level = build_.level,
      .hasProfile = build_.usesProfile,
      .passesNewObject = std::ranges::any_of(arguments, isNew),
      .frequency = emit_.frequency() * share,
      .graphSize = emit_.size() - build_.exemptSize};
  if (site.hasCode) {
    const uint32_t bytes = callee.code->size();
    site.warmBytes =
        site.hasProfile && bytes <= kLargestCandidateBytes ? build_.planOf(target).warmBytes() : bytes;
    site.compiledBytes = site.hasProfile ? facts_.historyOf(target).compiledBytes : 0;
  }
  for (const Parser* frame = this; frame != nullptr; frame = frame->caller_) {
    const bool isFree =
        isHandlePlumbing(frame->about_) || frame->about_.annotations.has(VmAnnotation::ForceInline);
    if (frame->caller_ != nullptr && !isFree) ++site.depth;
    if (frame->method_ == target) ++site.recursion;
  }
  return site;
}

std::optional<Node*> Parser::tryInline(MethodId target, Arguments arguments) {
  if (emit_.isDead()) return std::nullopt;
  const InlineSite site = siteOf(target, arguments, 1);
  InlineVerdict verdict = judgeInline(site);
  if (inlines(verdict) && !facts_.assumeUnchanged(target)) verdict = InlineVerdict::Forbidden;
  uint32_t depth = 0;
  for (const Parser* frame = caller_; frame != nullptr; frame = frame->caller_) {
    ++depth;
  }
  graph_.inlining.push_back({depth, instruction_.bci, target, verdict, static_cast<float>(site.frequency),
                             site.warmBytes, site.graphSize});
  if (!inlines(verdict)) return std::nullopt;
  return Parser(build_, target, this).parseInlined(arguments);
}

// The target takes the same arguments, but for a LinkTo's last.
Node* Parser::callHandlePrimitive(MethodId primitive, Arguments arguments) {
  const MethodKind kind = facts_.about(primitive).kind;
  const MethodHandleOffsets offsets = facts_.handleOffsets();
  const auto load = [&](Node* object, uint32_t offset, JavaType type) {
    const Access access{.storage = type,
                        .order = Order::Opaque,
                        .alias = Alias::Runtime,
                        .offset = static_cast<int32_t>(offset)};
    return emit_.load(access, object, nullptr, {.isNonNull = type == JavaType::Reference});
  };

  if (kind == MethodKind::InvokeBasic) {
    Node* handle = arguments[0];
    const MethodId target =
        handle->is(Op::ObjectConstant) ? facts_.methodOfHandle(handle->objectId()) : MethodId::None;
    if (target != MethodId::None) return callDirect(target, arguments);
    Node* entry = load(load(handle, offsets.form, JavaType::Reference), offsets.vmentry, JavaType::Reference);
    return call(load(entry, offsets.vmtarget, JavaType::Int), arguments);
  }

  Node* name = arguments.back();
  arguments = arguments.first(arguments.size() - 1);
  if (kind != MethodKind::LinkToStatic) nullChecked(arguments[0]);
  const MethodId member =
      name->is(Op::ObjectConstant) ? facts_.methodOfMemberName(name->objectId()) : MethodId::None;
  if (member != MethodId::None) return callConstantMember(kind, member, arguments);
  Node* target = load(name, offsets.vmtarget, JavaType::Int);
  if (kind == MethodKind::LinkToVirtual || kind == MethodKind::LinkToInterface) {
    target = emit_.callLeaf(Leaf::SelectMethod, {emit_.classOf(arguments[0]), target});
  }
  return call(target, arguments);
}

Node* Parser::callConstantMember(MethodKind kind, MethodId member, Arguments arguments) {
  // The handle's own casts have made sure of the types that its erased signature leaves out.
  const MethodFacts& target = facts_.about(member);
  const bool isOfInterface = facts_.about(target.holder).isInterface();
  std::vector<Node*> typed(arguments.begin(), arguments.end());
  size_t position = target.isStatic() ? 0 : 1;
  if (position == 1 && !isOfInterface) typed[0] = emit_.refine(typed[0], {.klass = target.holder});
  for (const std::string_view parameter : classfile::Parameters(target.descriptor)) {
    const RefType type = declaredType(facts_, target.holder, parameter);
    if (type.klass != ClassId::None) typed[position] = emit_.refine(typed[position], type);
    ++position;
  }

  CallFacts link{.method = member, .index = target.dispatchIndex};
  const bool selects = kind == MethodKind::LinkToVirtual || kind == MethodKind::LinkToInterface;
  if (selects && target.dispatchIndex != kNoDispatchIndex) {
    link.dispatch = isOfInterface ? Dispatch::Interface : Dispatch::Virtual;
  }
  return callVirtual(link, typed, {});
}

}  // namespace jkiln::jit
