#pragma once

#include <array>
#include <span>

#include "interpreter/handler.h"

// Most instructions push a local or a small constant. Such a push can be fused with the instruction after it:
// one handler does both, with no dispatch between, and the pushed value stays in a register. The second
// instruction keeps its own cells, so jumps to it, its profile and its exceptions are as they were.
#pragma GCC visibility push(hidden)
namespace jkiln::interpreter {

// By what is pushed, and the instruction's length.
enum class Push : uint8_t { Local1, Local2, Small1, Small2 };
inline constexpr size_t kPushKinds = 4;

constexpr ptrdiff_t lengthOf(Push push) { return push == Push::Local1 || push == Push::Small1 ? 1 : 2; }

template <Push kPush>
Slot pushedValue(const Cell* pc, const Slot* locals) {
  return kPush == Push::Local1 || kPush == Push::Local2 ? locals[operandOf(pc)] : Slot(signedOperandOf(pc));
}

template <Push kPush, Handler kSecond>
[[gnu::flatten]] JKILN_HANDLER(pushThen) {
  *sp++ = pushedValue<kPush>(pc, locals);
  pc += lengthOf(kPush);
  JKILN_JUMP_TO(kSecond);
}

struct Fusion {
  Handler second;  // One that is never replaced by a handler that does something else.
  std::array<Handler, kPushKinds> fused;
};

// `kInlined` does what `kSecond` does.
template <Handler kSecond, Handler kInlined = kSecond>
constexpr Fusion fusionWith() {
  return {.second = kSecond,
          .fused = {pushThen<Push::Local1, kInlined>, pushThen<Push::Local2, kInlined>,
                    pushThen<Push::Small1, kInlined>, pushThen<Push::Small2, kInlined>}};
}

template <Handler... kSeconds>
inline constexpr std::array kFusionsWith = {fusionWith<kSeconds>()...};

// Each file of handlers names those of its own that often follow a push.
std::span<const Fusion> arithmeticFusions();
std::span<const Fusion> arrayFusions();
std::span<const Fusion> branchFusions();
std::span<const Fusion> fieldFusions();
std::span<const Fusion> invokeFusions();
std::span<const Fusion> returnFusions();

}  // namespace jkiln::interpreter
#pragma GCC visibility pop
