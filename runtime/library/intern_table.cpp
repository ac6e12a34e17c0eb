#include "runtime/library/intern_table.h"

#include <algorithm>
#include <bit>
#include <span>

namespace jkiln {
namespace {

constexpr size_t kFewestBuckets = 64;
constexpr uint32_t kEmpty = UINT32_MAX;

bool isSettled(Narrow string, const Spaces& spaces) {
  const uintptr_t address = addressOf(widen(string));
  return address == 0 || (address < spaces.youngStart() && !spaces.old.mayMove(address));
}

}  // namespace

InternTable::InternTable(RootSet& roots, const Spaces& spaces) : spaces_(spaces) {
  roots.add(RootKind::Weak, *this);
  roots.sweptTable = this;
}

size_t InternTable::beginSweep() {
  for (Shard& shard : shards_) {
    shard.isUnswept = true;
  }
  return shards_.size();
}

void InternTable::sweepPart(size_t part) {
  const MutexLock lock(shards_[part].mutex);
  shards_[part].sweep(spaces_);
}

Object* InternTable::find(const StringContent& content) {
  const uint32_t hash = content.hash();
  Shard& shard = shards_[shardOfKey(hash)];
  const MutexLock lock(shard.mutex);
  return shard.find(content, hash, spaces_);
}

Object* InternTable::findOrAdd(Object* string) {
  const StringContent content = contentOf(string);
  const uint32_t hash = content.hash();
  Shard& shard = shards_[shardOfKey(hash)];
  const MutexLock lock(shard.mutex);
  if (Object* earlier = shard.find(content, hash, spaces_)) return earlier;
  shard.add(string, hash);
  return string;
}

Object* InternTable::Shard::find(const StringContent& content, uint32_t hash, const Spaces& spaces) const {
  if (buckets_.empty()) return nullptr;
  const size_t mask = buckets_.size() - 1;
  for (size_t bucket = hash & mask; buckets_[bucket] != kEmpty; bucket = (bucket + 1) & mask) {
    const Entry entry = entries_[buckets_[bucket]];
    if (entry.hash != hash || entry.string == Narrow::Null) continue;
    if (isUnswept && buckets_[bucket] < settledCount_ && !spaces.old.marks.isMarked(entry.string)) continue;
    if (contentOf(widen(entry.string)) == content) return widen(entry.string);
  }
  return nullptr;
}

void InternTable::Shard::add(Object* string, uint32_t hash) {
  if (entries_.size() >= buckets_.size() / 2) rebuild();
  entries_.push_back({.string = narrow(string), .hash = hash});
  link(entries_.size() - 1);
}

void InternTable::Shard::visit(RootVisitor& visitor, bool isWhole, const Spaces& spaces) {
  if (isWhole) {
    isUnswept = false;
    settledCount_ = 0;
  }
  for (Entry& entry : std::span(entries_).subspan(settledCount_)) {
    Object* string = widen(entry.string);
    visitor.visit(string);
    entry.string = narrow(string);
  }
  while (!isUnswept && settledCount_ < entries_.size() && isSettled(entries_[settledCount_].string, spaces)) {
    ++settledCount_;
  }
}

void InternTable::Shard::sweep(const Spaces& spaces) {
  isUnswept = false;
  size_t deadCount = 0;
  bool anyMayMove = false;
  for (Entry& entry : std::span(entries_).first(settledCount_)) {
    if (entry.string != Narrow::Null && !spaces.old.marks.isMarked(entry.string)) entry.string = Narrow::Null;
    deadCount += entry.string == Narrow::Null ? 1 : 0;
    anyMayMove |= !isSettled(entry.string, spaces);
  }
  if (anyMayMove) {
    const auto moving = std::ranges::partition(std::span(entries_).first(settledCount_),
                                               [&](Entry entry) { return isSettled(entry.string, spaces); });
    settledCount_ -= moving.size();
  }
  if (anyMayMove || deadCount > entries_.size() / 2) rebuild();
}

void InternTable::Shard::link(size_t index) {
  const size_t mask = buckets_.size() - 1;
  size_t bucket = entries_[index].hash & mask;
  while (buckets_[bucket] != kEmpty) {
    bucket = (bucket + 1) & mask;
  }
  buckets_[bucket] = index;
}

void InternTable::Shard::rebuild() {
  const auto isNull = [](Entry entry) { return entry.string == Narrow::Null; };
  settledCount_ -= std::ranges::count_if(std::span(entries_).first(settledCount_), isNull);
  std::erase_if(entries_, isNull);
  entries_.shrink_to_fit();
  buckets_ = std::vector(std::max(std::bit_ceil(entries_.size() * 3), kFewestBuckets), kEmpty);
  for (size_t index = 0; index < entries_.size(); ++index) {
    link(index);
  }
}

}  // namespace jkiln
