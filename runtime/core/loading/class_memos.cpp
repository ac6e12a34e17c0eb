#include "runtime/core/loading/class_memos.h"

#include <algorithm>
#include <bit>

#include "classfile/bytes.h"

namespace jkiln {

namespace {

using Memo = ClassMemos::Memo;

// A program may generate new classes for ever.
constexpr size_t kMostNotes = 100'000;

std::optional<std::string_view> search(std::span<const Memo> memos, uint64_t key) {
  const auto found = std::ranges::lower_bound(memos, key, {}, &Memo::key);
  if (found == memos.end() || found->key != key) return std::nullopt;
  return found->text;
}

void appendWord(std::string& bytes, uint32_t word) {
  word = std::byteswap(word);
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

}  // namespace

std::optional<std::string_view> ClassMemos::find(uint64_t key) const {
  if (hasAdopted_.load(std::memory_order_acquire)) {
    if (const auto text = search(adopted_, key)) return text;
  }
  return search(ofImage_, key);
}

void ClassMemos::note(uint64_t key, std::string text) {
  if (!isRecording_) return;
  const MutexLock lock(mutex_);
  if (notedKeys_.size() < kMostNotes && notedKeys_.insert(key).second)
    news_.emplace_back(key, std::move(text));
}

void ClassMemos::adopt(std::vector<std::string> batches) {
  batches_ = std::move(batches);
  std::vector<std::pair<Memo, size_t>> aged;
  for (const std::string& batch : batches_) {
    for (const Memo memo : split(batch)) {
      aged.emplace_back(memo, SIZE_MAX - aged.size());
    }
  }
  std::ranges::sort(aged, {}, [](const auto& entry) { return std::pair(entry.first.key, entry.second); });
  for (const auto& [memo, age] : aged) {
    if (adopted_.empty() || adopted_.back().key != memo.key) adopted_.push_back(memo);
  }
  hasAdopted_.store(true, std::memory_order_release);
}

std::string ClassMemos::takeBatch() {
  const MutexLock lock(mutex_);
  std::string batch;
  for (const auto& [key, text] : std::exchange(news_, {})) {
    if (find(key) != text) append(batch, {key, text});
  }
  return batch;
}

void ClassMemos::append(std::string& batch, Memo memo) {
  appendWord(batch, memo.key >> 32);
  appendWord(batch, memo.key);
  appendWord(batch, memo.text.size());
  batch += memo.text;
}

std::vector<Memo> ClassMemos::split(std::string_view batch) {
  std::vector<Memo> memos;
  for (classfile::ByteReader reader(classfile::asBytes(batch)); reader.remaining() != 0;) {
    const uint64_t high = reader.u4();
    const uint64_t key = high << 32 | reader.u4();
    memos.push_back({key, classfile::asText(reader.take(reader.u4()))});
  }
  return memos;
}

}  // namespace jkiln
