#pragma once

#include <bit>
#include <string>

#include "jit/ir/ir.h"

namespace jkiln::jit {

// The IR's vectors, for the Vector API. Only LLVM's code has them. A mask is a vector of Booleans.

inline constexpr unsigned kMostLanes = 64;
inline constexpr unsigned kLaneCounts = std::countr_zero(kMostLanes) + 1;

// `count` is a power of two, up to kMostLanes.
constexpr Type vectorOf(JavaType lane, unsigned count) {
  return static_cast<Type>(std::to_underlying(Type::FirstVector) + std::to_underlying(lane) * kLaneCounts +
                           std::countr_zero(count));
}

constexpr bool isVector(Type type) { return type >= Type::FirstVector; }

constexpr JavaType laneOf(Type vector) {
  return static_cast<JavaType>((std::to_underlying(vector) - std::to_underlying(Type::FirstVector)) /
                               kLaneCounts);
}

constexpr unsigned laneCountOf(Type vector) {
  return 1U << (std::to_underlying(vector) - std::to_underlying(Type::FirstVector)) % kLaneCounts;
}

constexpr Type withLanes(Type vector, JavaType lane) { return vectorOf(lane, laneCountOf(vector)); }

// What an Op::Lanes does. None traps or has an undefined result. A lane that is a scalar has the type that
// holds it in Java.
enum class LaneOp : uint8_t {
  // (a, b), lane by lane, as the Ops of these names. An integer divided by zero is some number.
  Add,
  Sub,
  Mul,
  Div,
  Min,
  Max,
  And,
  Or,
  Xor,
  Shl,
  Shr,
  UShr,
  RotateLeft,
  RotateRight,
  UnsignedMin,
  UnsignedMax,
  SaturatingAdd,
  SaturatingSub,
  UnsignedSaturatingAdd,
  UnsignedSaturatingSub,
  // (a)
  Neg,
  Abs,
  Sqrt,
  BitCount,
  LeadingZeros,
  TrailingZeros,
  ReverseBits,
  ReverseBytes,
  Fma,      // (a, b, c)
  Compare,  // (a, b) -> mask: `condition`
  Select,   // (mask, if set, if clear)

  // (a) -> the node's type. Lanes or bytes that `a` lacks are zero.
  Convert,  // As a Java cast. A mask's lanes are 0 and 1.
  ZeroExtend,
  Reinterpret,

  Broadcast,   // (scalar)
  Iota,        // (): 0, 1, 2...
  Extract,     // (a, Int index) -> scalar. Only the low bits of an index count.
  Insert,      // (a, Int index, scalar)
  Permute,     // (a, integer indices)
  Compress,    // (a, mask): the lanes that are set, and then zeros.
  MaskToBits,  // (mask) -> Long
  BitsToMask,  // (Long)

  // (a) -> scalar. Floats are taken in the order of their lanes.
  ReduceAdd,
  ReduceMul,
  ReduceMin,
  ReduceMax,
  ReduceAnd,
  ReduceOr,
  ReduceXor,
};

inline LaneOp laneOpOf(const Node& node) { return static_cast<LaneOp>(node.immediate); }

inline Node* newLanes(Graph& graph, LaneOp op, Type type, std::span<Node* const> inputs) {
  Node* node = graph.newNode(Op::Lanes, type, inputs);
  node->immediate = std::to_underlying(op);
  return node;
}

}  // namespace jkiln::jit
