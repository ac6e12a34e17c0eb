#pragma once

#include <cstdint>

// The processor's rounding, and its treatment of subnormal numbers, belong to a thread. Foreign code changes
// them: a library that is linked with -ffast-math does so as it is loaded.
namespace jkiln {
namespace cpu {

extern const uint64_t kJavaFloatMode;
// Without the flags of exceptions that have occurred.
uint64_t floatMode();
void setFloatMode(uint64_t mode);

}  // namespace cpu

// Java's mode for a scope, and then the one that was before.
class JavaFloatMode {
 public:
  // Reading the mode is slow, and Java code does not change it.
  enum class Within : bool { AnyCode, JavaCode };

  explicit JavaFloatMode(Within within = Within::AnyCode) : within_(within) {
    changeTo(cpu::kJavaFloatMode, earlier_);
  }
  JavaFloatMode(const JavaFloatMode&) = delete;
  JavaFloatMode& operator=(const JavaFloatMode&) = delete;
  ~JavaFloatMode() {
    changeTo(earlier_, within_ == Within::JavaCode ? cpu::kJavaFloatMode : cpu::floatMode());
  }

 private:
  static void changeTo(uint64_t wanted, uint64_t present) {
    if (wanted != present) cpu::setFloatMode(wanted);
  }

  const Within within_;
  const uint64_t earlier_ = cpu::floatMode();
};

}  // namespace jkiln
