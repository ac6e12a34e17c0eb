#include <ucontext.h>

#include <array>

#include "runtime/core/execution/mapped_faults.h"

// Only loads and stores reach memory. One that faults is skipped, after what it does to the general registers
// has been done for it: a load gives zero, and a base that is written back moves on.
namespace jkiln::cpu {
namespace {

class Access {
 public:
  explicit Access(mcontext_t& context)
      : context_(context), word_(*reinterpret_cast<const uint32_t*>(context.pc)) {}

  // The groups are those of the architecture's index of encodings. The scalable vectors' write back nothing.
  void imitate() {
    if (bits(27, 1) == 0 || bits(25, 1) != 0) return;
    switch (bits(28, 2)) {
      case 0: return isVector() ? imitateStructures() : imitateExclusive();
      case 1: return clearIf(!isVector() && bits(22, 2) != 0, 0);  // Ordered, with an unscaled offset.
      case 2: return imitatePair();
      default: return imitateSingle();
    }
  }

 private:
  static constexpr unsigned kZeroRegister = 31;

  unsigned bits(unsigned lowest, unsigned count) const { return word_ >> lowest & ((1U << count) - 1); }
  int64_t signedBits(unsigned lowest, unsigned count) const {
    return static_cast<int32_t>(word_ << (32 - lowest - count)) >> (32 - count);
  }
  bool isVector() const { return bits(26, 1) != 0; }
  bool isLoad() const { return bits(22, 1) != 0; }

  // `lowest` is where the instruction names the register.
  void clearIf(bool condition, unsigned lowest) {
    if (condition && bits(lowest, 5) != kZeroRegister) context_.regs[bits(lowest, 5)] = 0;
  }
  void moveBase(int64_t distance) { context_.regs[bits(5, 5)] += distance; }

  void imitateSingle() {
    const bool hasShortOffset = bits(24, 1) == 0 && bits(21, 1) == 0;
    const bool isAtomic = bits(24, 1) == 0 && bits(21, 1) != 0 && bits(10, 2) == 0;
    if (hasShortOffset && bits(10, 1) != 0) moveBase(signedBits(12, 9));
    clearIf(!isVector() && (isAtomic || bits(22, 2) != 0), 0);
  }

  void imitatePair() {
    const unsigned log2Bytes = 2 + (isVector() ? bits(30, 2) : bits(31, 1));
    if (bits(23, 1) != 0) moveBase(signedBits(15, 7) * (1 << log2Bytes));
    clearIf(!isVector() && isLoad(), 0);
    clearIf(!isVector() && isLoad(), 10);
  }

  // A compare-and-swap is left as if it had succeeded, and so is an exclusive store.
  void imitateExclusive() {
    if (bits(21, 1) != 0) return;
    clearIf(isLoad(), 0);
    clearIf(!isLoad() && bits(23, 1) == 0, 16);
  }

  void imitateStructures() {
    if (bits(23, 1) == 0) return;
    moveBase(bits(16, 5) != kZeroRegister ? static_cast<int64_t>(context_.regs[bits(16, 5)])
                                          : structureBytes());
  }

  int64_t structureBytes() const {
    if (bits(24, 1) == 0) {
      constexpr std::array<int64_t, 16> kRegisterCounts = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
      return kRegisterCounts[bits(12, 4)] * (8 << bits(30, 1));
    }
    const int64_t count = (bits(13, 1) << 1U | bits(21, 1)) + 1;
    const unsigned scale = bits(14, 2);
    return count << (scale == 3 ? bits(10, 2) : scale == 2 ? 2 + bits(10, 1) : scale);
  }

  mcontext_t& context_;
  const uint32_t word_;
};

}  // namespace

bool passAccess(void* context, uintptr_t /*address*/, Detour& /*detour*/) {
  mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
  Access(registers).imitate();
  registers.pc += sizeof(uint32_t);
  return true;
}

bool endDetour(void* /*context*/, Detour& /*detour*/) { return false; }

}  // namespace jkiln::cpu
