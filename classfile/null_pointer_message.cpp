#include "classfile/null_pointer_message.h"

#include <utility>
#include <vector>

#include <fmt/core.h>

#include "classfile/control_flow.h"
#include "classfile/instruction.h"

namespace jkiln::classfile {
namespace {

constexpr uint32_t kUnknownSource = UINT32_MAX;
// How many fields and array elements of an access path are spelled out.
constexpr int kMaxPathLength = 5;
// A local beyond these is never called a parameter.
constexpr uint32_t kTrackedLocals = 64;

// Finds which instruction pushed each operand. Programs compare these messages, so the analysis has HotSpot's
// limits: it goes through the code in order, and stops as soon as it meets the failed instruction.
class OperandSources {
 public:
  struct State {
    std::vector<uint32_t> stack;  // For each slot, the bci that pushed it.
    uint64_t storedLocals = 0;
  };

  OperandSources(const Code& code, const ConstantPool& pool, uint32_t failedBci)
      : code_(code), pool_(pool), states_(code.size()) {
    const ControlFlow flow(code);
    if (!flow.isValid()) return;
    states_[0] = State();
    for (const Handler& handler : code.handlers) {
      states_[handler.handlerBci] = State{.stack = {kUnknownSource}};
    }
    for (reachedMore_ = true; std::exchange(reachedMore_, false);) {
      for (uint32_t bci = 0; bci < code.size(); bci += checkedLength(code.bytes, bci)) {
        if (!states_[bci]) continue;
        if (bci == failedBci) return;
        execute(decode(code.bytes, bci));
      }
    }
  }

  // Of the operand `depth` slots below the top of the stack before `bci`.
  uint32_t sourceOf(uint32_t bci, uint32_t depth) const {
    if (!states_[bci] || depth >= states_[bci]->stack.size()) return kUnknownSource;
    return states_[bci]->stack.rbegin()[depth];
  }

  bool holdsArgument(uint32_t bci, uint32_t slot) const {
    return slot < kTrackedLocals && ((states_[bci]->storedLocals >> slot) & 1) == 0;
  }

 private:
  void execute(const Instruction& instruction) {
    State state = *states_[instruction.bci];
    if (!moveOperands(instruction, state.stack)) return;
    if (isLocalStore(instruction.op) && instruction.index < kTrackedLocals)
      state.storedLocals |= uint64_t{1} << instruction.index;
    forEachTarget(code_.bytes, instruction, [&](uint32_t target) { flowInto(target, state); });
    if (fallsThrough(instruction.flow()) && instruction.nextBci() < code_.size())
      flowInto(instruction.nextBci(), state);
  }

  // False if unverified code lacks the operands.
  bool moveOperands(const Instruction& instruction, std::vector<uint32_t>& stack) const {
    if (instruction.op == Op::CheckCast) return true;
    const bool shuffles = isStackShuffle(instruction.op);
    const StackEffect effect = stackEffect(instruction, pool_);
    const size_t popped = shuffles ? instruction.info().pops.size() : effect.poppedSlots;
    if (popped > stack.size()) return false;
    const std::vector<uint32_t> operands(stack.end() - popped, stack.end());
    stack.resize(stack.size() - popped);
    if (!shuffles) {
      stack.insert(stack.end(), slotCount(effect.pushed), instruction.bci);
      return true;
    }
    for (const char letter : instruction.info().pushes) {
      stack.push_back(operands[letter - 'a']);
    }
    return true;
  }

  void flowInto(uint32_t bci, const State& incoming) {
    std::optional<State>& state = states_[bci];
    if (!state) {
      state = incoming;
      reachedMore_ = true;
      return;
    }
    state->storedLocals |= incoming.storedLocals;
    for (size_t slot = 0; slot < state->stack.size() && slot < incoming.stack.size(); ++slot) {
      if (state->stack[slot] != incoming.stack[slot]) state->stack[slot] = kUnknownSource;
    }
  }

