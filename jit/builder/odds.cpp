#include "jit/builder/odds.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace jkiln::jit {

namespace {

// The profile of all callers weighs as much as so many runs in the context.
constexpr double kPriorRuns = 2;
// A path is ruled out if the survey has missed it so many times, going by how often others take it.
constexpr double kLeastMisses = 40;
constexpr uint64_t kLeastCalls = 20;

double sumOf(std::span<const uint32_t> counts) { return std::accumulate(counts.begin(), counts.end(), 0.0); }

uint32_t countOf(const SeenTypes& seen, ClassId klass) {
  const auto row = std::ranges::find(seen.rows, klass, &SeenTypes::Row::klass);
  return row != seen.rows.end() ? row->count : 0;
}

// The same classes, in the proportions of the survey.
SeenTypes reweighed(SeenTypes usual, const SeenTypes& surveyed) {
  usual.total = usual.nullCount = 0;
  for (SeenTypes::Row& row : usual.rows) {
    row.count = countOf(surveyed, row.klass) + 1;
    usual.total += row.count;
  }
  std::ranges::sort(usual.rows, std::greater(), &SeenTypes::Row::count);
  return usual;
}

}  // namespace

// A survey leaves out nothing of the kind itself, so that it can tell when the context has changed.
bool Odds::rulesOut(double usualShare, double surveyed) const {
  return build_.mayGuessByContext && usualShare * surveyed >= kLeastMisses &&
         !build_.facts.hasFailedIn(context_, DeoptReason::ContextGuess);
}

std::vector<Odds::Way> Odds::ways(std::span<const uint32_t> counts) const {
  std::vector<Way> ways(counts.size());
  std::ranges::copy(counts, (ways | std::views::transform(&Way::weight)).begin());
  if (!readsSurveys()) return ways;
  const std::vector<uint32_t> surveyed = build_.facts.surveyedCounts(context_, Surveyed::Ways);
  const double total = sumOf(surveyed);
  const double usualTotal = sumOf(counts);
  if (surveyed.size() != counts.size() || total == 0 || usualTotal == 0) return ways;
  for (size_t index = 0; index < ways.size(); ++index) {
    const double usualShare = counts[index] / usualTotal;
    ways[index] = {.weight = surveyed[index] + kPriorRuns * usualShare,
                   .isRuledOut = surveyed[index] == 0 && rulesOut(usualShare, total)};
  }
  return ways;
}

double Odds::tripCount(double usual) const {
  if (!readsSurveys()) return usual;
  const std::vector<uint32_t> surveyed = build_.facts.surveyedCounts(context_, Surveyed::Turns);
  if (surveyed.size() != 2) return usual;
  return std::clamp((surveyed[1] + kPriorRuns * usual) / (surveyed[0] + kPriorRuns), 1.0,
                    MethodPlan::kMostTrips);
}

SeenTypes Odds::receivers() const {
  if (!build_.planOf(context_.method).hasProfile()) return {};
  SeenTypes usual = build_.facts.seenTypes(context_.method, context_.bci);
  if (!readsSurveys() || usual.total == 0 || usual.hasOneClass()) return usual;
  SeenTypes surveyed = build_.facts.surveyedTypes(context_);
  if (surveyed.total < kLeastCalls) return usual;
  auto missed = static_cast<double>(usual.total - usual.nullCount);
  for (const SeenTypes::Row& row : surveyed.rows) {
    missed -= countOf(usual, row.klass);
  }
  if (rulesOut(missed / static_cast<double>(usual.total), static_cast<double>(surveyed.total))) {
    surveyed.guess = DeoptReason::ContextGuess;
  } else if (usual.otherCount == 0) {
    return reweighed(usual, surveyed);
  } else {
    ++surveyed.otherCount;
    ++surveyed.total;
  }
  return surveyed;
}

}  // namespace jkiln::jit
