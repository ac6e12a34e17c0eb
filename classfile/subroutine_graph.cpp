#include "classfile/subroutine_graph.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "classfile/limits.h"

namespace jkiln::classfile {
namespace {

// Nested subroutines can multiply the code exponentially.
constexpr size_t kMaxUnfoldedBytes = size_t{1} << 20;

bool storesInto(const Instruction& instruction, uint32_t slot) {
  return isLocalStore(instruction.op) && slot >= instruction.index &&
         slot < instruction.index + slotCount(localType(instruction.op));
}

}  // namespace

std::expected<std::vector<SubroutineGraph::Node>, std::string> SubroutineGraph::unfold(const Code& code) {
  SubroutineGraph graph(code);
  if (!graph.findInstructions()) return std::unexpected("Bad instruction");
  graph.findHandlerRows();
  graph.findRetLiveness();
  graph.nodeFor(0, {});
  for (NodeId id = 0; id < graph.nodes_.size() && graph.error_.empty(); ++id) {
    graph.connect(id);
  }
  if (!graph.error_.empty()) return std::unexpected(std::move(graph.error_));
  return std::move(graph.nodes_);
}

bool SubroutineGraph::findInstructions() {
  instructions_.resize(code_.size());
  for (uint32_t bci = 0; bci < code_.size(); bci = instructions_[bci].nextBci()) {
    if (checkedLength(code_.bytes, bci) == 0) return false;
    instructions_[bci] = decode(code_.bytes, bci);
  }
  return true;
}

void SubroutineGraph::findHandlerRows() {
  handlerRowsAt_.resize(code_.size());
  for (size_t row = 0; row < code_.handlers.size(); ++row) {
    const Handler& handler = code_.handlers[row];
    for (uint32_t bci = handler.startBci; bci < std::min(handler.endBci, code_.size()); ++bci) {
      handlerRowsAt_[bci].push_back(row);
    }
  }
}

// A jsr is taken to lead both into its subroutine and to the next instruction; a ret leads nowhere.
void SubroutineGraph::findRetLiveness() {
  std::vector<std::vector<uint32_t>> predecessors(code_.size());
  std::map<uint32_t, std::vector<uint32_t>> retsOfSlot;
  for (const Instruction& instruction : instructions_) {
    if (instruction.length == 0) continue;
    const auto addEdge = [&](uint32_t target) {
      if (target < code_.size()) predecessors[target].push_back(instruction.bci);
    };
    forEachTarget(code_.bytes, instruction, addEdge);
    if (fallsThrough(instruction.flow()) || instruction.op == Op::Jsr) addEdge(instruction.nextBci());
    for (const uint16_t row : handlerRowsAt_[instruction.bci]) {
      addEdge(code_.handlers[row].handlerBci);
    }
    if (instruction.op == Op::Ret) retsOfSlot[instruction.index].push_back(instruction.bci);
  }

  if (retsOfSlot.size() > kMaxReturnAddressLocals) {
    fail("More than the limit of " + std::to_string(kMaxReturnAddressLocals) +
         " locals hold return addresses");
    return;
  }
  for (auto& [slot, worklist] : retsOfSlot) {
    std::vector<bool>& live = retLiveness_[slot];
    live.resize(code_.size());
    while (!worklist.empty()) {
      const uint32_t bci = worklist.back();
      worklist.pop_back();
      if (live[bci] || storesInto(instructions_[bci], slot)) continue;
      live[bci] = true;
      worklist.insert(worklist.end(), predecessors[bci].begin(), predecessors[bci].end());
    }
  }
}

bool SubroutineGraph::isRetLive(uint32_t slot, uint32_t bci) const {
  const auto live = retLiveness_.find(slot);
  return live != retLiveness_.end() && bci < code_.size() && live->second[bci];
}

void SubroutineGraph::connect(NodeId id) {
  // Copies, because nodeFor grows both vectors.
  Node node = nodes_[id];
  const Addresses before = addressesOfNode_[id];
  const Instruction& instruction = instructions_[node.bci];

  Addresses inLocals = before;
  std::erase_if(inLocals, [](const ReturnAddress& address) { return address.onStack; });
  for (const uint16_t row : handlerRowsAt_[node.bci]) {
    node.handlers.emplace_back(row, nodeFor(code_.handlers[row].handlerBci, inLocals));
  }

  const Addresses after = afterInstruction(instruction, before);
  switch (instruction.flow()) {
    case Flow::Jsr: node.next = callSubroutine(instruction, after); break;
    case Flow::Ret: node.next = returnFromSubroutine(instruction, after); break;
    case Flow::Jump: node.next = nodeFor(instruction.target, after); break;
    default:
      forEachTarget(code_.bytes, instruction,
                    [&](uint32_t bci) { node.targets.push_back(nodeFor(bci, after)); });
      if (fallsThrough(instruction.flow())) node.next = nodeFor(instruction.nextBci(), after);
      break;
  }

  unfoldedBytes_ += instruction.length + node.handlers.size() + before.size();
  if (unfoldedBytes_ > kMaxUnfoldedBytes) fail("Subroutines are nested too deeply to be inlined");
  nodes_[id] = std::move(node);
}

SubroutineGraph::NodeId SubroutineGraph::callSubroutine(const Instruction& jsr, Addresses addresses) {
  for (const ReturnAddress& address : addresses) {
    if (instructions_[address.jsrBci].target == jsr.target) return fail("Recursive call to jsr entry");
  }
  addresses.push_back({.jsrBci = jsr.bci, .onStack = true, .slot = 0});
  return nodeFor(jsr.target, addresses);
}

SubroutineGraph::NodeId SubroutineGraph::returnFromSubroutine(const Instruction& ret, Addresses addresses) {
  const auto used = std::ranges::find_if(
      addresses, [&](const ReturnAddress& address) { return !address.onStack && address.slot == ret.index; });
  if (used == addresses.end())
    return fail("Register " + std::to_string(ret.index) + " does not contain return address");
  // JVMS 4.9.2: an address is returned to at most once, and the subroutines called since then are left too.
  const uint32_t jsrBci = used->jsrBci;
  addresses.erase(std::ranges::find(addresses, jsrBci, &ReturnAddress::jsrBci), addresses.end());
  return nodeFor(instructions_[jsrBci].nextBci(), addresses);
}

// Only astore and the stack shuffles can move a return address. Any other use loses it, and fails
// verification.
SubroutineGraph::Addresses SubroutineGraph::afterInstruction(const Instruction& instruction,
                                                             const Addresses& before) const {
  const OpInfo& info = instruction.info();
  const bool shuffles = isStackShuffle(instruction.op);
  const StackEffect effect = stackEffect(instruction, code_.attributes.pool());
  const uint32_t popped = shuffles ? info.pops.size() : effect.poppedSlots;
  const uint32_t pushed = shuffles ? info.pushes.size() : slotCount(effect.pushed);

  Addresses after;
  for (const auto [jsrBci, onStack, slot] : before) {
    if (!onStack) {
      if (!storesInto(instruction, slot)) after.push_back({.jsrBci = jsrBci, .onStack = false, .slot = slot});
    } else if (slot >= popped) {
      after.push_back({.jsrBci = jsrBci, .onStack = true, .slot = slot - popped + pushed});
    } else if (instruction.op == Op::AStore) {
      after.push_back({.jsrBci = jsrBci, .onStack = false, .slot = instruction.index});
    } else if (shuffles) {
      for (uint32_t depth = 0; depth < pushed; ++depth) {
        if (info.pushes[pushed - 1 - depth] != info.pops[popped - 1 - slot]) continue;
        after.push_back({.jsrBci = jsrBci, .onStack = true, .slot = depth});
      }
    }
  }
  return after;
}

// An address is usable from `bci` itself, or from where a later address that is usable returns to.
SubroutineGraph::Addresses SubroutineGraph::stillUsable(const Addresses& addresses, uint32_t bci) const {
  Addresses usable;
  std::vector<uint32_t> continuations = {bci};
  for (const ReturnAddress& address : std::views::reverse(addresses)) {
    const auto needsAddress = [&](uint32_t from) { return isRetLive(address.slot, from); };
    if (!address.onStack && std::ranges::none_of(continuations, needsAddress)) continue;
    usable.push_back(address);
    continuations.push_back(instructions_[address.jsrBci].nextBci());
  }
  std::ranges::reverse(usable);
  return usable;
}

SubroutineGraph::NodeId SubroutineGraph::nodeFor(uint32_t bci, const Addresses& addresses) {
  if (bci == code_.size()) return fail("Falling off the end of the code");
  if (bci > code_.size() || instructions_[bci].length == 0) return fail("Illegal target of jump or branch");
  const Addresses usable = stillUsable(addresses, bci);
  const auto [found, added] = nodeIds_.try_emplace({bci, usable}, nodes_.size());
  if (added) {
    Node& node = nodes_.emplace_back(Node{.bci = bci});
    for (const ReturnAddress& address : usable) {
      node.callers.push_back(address.jsrBci);
    }
    addressesOfNode_.push_back(usable);
  }
  return found->second;
}

SubroutineGraph::NodeId SubroutineGraph::fail(std::string_view problem) {
  if (error_.empty()) error_ = problem;
  return kNoNode;
}

}  // namespace jkiln::classfile
