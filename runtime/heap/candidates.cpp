#include "runtime/heap/candidates.h"

#include <algorithm>

#include "runtime/heap/barrier.h"

namespace jkiln {
namespace {

constexpr size_t kRecorderEntries = 512;
// A region that more cards refer to is left where it is. So its cards take at most an eighth of its size.
constexpr size_t kMostCards = 8192;
// What one worker takes, with every access a cache miss.
constexpr size_t kNanosPerByte = 2;
constexpr size_t kNanosPerCard = 200;

}  // namespace

void Candidates::Recorder::add(uintptr_t target, uintptr_t slot) {
  const std::pair entry(old_.regions.at(target).candidateIndex, static_cast<uint32_t>(slot >> kCardShift));
  if (!noted_.empty() && noted_.back() == entry) return;
  noted_.push_back(entry);
  if (noted_.size() == kRecorderEntries) flush();
}

void Candidates::Recorder::flush() {
  if (noted_.empty()) return;
  const MutexLock lock(candidates_.mutex_);
  for (const auto [index, card] : noted_) {
    Candidate& candidate = candidates_.all_[index];
    if (old_.regions.stateOf(candidate.region) != RegionState::Candidate) continue;
    candidate.cards.push_back(card);
    if (candidate.cards.size() == kMostCards) candidates_.drop(candidate);
  }
  noted_.clear();
}

void Candidates::choose(size_t mostUsedBytes, double mostShare) {
  all_.clear();
  next_ = 0;
  Regions& regions = old_.regions;
  forEachRegionPart(old_.extent(), [&](Range region) {
    if (regions.stateOf(region.start) == RegionState::Used &&
        regions.at(region.start).usedBytes <= mostUsedBytes)
      all_.push_back({.region = region.start});
  });
  const size_t count = std::min(
      all_.size(), static_cast<size_t>(static_cast<double>(regions.takenBytes()) * mostShare) / kRegionBytes);
  std::ranges::nth_element(all_, all_.begin() + count, {},
                           [&](const Candidate& each) { return regions.at(each.region).usedBytes; });
  all_.resize(count);
  // In this order, an object that reaches into a candidate has mostly left before that does.
  std::ranges::sort(all_, {}, &Candidate::region);
  for (size_t index = 0; index < all_.size(); ++index) {
    regions.setState(all_[index].region, RegionState::Candidate);
    regions.at(all_[index].region).candidateIndex = index;
    old_.withdrawHolesOf(all_[index].region);
  }
}

void Candidates::drop(Candidate& candidate) {
  // The sweep may have freed it.
  if (old_.regions.stateOf(candidate.region) == RegionState::Candidate)
    old_.regions.setState(candidate.region, RegionState::Used);
  candidate.cards = std::vector<uint32_t>();
}

void Candidates::dropAll() {
  for (; !empty(); ++next_) {
    drop(all_[next_]);
  }
}

Range Candidates::objectsOf(Range region) const {
  Range objects = region;
  old_.forEachObjectOn({region.start, region.start + kCardBytes},
                       [&](Object* object, const Class* /*klass*/) {
                         if (addressOf(object) < region.start) objects.start = rangeOf(object).end;
                       });
  old_.forEachObjectOn({region.end - kCardBytes, region.end}, [&](Object* object, const Class* /*klass*/) {
    objects.end = std::max(objects.end, rangeOf(object).end);
  });
  return objects;
}

size_t Candidates::condemn(int64_t nanos, size_t mostBytes, std::span<const Range> pinned) {
  size_t bytes = 0;
  for (; !empty() && nanos > 0; drop(all_[next_++])) {
    const Candidate& candidate = all_[next_];
    if (old_.regions.stateOf(candidate.region) != RegionState::Candidate) continue;
    const Range region{candidate.region, candidate.region + kRegionBytes};
    const Range objects = objectsOf(region);
    if (objects.start >= region.end || objects.end > region.end + kRegionBytes ||
        std::ranges::any_of(pinned, [&](Range array) { return region.holds(array.start); }))
      continue;
    const size_t usedBytes = old_.regions.at(region.start).usedBytes + (objects.end - region.end);
    if (bytes + usedBytes > mostBytes && bytes != 0) break;
    if (usedBytes > mostBytes) continue;

    bytes += usedBytes;
    nanos -= static_cast<int64_t>(usedBytes * kNanosPerByte + candidate.cards.size() * kNanosPerCard);
    old_.regions.setState(region.start, RegionState::Condemned);
    for (const uint32_t card : candidate.cards) {
      const uintptr_t address = uintptr_t{card} << kCardShift;
      if (old_.holds(address) && old_.regions.stateOf(address) != RegionState::Data)
        *cardOf(address) = kDirtyCard;
    }
    // References within a region are not remembered, but an object that reaches into it stays.
    writeBarrier(objectAt(region.start), objects.start - region.start);
    if (!condemned_.empty() && condemned_.back().regions.end == region.start) {
      condemned_.back().regions.end = region.end;
      condemned_.back().objects.end = objects.end;
    } else {
      condemned_.push_back({region, objects});
    }
  }
  return bytes;
}

void Candidates::freeCondemned() {
  for (const Condemned& each : std::exchange(condemned_, {})) {
    old_.vacate(each.regions, each.objects);
  }
}

}  // namespace jkiln
