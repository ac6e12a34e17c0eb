#include "classfile/reference_map.h"

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "classfile/control_flow.h"
#include "classfile/instruction.h"

namespace jkiln::classfile {
namespace {

using Kinds = std::vector<SlotKind>;

SlotKind kindOf(Type type) {
  switch (stackType(type)) {
    case Type::Int: return SlotKind::Int;
    case Type::Float: return SlotKind::Float;
    case Type::Long: return SlotKind::Long;
    case Type::Double: return SlotKind::Double;
    case Type::Reference: return SlotKind::Reference;
    default: return SlotKind::Dead;
  }
}

void append(Kinds& kinds, Type type) {
  if (type != Type::Void) kinds.push_back(kindOf(type));
  if (slotCount(type) == 2) kinds.push_back(SlotKind::Dead);
}

// Returns whether the slot has changed.
bool merge(SlotKind& slot, SlotKind other) {
  return slot != other && std::exchange(slot, SlotKind::Dead) != SlotKind::Dead;
}

SlotKind kindAt(const Kinds& kinds, size_t slot) {
  return slot < kinds.size() ? kinds[slot] : SlotKind::Dead;
}

}  // namespace

// A slot to which paths bring unlike values is Dead. Verified code never reads one.
class ReferenceMap::Builder {
 public:
  Builder(const Code& code, const ConstantPool& pool, const ControlFlow& flow)
      : code_(code), pool_(pool), flow_(flow), entries_(flow.blocks().size()), frameOfBci_(code.size()) {}

  bool run(const MethodInfo& method) {
    if (!method.isStatic()) append(locals_, Type::Reference);
    for (const std::string_view parameter : Parameters(method.descriptor)) {
      append(locals_, typeOf(parameter));
    }
    if (locals_.size() > code_.maxLocals || !flowInto(0, stack_)) return false;

    // In this order, the number of rounds is bounded by the depth of loop nesting.
    const std::span<const BlockId> order = flow_.reversePostOrder();
    while (std::ranges::any_of(entries_, &Entry::hasChanged)) {
      for (const BlockId id : order) {
        if (std::exchange(entries_[id].hasChanged, false) && !visit(id, Pass::Solving)) return false;
      }
    }
    return std::ranges::all_of(order, [&](BlockId id) { return visit(id, Pass::Recording); });
  }

  const ReferenceMap* finish(Allocator allocator) const {
    auto* map = allocator.create<ReferenceMap>();
    map->frameOfBci_ = allocator.copyArray<uint32_t>(frameOfBci_);
    map->frames_ = allocator.copyArray<Frame>(frames_);
    map->kinds_ = allocator.copyArray<SlotKind>(kinds_);
    return map;
  }

 private:
  enum class Pass : uint8_t { Solving, Recording };

  // The state at the start of a block.
  struct Entry {
    bool isReached = false;
    bool hasChanged = false;
    Kinds locals;
    Kinds stack;
  };

  bool visit(BlockId id, Pass pass) {
    const BasicBlock& block = flow_.block(id);
    locals_ = entries_[id].locals;
    stack_ = entries_[id].stack;
    localsRun_.reset();
    const SlotKind exception[] = {SlotKind::Reference};
    for (const HandlerEdge& handler : block.handlers) {
      if (!flowInto(handler.block, exception)) return false;
    }
    for (uint32_t bci = block.startBci; bci < block.endBci;) {
      if (pass == Pass::Recording) record(bci);
      const Instruction instruction = decode(code_.bytes, bci);
      if (!execute(instruction) || stack_.size() > code_.maxStack) return false;
      // A handler sees the state before each instruction, and so not the effect of the last.
      if (isLocalStore(instruction.op) && bci != block.lastBci) showStoreToHandlers(block, instruction.index);
      bci = instruction.nextBci();
    }
    return std::ranges::all_of(block.successors,
                               [&](BlockId successor) { return flowInto(successor, stack_); });
  }

  bool flowInto(BlockId id, std::span<const SlotKind> stack) {
    Entry& entry = entries_[id];
    if (!entry.isReached) {
      entry = {
          .isReached = true, .hasChanged = true, .locals = locals_, .stack = {stack.begin(), stack.end()}};
      return true;
    }
    if (entry.stack.size() != stack.size()) return false;
    for (size_t slot = 0; slot < stack.size(); ++slot) {
      entry.hasChanged |= merge(entry.stack[slot], stack[slot]);
    }
    mergeLocals(entry, 0, entry.locals.size());
    return true;
  }