  const Code& code_;
  const ConstantPool& pool_;
  std::vector<std::optional<State>> states_;  // Before each instruction that has been reached.
  bool reachedMore_ = false;
};

std::string withoutJavaLang(std::string name) { return name.erase(0, std::string_view("java.lang.").size()); }

std::string holderName(std::string_view className) {
  const std::string name = dottedName(className);
  return name == "java.lang.Object" || name == "java.lang.String" ? withoutJavaLang(name) : name;
}

// Among parameters HotSpot goes by the prefix, so StringBuilder is shortened too.
std::string methodName(const MemberRef& method) {
  std::string parameters;
  for (const std::string_view parameter : Parameters(method.descriptor)) {
    const std::string type = readableType(parameter);
    if (!parameters.empty()) parameters += ", ";
    parameters += type.starts_with("java.lang.Object") || type.starts_with("java.lang.String")
                      ? withoutJavaLang(type)
                      : type;
  }
  return fmt::format("{}.{}({})", holderName(method.className), method.name, parameters);
}

std::string_view elementName(Op op) {
  const Type element = arrayElementType(op);
  if (element == Type::Byte) return "byte/boolean";
  return element == Type::Reference ? "object" : typeName(element);
}

std::optional<std::string> failedAction(const Instruction& instruction, const ConstantPool& pool) {
  const Op op = instruction.op;
  if (isArrayLoad(op)) return fmt::format("Cannot load from {} array", elementName(op));
  if (isArrayStore(op)) return fmt::format("Cannot store to {} array", elementName(op));
  const MemberRef member = pool.memberRef(instruction.index);
  switch (op) {
    case Op::ArrayLength: return "Cannot read the array length";
    case Op::AThrow: return "Cannot throw exception";
    case Op::MonitorEnter: return "Cannot enter synchronized block";
    case Op::MonitorExit: return "Cannot exit synchronized block";
    case Op::GetField: return fmt::format("Cannot read field \"{}\"", member.name);
    case Op::PutField: return fmt::format("Cannot assign field \"{}\"", member.name);
    case Op::InvokeVirtual:
    case Op::InvokeSpecial:
    case Op::InvokeInterface:
      // A constructor's receiver is never null: this is `new NullPointerException()`.
      if (member.name == "<init>") return std::nullopt;
      return fmt::format("Cannot invoke \"{}\"", methodName(member));
    default: return std::nullopt;
  }
}

// Rebuilds source text for the expression that produced an operand.
class ExpressionWriter {
 public:
  ExpressionWriter(const MethodInfo& method, const Code& code, const ConstantPool& pool,
                   const OperandSources& sources)
      : method_(method), code_(code), pool_(pool), sources_(sources) {}

  std::optional<std::string> operand(uint32_t bci, uint32_t depth, int pathLength) {
    const uint32_t sourceBci = sources_.sourceOf(bci, depth);
    if (pathLength == 0 || sourceBci == kUnknownSource || --remainingTerms_ < 0) return std::nullopt;
    const Instruction source = decode(code_.bytes, sourceBci);
    if ((source.op >= Op::IConstM1 && source.op <= Op::IConst5) || source.op == Op::BiPush ||
        source.op == Op::SiPush) {
      return std::to_string(source.value);
    }
    const MemberRef member = pool_.memberRef(source.index);
    switch (source.op) {
      case Op::AConstNull: return "null";
      case Op::ILoad:
      case Op::ALoad: return local(source, sources_.holdsArgument(bci, source.index));
      case Op::IALoad:
      case Op::AALoad: {
        const std::string array = operand(sourceBci, 1, pathLength - 1).value_or("<array>");
        return fmt::format("{}[{}]", array, operand(sourceBci, 0, pathLength).value_or("..."));
      }
      case Op::GetStatic: return fmt::format("{}.{}", holderName(member.className), member.name);
      case Op::GetField: {
        const std::optional<std::string> object = operand(sourceBci, 0, pathLength - 1);
        return object ? fmt::format("{}.{}", *object, member.name) : std::string(member.name);
      }
      case Op::InvokeVirtual:
      case Op::InvokeSpecial:
      case Op::InvokeStatic:
      case Op::InvokeInterface: return methodName(member);
      default: return std::nullopt;
    }
  }

 private:
  std::string local(const Instruction& load, bool holdsArgument) const {
    const std::string_view name = code_.localName(load.index, load.bci);
    if (!name.empty()) return std::string(name);
    if (holdsArgument) {
      uint32_t slot = method_.isStatic() ? 0 : 1;
      if (load.index < slot) return "this";
      int number = 0;
      for (const std::string_view parameter : Parameters(method_.descriptor)) {
        ++number;
        slot += slotCount(typeOf(parameter));
        if (load.index < slot) return fmt::format("<parameter{}>", number);
      }
    }
    return fmt::format("<local{}>", load.index);
  }

  const MethodInfo& method_;
  const Code& code_;
  const ConstantPool& pool_;
  const OperandSources& sources_;
  int remainingTerms_ = 256;  // Indices nest without limit, and this bounds the recursion.
};

}  // namespace

std::optional<std::string> nullPointerMessage(const MethodInfo& method, const Code& code,
                                              const ConstantPool& pool, uint32_t bci) {
  if (checkedLength(code.bytes, bci) == 0) return std::nullopt;
  const Instruction instruction = decode(code.bytes, bci);
  std::optional<std::string> action = failedAction(instruction, pool);
  if (!action) return std::nullopt;

  // What an instruction dereferences is always its deepest operand.
  const uint32_t depth = stackEffect(instruction, pool).poppedSlots - 1;
  const OperandSources sources(code, pool, bci);
  const std::optional<std::string> cause =
      ExpressionWriter(method, code, pool, sources).operand(bci, depth, kMaxPathLength);
  if (!cause) return action;
  const bool isCall = isInvoke(Op{code.bytes[sources.sourceOf(bci, depth)]});
  return fmt::format("{} because {}\"{}\" is null", *action, isCall ? "the return value of " : "", *cause);
}

}  // namespace jkiln::classfile
