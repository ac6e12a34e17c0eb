#include "runtime/library/intern_table.h"

#include <algorithm>
#include <bit>
#include <span>

namespace jkiln {
namespace {

constexpr size_t kFewestBuckets = 64;
constexpr uint32_t kEmpty = UINT32_MAX;

}  // namespace

Object* InternTable::find(const StringContent& content) {
  const uint32_t hash = content.hash();
  Shard& shard = shards_[shardOfKey(hash)];
  const MutexLock lock(shard.mutex);
  return shard.find(content, hash);
}

Object* InternTable::findOrAdd(Object* string) {
  const StringContent content = contentOf(string);
  const uint32_t hash = content.hash();
  Shard& shard = shards_[shardOfKey(hash)];
  const MutexLock lock(shard.mutex);
  if (Object* earlier = shard.find(content, hash)) return earlier;
  shard.add(string, hash);
  return string;
}

Object* InternTable::Shard::find(const StringContent& content, uint32_t hash) const {
  if (buckets_.empty()) return nullptr;
  const size_t mask = buckets_.size() - 1;
  for (size_t bucket = hash & mask; buckets_[bucket] != kEmpty; bucket = (bucket + 1) & mask) {
    const Entry entry = entries_[buckets_[bucket]];
    if (entry.hash == hash && entry.string != Narrow::Null && contentOf(widen(entry.string)) == content)
      return widen(entry.string);
  }
  return nullptr;
}

void InternTable::Shard::add(Object* string, uint32_t hash) {
  if (entries_.size() >= buckets_.size() / 2) rebuild();
  entries_.push_back({.string = narrow(string), .hash = hash});
  link(entries_.size() - 1);
}

void InternTable::Shard::visit(RootVisitor& visitor, uintptr_t youngStart) {
  for (Entry& entry : std::span(entries_).subspan(youngStart == 0 ? 0 : oldCount_)) {
    Object* string = widen(entry.string);
    visitor.visit(string);
    entry.string = narrow(string);
  }
  const auto isOld = [&](Entry entry) {
    return reinterpret_cast<uintptr_t>(widen(entry.string)) < youngStart;
  };
  while (oldCount_ < entries_.size() && isOld(entries_[oldCount_])) {
    ++oldCount_;
  }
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
  const auto isDead = [](Entry entry) { return entry.string == Narrow::Null; };
  oldCount_ -= std::ranges::count_if(std::span(entries_).first(oldCount_), isDead);
  std::erase_if(entries_, isDead);
  buckets_ = std::vector(std::max(std::bit_ceil(entries_.size() * 3), kFewestBuckets), kEmpty);
  for (size_t index = 0; index < entries_.size(); ++index) {
    link(index);
  }
}

}  // namespace jkiln