  void mergeLocals(Entry& entry, size_t first, size_t end) const {
    for (size_t slot = first; slot < std::min(end, entry.locals.size()); ++slot) {
      entry.hasChanged |= merge(entry.locals[slot], kindAt(locals_, slot));
    }
  }

  void showStoreToHandlers(const BasicBlock& block, uint32_t slot) {
    for (const HandlerEdge& handler : block.handlers) {
      mergeLocals(entries_[handler.block], std::max(slot, 1U) - 1, slot + 2);
    }
  }

  bool execute(const Instruction& instruction) {
    if (isStackShuffle(instruction.op)) return shuffle(instruction.info());
    const StackEffect effect = stackEffect(instruction, pool_);
    if (effect.poppedSlots > stack_.size()) return false;
    stack_.resize(stack_.size() - effect.poppedSlots);
    append(stack_, effect.pushed);
    return !isLocalStore(instruction.op) || store(instruction.index, localType(instruction.op));
  }

  bool shuffle(const OpInfo& info) {
    if (info.pops.size() > stack_.size()) return false;
    SlotKind popped[4];
    const size_t base = stack_.size() - info.pops.size();
    std::copy(stack_.begin() + base, stack_.end(), popped);
    stack_.resize(base);
    for (const char letter : info.pushes) {
      stack_.push_back(popped[letter - 'a']);
    }
    return true;
  }

  // It breaks any long or double that it overlaps.
  bool store(uint32_t slot, Type type) {
    const uint32_t end = slot + slotCount(type);
    if (end > code_.maxLocals) return false;
    if (end > locals_.size()) locals_.resize(end);
    if (slot > 0 && (locals_[slot - 1] == SlotKind::Long || locals_[slot - 1] == SlotKind::Double))
      locals_[slot - 1] = SlotKind::Dead;
    locals_[end - 1] = SlotKind::Dead;
    locals_[slot] = kindOf(type);
    localsRun_.reset();
    return true;
  }

  void record(uint32_t bci) {
    if (!localsRun_) {
      while (!locals_.empty() && locals_.back() == SlotKind::Dead) {
        locals_.pop_back();
      }
      localsRun_ = internRun(locals_);
    }
    frameOfBci_[bci] = internFrame({.localsStart = *localsRun_,
                                    .stackStart = internRun(stack_),
                                    .localCount = static_cast<uint16_t>(locals_.size()),
                                    .stackDepth = static_cast<uint16_t>(stack_.size())});
  }

  // An empty run starts at 0, where no other does: so a start identifies its run.
  uint32_t internRun(std::span<const SlotKind> run) {
    if (run.empty()) return 0;
    const auto [found, added] = runStarts_.try_emplace(
        std::string(reinterpret_cast<const char*>(run.data()), run.size()), kinds_.size());
    if (added) kinds_.insert(kinds_.end(), run.begin(), run.end());
    return found->second;
  }

  uint32_t internFrame(const Frame& frame) {
    const uint64_t key = (uint64_t{frame.localsStart} << 32) | frame.stackStart;
    const auto [found, added] = frameIndices_.try_emplace(key, frames_.size());
    if (added) frames_.push_back(frame);
    return found->second;
  }

  const Code& code_;
  const ConstantPool& pool_;
  const ControlFlow& flow_;

  std::vector<Entry> entries_;
  Kinds locals_;
  Kinds stack_;
  std::optional<uint32_t> localsRun_;  // Where `locals_` is interned, until it changes.

  std::vector<uint32_t> frameOfBci_;
  std::vector<Frame> frames_ = {Frame{}};  // The first is kUnreachable.
  Kinds kinds_ = {SlotKind::Dead};
  std::unordered_map<std::string, uint32_t> runStarts_;
  std::unordered_map<uint64_t, uint32_t> frameIndices_;
};

const ReferenceMap* ReferenceMap::build(const MethodInfo& method, const Code& code, const ConstantPool& pool,
                                        Allocator allocator) {
  const ControlFlow flow(code);
  return flow.isValid() ? build(method, code, pool, flow, allocator) : nullptr;
}

const ReferenceMap* ReferenceMap::build(const MethodInfo& method, const Code& code, const ConstantPool& pool,
                                        const ControlFlow& flow, Allocator allocator) {
  Builder builder(code, pool, flow);
  return builder.run(method) ? builder.finish(allocator) : nullptr;
}

}  // namespace jkiln::classfile
