#include "runtime/core/linking/checked_classes.h"

#include <algorithm>
#include <bit>

#include "classfile/bytes.h"

namespace jkiln {

namespace {

// A program may generate new classes for ever.
constexpr size_t kMostNotes = 100'000;

// A batch is a run of keyed texts, and so is a record after its first digest.
void appendKey(std::string& bytes, uint64_t key) {
  bytes.append(reinterpret_cast<const char*>(&key), sizeof key);
}

void appendKeyed(std::string& bytes, uint64_t key, std::string_view text) {
  appendKey(bytes, key);
  const uint32_t length = std::byteswap(static_cast<uint32_t>(text.size()));
  bytes.append(reinterpret_cast<const char*>(&length), sizeof length).append(text);
}

uint64_t takeKey(classfile::ByteReader& reader) {
  const classfile::Bytes bytes = reader.take(sizeof(uint64_t));
  return bytes.empty() ? 0 : classfile::loadLittleEndian<uint64_t>(bytes.data());
}

template <typename Visit>
void forEachKeyed(classfile::ByteReader reader, Visit visit) {
  while (reader.remaining() != 0) {
    const uint64_t key = takeKey(reader);
    visit(key, classfile::asText(reader.take(reader.u4())));
  }
}

}  // namespace

void CheckedClasses::adopt(std::vector<std::string> batches) {
  batches_ = std::move(batches);
  for (const std::string& batch : batches_) {
    forEachKeyed(
        classfile::ByteReader(classfile::asBytes(batch)),
        [&](uint64_t key, std::string_view record) { known_.push_back({key, record, known_.size()}); });
  }
  std::ranges::sort(known_, {}, [](const Entry& entry) { return std::pair(entry.key, ~entry.serial); });
  hasAdopted_.store(true, std::memory_order_release);
}

std::string CheckedClasses::takeBatch() {
  const MutexLock lock(mutex_);
  std::string batch;
  for (const auto& [key, record] : std::exchange(news_, {})) {
    if (find(key) != record) appendKeyed(batch, key, record);
  }
  return batch;
}

std::optional<std::string_view> CheckedClasses::find(uint64_t key) const {
  if (!hasAdopted_.load(std::memory_order_acquire)) return std::nullopt;
  const auto found = std::ranges::lower_bound(known_, key, {}, &Entry::key);
  if (found == known_.end() || found->key != key) return std::nullopt;
  return found->record;
}

void CheckedClasses::note(uint64_t key, std::string record) {
  if (!isRecording_) return;
  const MutexLock lock(mutex_);
  if (notedKeys_.size() < kMostNotes && notedKeys_.insert(key).second)
    news_.emplace_back(key, std::move(record));
}

std::optional<Verification> CheckedClasses::verificationOf(uint64_t fingerprint) const {
  const std::optional<std::string_view> record = find(fingerprint);
  if (!record) return std::nullopt;
  classfile::ByteReader reader(classfile::asBytes(*record));
  Verification verification{.firstDigest = takeKey(reader)};
  forEachKeyed(reader,
               [&](uint64_t digest, std::string_view name) { verification.loads.push_back({name, digest}); });
  return verification;
}

void CheckedClasses::noteVerified(uint64_t fingerprint, const Verification& verification) {
  std::string record;
  appendKey(record, verification.firstDigest);
  for (const auto& [name, digest] : verification.loads) {
    appendKeyed(record, digest, name);
  }
  note(fingerprint, std::move(record));
}

}  // namespace jkiln
