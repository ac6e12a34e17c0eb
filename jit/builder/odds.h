#pragma once

#include <vector>

#include "jit/builder/build.h"

namespace jkiln::jit {

// What to expect of an instruction in one calling context: the profile of all its callers, corrected by what
// surveys have seen there.
class Odds {
 public:
  struct Way {
    double weight;
    bool isRuledOut;  // It is taken elsewhere, and may be guessed not to be here.
  };

  Odds(Build& build, const Context& context) : build_(build), context_(context) {}

  // Of a branch or a switch, whose profile has these counts.
  std::vector<Way> ways(std::span<const uint32_t> counts) const;
  double tripCount(double usual) const;
  SeenTypes receivers() const;

 private:
  bool readsSurveys() const { return build_.usesProfile && build_.level >= Level::Surveying; }
  // Whether to guess that something will not happen, which a survey of that length has not seen.
  bool rulesOut(double usualShare, double surveyed) const;

  Build& build_;
  const Context context_;
};

}  // namespace jkiln::jit
