#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "jit/policy/credit.h"
#include "jit/policy/policy.h"

namespace jkiln::jit {

// In place of a loop header's bci.
inline constexpr uint32_t kWholeMethod = UINT32_MAX;

// What the Scheduler remembers of a method. The VM and the simulator each say how it runs now.
class MethodHistory : public MethodIdentity {
 public:
  struct Code {
    Level level = Level::Interpreter;
    uint32_t bytes = 0;
  };

  explicit MethodHistory(uint32_t bytecodeBytes) : bytecodeBytes_(bytecodeBytes) {}
  MethodHistory(const MethodHistory&) = delete;
  MethodHistory& operator=(const MethodHistory&) = delete;
  virtual ~MethodHistory() = default;

  virtual Counters counters() const = 0;
  virtual Code codeAt(uint32_t osrBci) const = 0;
  // Called when its first request is made, and when its last one has ended.
  virtual void onBusy(bool /*isBusy*/) {}

  uint32_t bytecodeBytes() const { return bytecodeBytes_; }
  bool isPending(uint32_t osrBci) const {
    return osrBci == kWholeMethod ? whole_.pending.has_value() : loops_.at(osrBci).pending.has_value();
  }

  // Takes what earlier runs did as done in this one. Only the first call counts.
  void inherit(Counters counts, const std::vector<Credit>& credits, uint32_t runs);
  std::vector<Credit> credits() const;

 private:
  friend class Scheduler;

  // The method as a whole, or one loop.
  struct Candidate {
    std::optional<Level> pending;  // It is queued for that, or being compiled.
    bool isRefusedByQuick = false;
    bool isRefusedByLlvm = false;
    bool isRefusedSurvey = false;
    uint32_t setbacks = 0;
    uint32_t unsurveyedBytes = 0;  // Of the quick code that a survey has replaced.

    // Since it last lost its code.
    Counters baseCounts;
    double sampledMillis = 0;
    double uncountedWorkMillis = 0;  // From samples in code that keeps no counts.
    double inheritedMillis = 0;      // The part of `sampledMillis` that is from earlier runs.

    // Fades as samples fall elsewhere.
    double recentMillis = 0;
    double recentAsOf = 0;

    // Of the last wait that was announced.
    std::string_view waitReason;
    double waitValue = 0;
  };

  Candidate& candidateAt(uint32_t osrBci) { return osrBci == kWholeMethod ? whole_ : loops_[osrBci]; }

  const uint32_t bytecodeBytes_;
  Candidate whole_;
  std::map<uint32_t, Candidate> loops_;  // By the header's bci.
  uint32_t pendingCount_ = 0;
  bool hasInherited_ = false;
  uint32_t earlierRuns_ = 0;
  Counters atActivation_;
};

}  // namespace jkiln::jit
