#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "classfile/code.h"

namespace jkiln::classfile {

// An index into ControlFlow::blocks(). The method starts in block 0.
using BlockId = uint32_t;
inline constexpr BlockId kNoBlock = UINT32_MAX;

struct HandlerEdge {
  BlockId block;
  uint16_t catchType;  // A Class entry, or 0 to catch everything.
};

// The instructions in [startBci, endBci). Blocks also end where a handler's range starts or ends, so the same
// handlers cover all of a block. A call, or another instruction that may throw, does not end one.
struct BasicBlock {
  uint32_t startBci = 0;
  uint32_t endBci = 0;
  uint32_t lastBci = 0;
  // Each once. The block that control falls into, if any, is the last.
  std::vector<BlockId> successors;
  // In the order of the exception table, whether or not an instruction of the block can throw.
  std::vector<HandlerEdge> handlers;
  // The reachable blocks that have this one among their successors; handler edges are not counted.
  std::vector<BlockId> predecessors;
  // The position in reverse post order, or kNoBlock if it is unreachable.
  uint32_t order = kNoBlock;
  bool isHandler = false;
  // An edge, normal or to a handler, leads here from a block that is no earlier in reverse post order. Every
  // cycle has such a block, though an irreducible one can be entered elsewhere too.
  bool isLoopHeader = false;

  bool isReachable() const { return order != kNoBlock; }
};

// The basic blocks of a method that has no jsr or ret (see subroutines.h).
class ControlFlow {
 public:
  explicit ControlFlow(const Code& code);

  // False, with no blocks, if an instruction is malformed, a target is not an instruction, or there is a
  // subroutine. Only unverified code can be so.
  bool isValid() const { return !blocks_.empty(); }

  // In the order of their bcis, unreachable ones too.
  std::span<const BasicBlock> blocks() const { return blocks_; }
  const BasicBlock& block(BlockId id) const { return blocks_[id]; }
  // The block that holds `bci`.
  BlockId blockAt(uint32_t bci) const { return blockOfBci_[bci]; }
  bool startsBlock(uint32_t bci) const { return block(blockAt(bci)).startBci == bci; }
  // The reachable blocks, over normal and handler edges.
  std::span<const BlockId> reversePostOrder() const { return order_; }

 private:
  void createBlocks(const Code& code, std::span<const uint8_t> marks);
  void connectBlocks(const Code& code);
  void orderBlocks();
  void recordIncomingEdges();

  std::vector<BasicBlock> blocks_;
  std::vector<BlockId> blockOfBci_;
  std::vector<BlockId> order_;
};

}  // namespace jkiln::classfile
