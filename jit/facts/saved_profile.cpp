#include "jit/facts/saved_profile.h"

#include <algorithm>
#include <cmath>

#include "classfile/instruction.h"
#include "runtime/model/class.h"
#include "runtime/model/method_body.h"

namespace jkiln::jit {
namespace {

using classfile::Op;
using Site = SavedProfile::Site;
using Tally = SavedProfile::Tally;

// Leaves room for a run's own counts to be added.
constexpr uint64_t kMostCount = uint64_t{1} << 30;

void addTo(uint32_t& count, uint32_t more) { count = std::min(uint64_t{count} + more, kMostCount); }

template <typename Number>
void roundToFewBits(Number& number) {
  constexpr int kKeptBits = 4;
  int exponent = 0;
  const double fraction = std::frexp(std::min<double>(number, kMostCount), &exponent);
  number = static_cast<Number>(std::ldexp(std::round(std::ldexp(fraction, kKeptBits)), exponent - kKeptBits));
}

Tally tallyOf(const TypeProfile types) {
  Tally tally{.counts = {types.otherCount, types.nullCount}};
  for (const TypeProfile::Row& row : types.rows) {
    if (row.klass != nullptr && row.count != 0) tally.classes.push_back({row.klass->fingerprint, row.count});
  }
  return tally;
}

Tally tallyOf(const MethodBody& body, const classfile::Instruction& instruction) {
  const uint32_t bci = instruction.bci;
  if (instruction.flow() == classfile::Flow::Branch)
    return {.counts = {body.takenCount(bci), body.notTakenCount(bci)}};
  Tally tally;
  if (instruction.flow() == classfile::Flow::Switch) {
    for (uint32_t row = 0; row < classfile::SwitchTable(body.code.bytes, bci).size(); ++row) {
      tally.counts.push_back(body.caseCount(bci, row));
    }
    tally.counts.push_back(body.defaultCount(bci));
  }
  const Op op = instruction.op;
  const bool seesClasses =
      op == Op::InvokeVirtual || op == Op::InvokeInterface || op == Op::CheckCast || op == Op::InstanceOf;
  return seesClasses && body.types(bci) != nullptr ? tallyOf(*body.types(bci)) : tally;
}

// `sites` are in the order of `key`.
template <typename Entry, typename Key>
void addTo(std::vector<Entry>& sites, const Entry& site, Key Entry::* key) {
  const auto place = std::ranges::lower_bound(sites, site.*key, {}, key);
  if (place != sites.end() && (*place).*key == site.*key) {
    place->add(site);
  } else {
    sites.insert(place, site);
  }
}

template <typename Entry, typename Key>
const Entry* findIn(const std::vector<Entry>& sites, Key wanted, Key Entry::* key) {
  const auto found = std::ranges::lower_bound(sites, wanted, {}, key);
  return found != sites.end() && (*found).*key == wanted ? &*found : nullptr;
}

void blurCounts(Tally& tally) {
  std::ranges::for_each(tally.counts, roundToFewBits<uint32_t>);
  std::ranges::for_each(tally.classes, roundToFewBits<uint32_t>, &SavedProfile::SeenClass::count);
}

}  // namespace

Tally Tally::of(const Survey::Site& site) {
  if (site.counterCount == 0) return tallyOf(*LowPointer<TypeProfile>::fromAddress(site.address).get());
  const uint32_t* counters = LowPointer<uint32_t>::fromAddress(site.address);
  return {.counts = {counters, counters + site.counterCount}};
}

void Tally::add(const Tally& other) {
  if (counts.empty()) counts.resize(other.counts.size());
  if (counts.size() != other.counts.size()) return;
  for (size_t index = 0; index < counts.size(); ++index) {
    addTo(counts[index], other.counts[index]);
  }
  for (const SeenClass& seen : other.classes) {
    const auto same = std::ranges::find(classes, seen.fingerprint, &SeenClass::fingerprint);
    if (same != classes.end()) {
      addTo(same->count, seen.count);
    } else if (classes.size() < TypeProfile().rows.size()) {
      classes.push_back(seen);
    } else {
      addTo(counts[0], seen.count);
    }
  }
}

SavedProfile SavedProfile::of(const Method& method) {
  const MethodProfile& profile = method.profile;
  SavedProfile saved{.codeBytes = method.codeBytes.load()};
  addTo(saved.calls, profile.calls);
  addTo(saved.loops, profile.loops);
  saved.reached.resize((saved.codeBytes + 7) / 8);
  if (method.body.load() == nullptr) return saved;
  const MethodBody& body = *method.body.load();
  for (uint32_t bci = 0; bci < saved.codeBytes;) {
    const classfile::Instruction instruction = classfile::decode(body.code.bytes, bci);
    if (body.reached(bci)) {
      saved.reached[bci / 8] |= 1U << bci % 8;
      if (Tally tally = tallyOf(body, instruction); !tally.counts.empty())
        saved.sites.push_back({std::move(tally), bci});
    }
    bci = instruction.nextBci();
  }
  for (const MethodBody::Failure* failure = body.failures; failure != nullptr; failure = failure->next) {
    // What was not resolved in time says nothing of another run.
    if (failure->reason != DeoptReason::Unresolved)
      saved.failures.push_back({failure->bci, failure->reason, failure->context});
  }
  for (const Survey* survey = body.surveys; survey != nullptr; survey = survey->older) {
    for (const Survey::Site& site : survey->sites) {
      addTo(saved.surveyed, {Tally::of(site), site.key}, &SurveyedSite::key);
    }
  }
  return saved;
}

void SavedProfile::add(const SavedProfile& other) {
  addTo(calls, other.calls);
  addTo(loops, other.loops);
  std::ranges::transform(reached, other.reached, reached.begin(), std::bit_or());
  for (const Site& site : other.sites) {
    addTo(sites, site, &Site::bci);
  }
  for (const SurveyedSite& site : other.surveyed) {
    addTo(surveyed, site, &SurveyedSite::key);
  }
  for (const Failure& failure : other.failures) {
    if (std::ranges::count(failures, failure) == 0) failures.push_back(failure);
  }
}

void SavedProfile::blur() {
  roundToFewBits(calls);
  roundToFewBits(loops);
  std::ranges::for_each(sites, blurCounts);
  std::ranges::for_each(surveyed, blurCounts);
  std::ranges::for_each(credits, roundToFewBits<double>, &Credit::workMillis);
}

const Site* SavedProfile::siteAt(uint32_t bci) const { return findIn(sites, bci, &Site::bci); }

const SavedProfile::SurveyedSite* SavedProfile::surveyedAt(uint64_t key) const {
  return findIn(surveyed, key, &SurveyedSite::key);
}

}  // namespace jkiln::jit
