#pragma once

#include <cstddef>

#include "jit/passes/inserter.h"

// What the files of the `lower` pass share.
namespace jkiln::jit {

inline constexpr float kNearlyNever = 1.0F / (1U << 20U);
inline constexpr float kNearlyAlways = 1 - kNearlyNever;
inline constexpr float kUsually = 0.95F;

constexpr Access immutable(JavaType storage, size_t offset, uint8_t shift = 0) {
  return {
      .storage = storage, .shift = shift, .alias = Alias::Immutable, .offset = static_cast<int32_t>(offset)};
}

// Safepoints change the thread behind the code's back, so none of these accesses may be merged or moved.
constexpr Access ofRuntime(JavaType storage, size_t offset, Order order = Order::Opaque) {
  return {
      .storage = storage, .order = order, .alias = Alias::Runtime, .offset = static_cast<int32_t>(offset)};
}

constexpr Access ofThread(size_t offset) { return ofRuntime(JavaType::Long, offset); }

// Each ends all its paths at `node`, which `emit` is ahead of.
void lowerMonitorEnter(Graph& graph, Inserter& emit, Node* thread, const Node& node);
void lowerMonitorExit(Graph& graph, Inserter& emit, Node* thread, const Node& node);

}  // namespace jkiln::jit
