#include "jit/ir/printer.h"

#include <fmt/core.h>

#include "jit/ir/lanes.h"

namespace jkiln::jit {
namespace {

constexpr std::string_view kTypeNames[] = {"void", "bool", "int", "long", "float", "double", "ref"};
constexpr std::string_view kConditionNames[] = {"==", "!=", "<", "<=", ">", ">=", "u<", "u<=", "u>", "u>="};
constexpr std::string_view kOrderNames[] = {"", " opaque", " acquire", " release", " volatile"};
constexpr std::string_view kOnThrowNames[] = {"", " or-deoptimize", " or-catch"};
constexpr std::string_view kResumeNames[] = {"at", "after", "entering"};

template <size_t Count, typename Enum>
std::string_view nameIn(const std::string_view (&names)[Count], Enum value) {
  return names[static_cast<size_t>(value)];
}

std::string_view nameOf(RuntimeCall call) {
  switch (call) {
    case RuntimeCall::Deoptimize: return "Deoptimize";
    case RuntimeCall::Poll: return "Poll";
    case RuntimeCall::CheckStack: return "CheckStack";
    case RuntimeCall::ReportCalls: return "ReportCalls";
    case RuntimeCall::ReportLoops: return "ReportLoops";
    case RuntimeCall::NewInstance: return "NewInstance";
    case RuntimeCall::NewArray: return "NewArray";
    case RuntimeCall::NewArrayToFill: return "NewArrayToFill";
    case RuntimeCall::NewMultiArray: return "NewMultiArray";
    case RuntimeCall::ArrayClassOf: return "ArrayClassOf";
    case RuntimeCall::Initialize: return "Initialize";
    case RuntimeCall::EnterMonitor: return "EnterMonitor";
    case RuntimeCall::RegisterFinalizer: return "RegisterFinalizer";
    case RuntimeCall::Throw: return "Throw";
    case RuntimeCall::ThrowAnew: return "ThrowAnew";
    case RuntimeCall::ThrowNullPointer: return "ThrowNullPointer";
    case RuntimeCall::ThrowIndexOutOfBounds: return "ThrowIndexOutOfBounds";
    case RuntimeCall::ThrowDivisionByZero: return "ThrowDivisionByZero";
    case RuntimeCall::ThrowClassCast: return "ThrowClassCast";
    case RuntimeCall::ThrowArrayStore: return "ThrowArrayStore";
    case RuntimeCall::CatchThrow: return "CatchThrow";
    case RuntimeCall::CatchCall: return "CatchCall";
    case RuntimeCall::ThrowIllegalMonitorState: return "ThrowIllegalMonitorState";
    case RuntimeCall::ResolveClass: return "ResolveClass";
    case RuntimeCall::ResolveField: return "ResolveField";
    case RuntimeCall::ResolveCall: return "ResolveCall";
    case RuntimeCall::ResolveAppendix: return "ResolveAppendix";
    case RuntimeCall::ResolveConstant: return "ResolveConstant";
  }
  return {};
}

class Printer {
 public:
  Printer(Facts& facts, PrintDetail detail) : facts_(facts), detail_(detail) {}

  std::string print(const Graph& graph) {
    for (const Block* block : graph.blocks) {
      text_ += fmt::format("b{}:", block->id);
      for (const Block* predecessor : block->predecessors) {
        text_ += fmt::format(" <- b{}", predecessor->id);
      }
      text_ += detail_ == PrintDetail::Code ? "\n" : fmt::format("  frequency {:.3g}\n", block->frequency);
      for (const Node* node : *block) {
        print(*node);
      }
    }
    return std::move(text_);
  }

 private:
  std::string nameOfMethod(MethodId method) {
    return fmt::format("{}.{}", facts_.about(method).holderName, facts_.about(method).name);
  }

  std::string operand(const Node* node) {
    if (node == nullptr) return "_";
    if (node->is(Op::ClassConstant)) return std::string(facts_.about(node->classId()).name);
    if (node->is(Op::ExternalConstant)) return std::string(nameOf(node->externalAddress()));
    if (node->is(Op::MethodConstant)) return nameOfMethod(node->methodId());
    if (node->is(Op::ObjectConstant)) return fmt::format("#{}", facts_.about(node->refType.klass).name);
    if (!node->is(Op::Constant)) return fmt::format("v{}", node->id);
    switch (node->type) {
      case Type::Ref: return "null";
      case Type::Bool: return node->immediate != 0 ? "true" : "false";
      case Type::Long: return fmt::format("{}L", node->immediate);
      case Type::Float: return fmt::format("{}F", node->asFloat());
      case Type::Double: return fmt::format("{}D", node->asDouble());
      default: return std::to_string(node->immediate);
    }
  }

