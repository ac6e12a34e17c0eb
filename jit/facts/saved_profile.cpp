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

Site siteOf(const MethodBody& body, const classfile::Instruction& instruction) {
  const uint32_t bci = instruction.bci;
  Site site{.bci = bci};
  const Op op = instruction.op;
  if (instruction.flow() == classfile::Flow::Branch) {
    site.counts = {body.takenCount(bci), body.notTakenCount(bci)};
  } else if (instruction.flow() == classfile::Flow::Switch) {
    for (uint32_t row = 0; row < classfile::SwitchTable(body.code.bytes, bci).size(); ++row) {
      site.counts.push_back(body.caseCount(bci, row));
    }
    site.counts.push_back(body.defaultCount(bci));
  } else if (op == Op::InvokeVirtual || op == Op::InvokeInterface || op == Op::CheckCast ||
             op == Op::InstanceOf) {
    if (body.types(bci) == nullptr) return site;
    const TypeProfile types = *body.types(bci);
    site.counts = {types.otherCount, types.nullCount};
    for (const TypeProfile::Row& row : types.rows) {
      if (row.klass != nullptr && row.count != 0) site.classes.push_back({row.klass->fingerprint, row.count});
    }
  }
  return site;
}

void addTo(Site& site, const Site& other) {
  if (site.counts.size() != other.counts.size()) return;
  for (size_t index = 0; index < site.counts.size(); ++index) {
    addTo(site.counts[index], other.counts[index]);
  }
  for (const SavedProfile::SeenClass& seen : other.classes) {
    const auto same =
        std::ranges::find(site.classes, seen.fingerprint, &SavedProfile::SeenClass::fingerprint);
    if (same != site.classes.end()) {
      addTo(same->count, seen.count);
    } else if (site.classes.size() < TypeProfile().rows.size()) {
      site.classes.push_back(seen);
    } else {
      addTo(site.counts[0], seen.count);
    }
  }
}

}  // namespace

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
      if (Site site = siteOf(body, instruction); !site.counts.empty()) saved.sites.push_back(std::move(site));
    }
    bci = instruction.nextBci();
  }
  for (const MethodBody::Failure* failure = body.failures; failure != nullptr; failure = failure->next) {
    // What was not resolved in time says nothing of another run.
    if (failure->reason != DeoptReason::Unresolved) saved.failures.push_back({failure->bci, failure->reason});
  }
  return saved;
}

void SavedProfile::add(const SavedProfile& other) {
  addTo(calls, other.calls);
  addTo(loops, other.loops);
  std::ranges::transform(reached, other.reached, reached.begin(), std::bit_or());
  for (const Site& site : other.sites) {
    const auto place = std::ranges::lower_bound(sites, site.bci, {}, &Site::bci);
    if (place != sites.end() && place->bci == site.bci) {
      addTo(*place, site);
    } else {
      sites.insert(place, site);
    }
  }
  for (const Failure& failure : other.failures) {
    if (std::ranges::count(failures, failure) == 0) failures.push_back(failure);
  }
}

void SavedProfile::blur() {
  roundToFewBits(calls);
  roundToFewBits(loops);
  for (Site& site : sites) {
    std::ranges::for_each(site.counts, roundToFewBits<uint32_t>);
    std::ranges::for_each(site.classes, roundToFewBits<uint32_t>, &SeenClass::count);
  }
  std::ranges::for_each(credits, roundToFewBits<double>, &Credit::workMillis);
}

const Site* SavedProfile::siteAt(uint32_t bci) const {
  const auto found = std::ranges::lower_bound(sites, bci, {}, &Site::bci);
  return found != sites.end() && found->bci == bci ? &*found : nullptr;
}

}  // namespace jkiln::jit
