#include "jit/leaves/big_numbers.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace jkiln::jit::leaf {
namespace {

// The arithmetic is done on 64-bit limbs, the least significant first: a quarter of the multiplications.
using Limb = uint64_t;
using DoubleLimb = unsigned __int128;
constexpr unsigned kLimbBits = 64;
constexpr unsigned kIntBits = 32;

size_t limbsFor(size_t ints) { return (ints + 1) / 2; }

void readLimbs(Object* array, size_t length, Limb* limbs) {
  const uint32_t* ints = array->elements<uint32_t>().data();
  for (; length >= 2; length -= 2) {
    *limbs++ = Limb{ints[length - 2]} << kIntBits | ints[length - 1];
  }
  if (length == 1) *limbs = ints[0];
}

void writeLimbs(const Limb* limbs, Object* array, size_t length) {
  uint32_t* ints = array->elements<uint32_t>().data();
  for (; length >= 2; length -= 2, ++limbs) {
    ints[length - 2] = *limbs >> kIntBits;
    ints[length - 1] = *limbs;
  }
  if (length == 1) ints[0] = *limbs;
}

// The sum of one column of a long multiplication, with what the columns before it carried.
class Column {
 public:
  void add(Limb left, Limb right) {
    overflow_ += __builtin_add_overflow(sum_, DoubleLimb{left} * right, &sum_);
    // Left alone, the compiler adds up the carries of an unrolled loop apart, which takes more instructions.
    asm("" : "+r"(overflow_));
  }
  void addTwice(const Column& other) {
    for (int turn = 0; turn < 2; ++turn) {
      overflow_ += other.overflow_ + __builtin_add_overflow(sum_, other.sum_, &sum_);
    }
  }
  Limb low() const { return static_cast<Limb>(sum_); }

  // Returns the column's digit, and goes on to the next.
  Limb finish() {
    const Limb digit = low();
    sum_ = sum_ >> kLimbBits | DoubleLimb{overflow_} << kLimbBits;
    overflow_ = 0;
    return digit;
  }

 private:
  DoubleLimb sum_ = 0;
  Limb overflow_ = 0;
};

// Adds x[i] * y[k - i] for each i in [first, end).
void addProducts(Column& column, const Limb* x, const Limb* y, size_t k, size_t first, size_t end) {
#pragma clang loop unroll_count(2)
  for (size_t i = first; i < end; ++i) {
    column.add(x[i], y[k - i]);
  }
}

// Column `k` of x * y. In a square each product of two different limbs comes twice.
[[gnu::always_inline]] inline void addColumn(Column& column, std::span<const Limb> x, std::span<const Limb> y,
                                             size_t k) {
  const size_t first = k < y.size() ? 0 : k + 1 - y.size();
  if (x.data() != y.data())
    return addProducts(column, x.data(), y.data(), k, first, std::min(k + 1, x.size()));
  Column half;
  addProducts(half, x.data(), x.data(), k, first, (k + 1) / 2);
  column.addTwice(half);
  if (k % 2 == 0) column.add(x[k / 2], x[k / 2]);
}

void multiply(std::span<const Limb> x, std::span<const Limb> y, Limb* product) {
  Column column;
  for (size_t k = 0; k < x.size() + y.size(); ++k) {
    addColumn(column, x, y, k);
    product[k] = column.finish();
  }
}

// Returns the borrow.
Limb subtract(Limb* from, const Limb* amount, size_t count) {
  Limb borrow = 0;
  for (size_t i = 0; i < count; ++i) {
    const DoubleLimb difference = DoubleLimb{from[i]} - amount[i] - borrow;
    from[i] = static_cast<Limb>(difference);
    borrow = static_cast<Limb>(difference >> kLimbBits) & 1;
  }
  return borrow;
}

bool isLess(const Limb* left, const Limb* right, size_t count) {
  for (size_t i = count; i-- > 0;) {
    if (left[i] != right[i]) return left[i] < right[i];
  }
  return false;
}

}  // namespace

void multiplyToLen(Object* x, int32_t xLength, Object* y, int32_t yLength, Object* z) {
  const size_t xLimbs = limbsFor(xLength);
  const size_t yLimbs = limbsFor(yLength);
  const size_t needed = 2 * (xLimbs + yLimbs);
  std::array<Limb, 1024> onStack;
  std::vector<Limb> onHeap(needed > onStack.size() ? needed : 0);
  Limb* left = onHeap.empty() ? onStack.data() : onHeap.data();
  Limb* right = left + xLimbs;
  Limb* product = right + yLimbs;
  readLimbs(x, xLength, left);
  if (x == y && xLength == yLength) {
    right = left;
  } else {
    readLimbs(y, yLength, right);
  }
  multiply({left, xLimbs}, {right, yLimbs}, product);
  writeLimbs(product, z, static_cast<size_t>(xLength) + yLength);
}

int32_t mulAdd(Object* out, Object* in, int32_t offset, int32_t length, int32_t k) {
  uint32_t* sum = out->elements<uint32_t>().data() + (out->length() - offset);
  const uint32_t* factor = in->elements<uint32_t>().data();
  uint64_t carry = 0;
  for (int32_t i = length - 1; i >= 0; --i) {
    --sum;
    carry += uint64_t{factor[i]} * static_cast<uint32_t>(k) + *sum;
    *sum = carry;
    carry >>= kIntBits;
  }
  return static_cast<int32_t>(carry);
}

// Column by column, adding to a * b the multiple of n that clears the lower half.
void montgomeryMultiply(Object* a, Object* b, Object* n, int32_t length, int64_t inverse, Object* product) {
  JKILN_CHECK(length <= kMaxMontgomeryInts);
  using Number = std::array<Limb, kMaxMontgomeryInts / 2>;
  const size_t count = limbsFor(length);
  Number left;
  Number right;
  Number modulus;
  Number digits;  // First those of the multiple, then those of the result.
  readLimbs(a, length, left.data());
  if (a != b) readLimbs(b, length, right.data());
  readLimbs(n, length, modulus.data());

  const std::span<const Limb> x(left.data(), count);
  const std::span<const Limb> y(a != b ? right.data() : left.data(), count);
  Column column;
  for (size_t k = 0; k < count; ++k) {
    addColumn(column, x, y, k);
    addProducts(column, digits.data(), modulus.data(), k, 0, k);
    digits[k] = column.low() * static_cast<Limb>(inverse);
    column.add(digits[k], modulus[0]);
    column.finish();
  }
  for (size_t k = count; k < 2 * count; ++k) {
    addColumn(column, x, y, k);
    addProducts(column, digits.data(), modulus.data(), k, k - count + 1, count);
    digits[k - count] = column.finish();
  }
  Limb excess = column.low();
  while (excess != 0 || !isLess(digits.data(), modulus.data(), count)) {
    excess -= subtract(digits.data(), modulus.data(), count);
  }
  writeLimbs(digits.data(), product, length);
}

}  // namespace jkiln::jit::leaf