  std::string operands(std::span<const Use> values) {
    std::string list;
    for (const Node* value : values) {
      list += (list.empty() ? "" : ", ") + operand(value);
    }
    return list;
  }

  std::string describe(const Access& access) {
    const std::string_view order = nameIn(kOrderNames, access.order);
    if (isField(access.alias)) return fmt::format(" .{}{}", facts_.about(fieldOf(access.alias)).name, order);
    const std::string_view type = classfile::typeName(access.storage);
    if (isElement(access.alias)) return fmt::format(" {}[]{}", type, order);
    constexpr std::string_view kAliasNames[] = {"any", "raw", "immutable", "runtime"};
    return fmt::format(" {} {} +{}{}", nameIn(kAliasNames, access.alias), type, access.offset, order);
  }

  std::string detailOf(const Node& node) {
    if (node.is(Op::Narrow)) return fmt::format(" {}", classfile::typeName(node.access.storage));
    if (node.access.storage != JavaType::Void) return describe(node.access);
    switch (node.op) {
      case Op::Fence: return std::string(nameIn(kOrderNames, node.access.order));
      case Op::Compare: return fmt::format(" {}", nameIn(kConditionNames, node.condition));
      case Op::CallRuntime: return fmt::format(" {}", nameOf(node.runtimeCall()));
      case Op::CallLeaf: return fmt::format(" {}", infoOf(node.leaf()).name);
      case Op::Guard:
      case Op::Deoptimize: return fmt::format(" {}", jkiln::nameOf(node.reason));
      case Op::Parameter: return fmt::format(" {}", node.immediate);
      default: return node.immediate != 0 ? fmt::format(" {}", node.immediate) : "";
    }
  }

  std::string typeOf(const Node& node) {
    if (isVector(node.type))
      return fmt::format("{} x {}", laneCountOf(node.type), classfile::typeName(laneOf(node.type)));
    if (node.type != Type::Ref) return std::string(nameIn(kTypeNames, node.type));
    const RefType type = node.refType;
    return fmt::format("{}{}{}", type.isExact ? "exact " : "",
                       type.klass != ClassId::None ? facts_.about(type.klass).name : "ref",
                       type.isNonNull ? "!" : "");
  }

  void print(const Node& node) {
    text_ += "  ";
    if (node.type != Type::Void || node.is(Op::Guard)) text_ += fmt::format("v{} = ", node.id);
    text_ += fmt::format("{}{}", infoOf(node.op).name, detailOf(node));
    if (!node.inputs.empty()) text_ += fmt::format(" ({})", operands(node.inputs));
    if (node.guard != nullptr && node.guard->block != nullptr)
      text_ += fmt::format(" after v{}", node.guard->id);
    if (node.cannotWrap) text_ += " no-wrap";
    if (node.skipsBarrier) text_ += " no-card";
    text_ += nameIn(kOnThrowNames, node.onThrow);
    if (node.type != Type::Void) text_ += " : " + typeOf(node);
    if (node.isTerminator()) printSuccessors(node);
    text_ += '\n';
    if (detail_ == PrintDetail::CodeAndStates && node.state != nullptr) print(*node.state);
  }

  void printSuccessors(const Node& node) {
    for (const Edge& edge : node.block->successors) {
      text_ += fmt::format(" -> b{}", edge.target->id);
    }
    for (const SwitchCase& row : node.cases) {
      text_ += fmt::format(" {}:b{}", row.key, node.block->successor(row.successor)->id);
    }
  }

  void print(const FrameState& state) {
    for (const FrameState* frame = &state; frame != nullptr; frame = frame->caller) {
      text_ += fmt::format(
          "      {} {}@{} [{}] [{}]", frame == &state ? nameIn(kResumeNames, frame->resume) : "from",
          nameOfMethod(frame->method), frame->bci, operands(frame->locals), operands(frame->stack));
      for (const Lock& lock : frame->locks) {
        text_ += fmt::format(" {} {}", lock.isElided ? "elided" : "locked", operand(lock.object));
      }
      text_ += '\n';
    }
    for (const VirtualState& object : state.objects) {
      text_ += fmt::format("      {} is a {}", operand(object.object), facts_.about(object.klass).name);
      for (const VirtualState::Field& field : object.fields) {
        text_ += fmt::format(" +{}={}", field.offset, operand(field.value));
      }
      text_ += '\n';
    }
  }

  Facts& facts_;
  PrintDetail detail_;
  std::string text_;
};

}  // namespace

std::string printGraph(const Graph& graph, Facts& facts, PrintDetail detail) {
  return Printer(facts, detail).print(graph);
}

}  // namespace jkiln::jit
