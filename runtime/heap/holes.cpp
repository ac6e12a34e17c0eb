#include "runtime/heap/holes.h"

#include <bit>

namespace jkiln {
namespace {

constexpr size_t kSmallestHoleBytes = 64;

}  // namespace

void Holes::add(Range hole) {
  if (hole.bytes() < kSmallestHoleBytes) return;
  noteListed(hole.start, hole.bytes());
  if (hole.bytes() >> kLargeShift != 0)
    return large_[std::bit_width(hole.bytes()) - 1 - kLargeShift].push_back(hole);

  HoleChain::linkOf(hole.start) = 0;
  if (regionStartOf(lastOfNewestChain_) == regionStartOf(hole.start)) {
    HoleChain::linkOf(lastOfNewestChain_) = hole.start;
    chains_.back().bytes += hole.bytes();
  } else {
    chains_.push_back({hole.start, hole.bytes()});
  }
  lastOfNewestChain_ = hole.start;
}

void Holes::putBack(HoleChain chain) {
  if (chain.empty()) return;
  noteListed(chain.first, chain.bytes);
  chains_.push_front(chain);
}

HoleChain Holes::takeChain() {
  lastOfNewestChain_ = 0;
  while (!chains_.empty()) {
    const HoleChain chain = chains_.front();
    chains_.pop_front();
    if (noteTaken(chain.first, chain.bytes)) return chain;
  }
  return {};
}

Range Holes::takeLarge(size_t leastBytes) {
  for (std::deque<Range>& holes : large_) {
    while (!holes.empty() && holes.front().bytes() >= leastBytes) {
      const Range hole = holes.front();
      holes.pop_front();
      if (noteTaken(hole.start, hole.bytes())) return hole;
    }
  }
  return {};
}

void Holes::noteListed(uintptr_t address, size_t bytes) {
  regions_.at(address).holeBytes += bytes;
  bytes_.store(this->bytes() + bytes, std::memory_order_relaxed);
}

bool Holes::noteTaken(uintptr_t address, size_t bytes) {
  Region& region = regions_.at(address);
  if (region.holeBytes == 0) return false;
  region.holeBytes -= bytes;
  bytes_ -= bytes;
  return true;
}

void Holes::withdraw(uintptr_t region) { bytes_ -= std::exchange(regions_.at(region).holeBytes, 0); }

void Holes::clear() {
  chains_.clear();
  lastOfNewestChain_ = 0;
  for (std::deque<Range>& holes : large_) {
    holes.clear();
  }
  bytes_ = 0;
}

}  // namespace jkiln
