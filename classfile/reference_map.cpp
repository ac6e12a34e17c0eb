#include "classfile/reference_map.h"

#include <algorithm>
#include <bit>
#include <string>
#include <unordered_map>
#include <vector>

#include "classfile/control_flow.h"
#include "classfile/instruction.h"
#include "classfile/liveness.h"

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

}  // namespace

// In verified code every path gives a live local the same kind, so one visit to each block is enough for the
// locals. Stack slots are different: a stack map frame may merge unlike values into an unusable slot. Such a
// slot becomes Dead, and its block is visited again.
class ReferenceMap::Builder {
 public:
  Builder(const Code& code, const ConstantPool& pool, const ControlFlow& flow, const Liveness& liveness)
      : code_(code), pool_(pool), flow_(flow), liveness_(liveness), frameOfBci_(code.size()) {}

  bool run(const MethodInfo& method) {
    if (!method.isStatic()) append(locals_, Type::Reference);
    for (const std::string_view parameter : Parameters(method.descriptor)) {
      append(locals_, typeOf(parameter));
    }
    if (locals_.size() > code_.maxLocals || !flowInto(0, stack_)) return false;

    while (!worklist_.empty()) {
      const BlockId id = worklist_.back();
      worklist_.pop_back();
      if (!visit(flow_.block(id))) return false;
    }
    return true;
  }

  const ReferenceMap* finish(Allocator allocator) const {
    auto* map = allocator.create<ReferenceMap>();
    map->frameOfBci_ = allocator.copyArray<uint32_t>(frameOfBci_);
    map->frames_ = allocator.copyArray<Frame>(frames_);
    map->kinds_ = allocator.copyArray<SlotKind>(kinds_);
    return map;
  }

 private:
  bool visit(const BasicBlock& block) {
    const Frame entry = frames_[frameOfBci_[block.startBci]];
    load(locals_, entry.localsStart, entry.localCount);
    load(stack_, entry.stackStart, entry.stackDepth);

    // What a handler reads is live all through the block, so the kinds at its start serve for all of it.
    const SlotKind exception[] = {SlotKind::Reference};
    for (const HandlerEdge& handler : block.handlers) {
      if (!flowInto(handler.block, exception)) return false;
    }
    for (uint32_t bci = block.startBci; bci < block.endBci;) {
      if (bci != block.startBci) record(bci, stack_);
      const Instruction instruction = decode(code_.bytes, bci);
      if (!execute(instruction) || stack_.size() > code_.maxStack) return false;
      bci = instruction.nextBci();
    }
    return std::ranges::all_of(block.successors,
                               [&](BlockId successor) { return flowInto(successor, stack_); });
  }

  bool flowInto(BlockId id, std::span<const SlotKind> stack) {
    const uint32_t bci = flow_.block(id).startBci;
    if (frameOfBci_[bci] == kUnreachable) {
      record(bci, stack);
      worklist_.push_back(id);
      return true;
    }

    Frame entry = frames_[frameOfBci_[bci]];
    if (entry.stackDepth != stack.size()) return false;
    Kinds merged;
    load(merged, entry.stackStart, entry.stackDepth);
    bool changed = false;
    for (size_t slot = 0; slot < stack.size(); ++slot) {
      if (merged[slot] == stack[slot] || merged[slot] == SlotKind::Dead) continue;
      merged[slot] = SlotKind::Dead;
      changed = true;
    }
    if (changed) {
      entry.stackStart = internRun(merged);
      frameOfBci_[bci] = internFrame(entry);
      worklist_.push_back(id);
    }
    return true;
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

  // Whatever the store breaks, such as a long that it overlaps, is no longer live.
  bool store(uint32_t slot, Type type) {
    if (slot + slotCount(type) > code_.maxLocals) return false;
    if (slot >= locals_.size()) locals_.resize(slot + 1);
    locals_[slot] = kindOf(type);
    return true;
  }

  void record(uint32_t bci, std::span<const SlotKind> stack) {
    liveLocals_.clear();
    const std::span<const uint64_t> words = liveness_.liveAt(bci).words();
    for (size_t word = 0; word < words.size(); ++word) {
      for (uint64_t bits = words[word]; bits != 0; bits &= bits - 1) {
        const size_t slot = (word * LiveLocals::kWordBits) + std::countr_zero(bits);
        if (slot >= locals_.size()) break;
        liveLocals_.resize(slot);
        liveLocals_.push_back(locals_[slot]);
      }
    }
    frameOfBci_[bci] = internFrame({.localsStart = internRun(liveLocals_),
                                    .stackStart = internRun(stack),
                                    .localCount = static_cast<uint16_t>(liveLocals_.size()),
                                    .stackDepth = static_cast<uint16_t>(stack.size())});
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

  void load(Kinds& into, uint32_t start, uint32_t count) const {
    into.assign(kinds_.begin() + start, kinds_.begin() + start + count);
  }

  const Code& code_;
  const ConstantPool& pool_;
  const ControlFlow& flow_;
  const Liveness& liveness_;

  std::vector<BlockId> worklist_;
  Kinds locals_;
  Kinds stack_;
  Kinds liveLocals_;

  std::vector<uint32_t> frameOfBci_;
  std::vector<Frame> frames_ = {Frame{}};  // The first is kUnreachable.
  Kinds kinds_ = {SlotKind::Dead};
  std::unordered_map<std::string, uint32_t> runStarts_;
  std::unordered_map<uint64_t, uint32_t> frameIndices_;
};

const ReferenceMap* ReferenceMap::build(const MethodInfo& method, const Code& code, const ConstantPool& pool,
                                        Allocator allocator) {
  const ControlFlow flow(code);
  return flow.isValid() ? build(method, code, pool, flow, Liveness(code, flow), allocator) : nullptr;
}

const ReferenceMap* ReferenceMap::build(const MethodInfo& method, const Code& code, const ConstantPool& pool,
                                        const ControlFlow& flow, const Liveness& liveness,
                                        Allocator allocator) {
  Builder builder(code, pool, flow, liveness);
  return builder.run(method) ? builder.finish(allocator) : nullptr;
}

}  // namespace jkiln::classfile
