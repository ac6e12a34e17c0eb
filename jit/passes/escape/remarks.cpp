#include "jit/passes/escape/remarks.h"

#include <algorithm>
#include <map>

#include "classfile/descriptor.h"
#include "jit/passes/editing.h"
#include "jit/passes/escape/candidates.h"

namespace jkiln::jit {

namespace {

constexpr std::string_view kRemoved = "allocation-removed";

std::string nameOfClass(Facts& facts, const Node& allocation) {
  const Node* klass = allocation.input(0);
  return klass->is(Op::ClassConstant) ? classfile::dottedName(facts.about(klass->classId()).name) : "";
}

struct Escape {
  std::string_view kind;
  std::string detail = {};
};

// Nothing if that use alone would not keep it.
std::optional<Escape> escapeThrough(Facts& facts, const Node& user, size_t index) {
  if (user.is(Op::Call)) {
    const Node* target = user.input(0);
    return Escape{"allocation-passed",
                  target->is(Op::MethodConstant) ? facts.about(target->methodId()).fullName() : ""};
  }
  if (user.is(Op::CallRuntime) || user.is(Op::CallLeaf)) return Escape{"allocation-passed"};
  if (user.is(Op::Return)) return Escape{"allocation-returned"};
  if (user.is(Op::Phi)) return Escape{"allocation-merged"};
  if (!user.is(Op::Load) && !user.is(Op::Store) && !user.is(Op::CompareExchange) && !user.is(Op::Exchange))
    return std::nullopt;
  if (index == 0)
    return user.input(1)->is(Op::Constant) ? std::nullopt : std::optional<Escape>({"allocation-indexed"});
  return Escape{"allocation-stored",
                isField(user.access.alias) ? std::string(facts.about(fieldOf(user.access.alias)).name) : ""};
}

}  // namespace

void remarkOnRemoval(Graph& graph, Facts& facts, const Node& allocation) {
  if (graph.takesRemarks)
    graph.remarks.push_back({allocation.origin, kRemoved, nameOfClass(facts, allocation)});
}

void remarkOnEscapes(Graph& graph, Facts& facts) {
  std::map<const Node*, Escape> escapes;
  forEachNode(graph, [&](const Node* user) {
    for (size_t index = 0; index < user->inputs.size(); ++index) {
      const Node* object = user->input(index)->unrefined();
      if (!object->isAllocation()) continue;
      if (const std::optional<Escape> escape = escapeThrough(facts, *user, index))
        escapes.emplace(object, *escape);
    }
  });
  forEachNode(graph, [&](const Node* node) {
    if (!node->isAllocation()) return;
    const auto removal = std::ranges::find_if(graph.remarks, [&](const Remark& each) {
      return each.origin == node->origin && each.kind == kRemoved;
    });
    if (removal != graph.remarks.end()) removal->kind = "allocation-delayed";
    Escape escape{"allocation-kept"};
    if (const auto found = escapes.find(node); found != escapes.end()) escape = found->second;
    if (!isReplaceable(facts, *node))
      escape = {node->is(Op::NewArray) ? "allocation-sized" : "allocation-special"};
    graph.remarks.push_back({node->origin, escape.kind, nameOfClass(facts, *node), escape.detail});
  });
}

}  // namespace jkiln::jit
