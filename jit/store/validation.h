#pragma once

#include <optional>
#include <string>

#include "jit/store/records.h"

// Whether stored code is right for this process: it is, if the same questions get the same answers.
namespace jkiln::jit {

class Inquiry;
class VmFacts;

Evidence evidenceOf(const VmFacts& facts);

// Why stored code is not installed.
struct Objection {
  static constexpr std::string_view kNotYetKnown = "not-yet-known";

  std::string_view reason;  // As in the event log.
  std::string subject = {};
  const Field* varyingField = nullptr;  // The static final whose value is to blame, if one is.

  bool mayPass() const { return reason == kNotYetKnown; }
};

// Asks each question again. With no objection, the ids in the code are those of `inquiry`, which must be new.
// The thread is in the Native state.
std::optional<Objection> validate(Thread& thread, const Evidence& evidence, Inquiry& inquiry);

// A quick test of whether validation is worth trying: the index of the first class from `start` on that is
// not ready yet, or else their number. The thread is in the Java state.
size_t firstAwaitedClass(const Evidence& evidence, size_t start);

}  // namespace jkiln::jit
