#pragma once

#include <cstdint>
#include <vector>

#include "jit/policy/credit.h"
#include "runtime/abi/deopt_reason.h"
#include "runtime/model/member.h"

namespace jkiln::jit {

// What a method did in earlier runs. It holds no address, and every later build can read it.
struct SavedProfile {
  struct SeenClass {
    uint64_t fingerprint = 0;
    uint32_t count = 0;
  };

  // An instruction that counts.
  struct Site {
    uint32_t bci = 0;
    // Of a branch: taken and not taken. Of a switch: each row, then the default. Of an instruction that
    // records classes: the others, and the nulls.
    std::vector<uint32_t> counts;
    std::vector<SeenClass> classes;
  };

  struct Failure {
    uint32_t bci = 0;
    DeoptReason reason = DeoptReason::Unreached;

    bool operator==(const Failure&) const = default;
  };

  // That of this run. The thread is in the Java state, and the method's class is linked.
  static SavedProfile of(const Method& method);

  // Adds all but the credits, of a profile of the same code.
  void add(const SavedProfile& other);
  // Rounds every figure, for an exact count may be a number that the run has computed, such as the bound of a
  // loop.
  void blur();

  bool wasReached(uint32_t bci) const { return (reached[bci / 8] >> bci % 8 & 1) != 0; }
  // Null if it has counted nothing.
  const Site* siteAt(uint32_t bci) const;

  uint32_t codeBytes = 0;
  uint32_t calls = 0;
  uint32_t loops = 0;
  std::vector<uint8_t> reached;  // A bit for each byte of the code.
  std::vector<Site> sites;       // By rising bci.
  std::vector<Failure> failures;
  std::vector<Credit> credits;
};

// What earlier runs tell a compilation. Any thread may ask, in the Native state.
class PastRuns {
 public:
  // Null if there is none. It lasts as long as the process.
  virtual const SavedProfile* profileOf(const Method& method) = 0;
  // Whether a static final field was seen to hold something else than stored code had folded in.
  virtual bool varies(const Field& field) = 0;

 protected:
  ~PastRuns() = default;
};

}  // namespace jkiln::jit
