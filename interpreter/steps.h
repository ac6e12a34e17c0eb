#pragma once

#include <functional>

#include "interpreter/fusion.h"

// The instructions that may stand anywhere in a fused sequence: they are short, and go on to the next.
#pragma GCC visibility push(hidden)
namespace jkiln::interpreter {

template <ptrdiff_t kBytes, int kWidth>
struct Load {
  static constexpr ptrdiff_t kLength = kBytes;
  JKILN_STEP {
    *sp = locals[operandOf(pc)];
    JKILN_FALL_THROUGH(sp + kWidth);
  }
};

template <ptrdiff_t kBytes, int kWidth>
struct Store {
  static constexpr ptrdiff_t kLength = kBytes;
  JKILN_STEP {
    locals[operandOf(pc)] = sp[-kWidth];
    JKILN_FALL_THROUGH(sp - kWidth);
  }
};

template <ptrdiff_t kBytes>
struct Increment {
  static constexpr ptrdiff_t kLength = kBytes;
  JKILN_STEP {
    locals[operandOf(pc)].bits += pc[1];
    JKILN_FALL_THROUGH(sp);
  }
};

template <ptrdiff_t kBytes>
struct PushOperand {
  static constexpr ptrdiff_t kLength = kBytes;
  JKILN_STEP {
    *sp = signedOperandOf(pc);
    JKILN_FALL_THROUGH(sp + 1);
  }
};

template <ptrdiff_t kBytes, int kWidth>
struct PushResolved {
  static constexpr ptrdiff_t kLength = kBytes;
  JKILN_STEP {
    *sp = *pointerIn<const Slot>(pc[1]);
    JKILN_FALL_THROUGH(sp + kWidth);
  }
};

// Copies the top slots to below the `kSkipped` that lie under them.
template <int kCopied, int kSkipped = 0>
struct Duplicate {
  static constexpr ptrdiff_t kLength = 1;
  JKILN_STEP {
    for (int index = 1; index <= kCopied + kSkipped; ++index) {
      sp[kCopied - index] = sp[-index];
    }
    for (int index = 0; index < kCopied && kSkipped != 0; ++index) {
      sp[index - kCopied - kSkipped] = sp[index];
    }
    JKILN_FALL_THROUGH(sp + kCopied);
  }
};

// Integer operations that may overflow use unsigned types, which wrap.
template <typename T, typename Operation>
struct Binary {
  static constexpr ptrdiff_t kLength = 1;
  JKILN_STEP {
    Slot* left = sp - 2 * kSlots<T>;
    *left = T(Operation()(valueOf<T>(*left), valueOf<T>(sp[-kSlots<T>])));
    JKILN_FALL_THROUGH(sp - kSlots<T>);
  }
};

template <typename T>
using Add = Binary<T, std::plus<>>;
template <typename T>
using Subtract = Binary<T, std::minus<>>;
template <typename T>
using Multiply = Binary<T, std::multiplies<>>;
template <typename T>
using AddOrSubtract = AnyOf<Add<T>, Subtract<T>>;

template <typename T, int kUnordered>
struct Compare {
  static constexpr ptrdiff_t kLength = 1;
  JKILN_STEP {
    Slot* result = sp - 2 * kSlots<T>;
    const T left = valueOf<T>(*result);
    const T right = valueOf<T>(sp[-kSlots<T>]);
    const bool isOrdered = left <= right || left > right;
    *result = isOrdered ? static_cast<int>(left > right) - static_cast<int>(left < right) : kUnordered;
    JKILN_FALL_THROUGH(result + 1);
  }
};

template <typename T, std::memory_order kOrder = std::memory_order_relaxed>
struct GetField {
  static constexpr ptrdiff_t kLength = 3;
  JKILN_STEP {
    Object* object = sp[-1].object;
    if (object == nullptr) JKILN_JUMP_TO(failNullCheck);
    sp[-1] = loadFrom<T, kOrder>(object, pc[1]);
    JKILN_FALL_THROUGH(sp - 1 + kSlots<T>);
  }
};

template <typename T>
size_t offsetOfElement(const Slot& index) {
  return kArrayDataOffset + sizeof(T) * static_cast<uint32_t>(index.bits);
}

inline bool isInBounds(const Slot* arrayAndIndex) {
  Object* array = arrayAndIndex[0].object;
  return array != nullptr &&
         static_cast<uint32_t>(arrayAndIndex[1].bits) < static_cast<uint32_t>(array->length());
}

// `sp` points to the array.
JKILN_COLD_HANDLER(failArrayAccess);

template <typename T>
struct LoadElement {
  static constexpr ptrdiff_t kLength = 1;
  JKILN_STEP {
    sp -= 2;
    if (!isInBounds(sp)) JKILN_JUMP_TO(failArrayAccess);
    *sp = loadFrom<T>(sp[0].object, offsetOfElement<T>(sp[1]));
    JKILN_FALL_THROUGH(sp + kSlots<T>);
  }
};

struct ArrayLength {
  static constexpr ptrdiff_t kLength = 1;
  JKILN_STEP {
    if (sp[-1].object == nullptr) JKILN_JUMP_TO(failNullCheck);
    sp[-1] = sp[-1].object->length();
    JKILN_FALL_THROUGH(sp);
  }
};

using AnyLoad = AnyOf<Load<1, 1>, Load<2, 1>>;
using AnyStore = AnyOf<Store<1, 1>, Store<2, 1>>;
using AnySmall = AnyOf<PushOperand<1>, PushOperand<2>>;
using AnyPush = AnyOf<AnyLoad, AnySmall>;
using AnyInt = AnyOf<AnyPush, PushOperand<3>, PushResolved<2, 1>>;
using AnyWideLoad = AnyOf<Load<1, 2>, Load<2, 2>>;
using AnyWideStore = AnyOf<Store<1, 2>, Store<2, 2>>;
using AnyWide = AnyOf<AnyWideLoad, PushResolved<3, 2>>;

}  // namespace jkiln::interpreter
#pragma GCC visibility pop
