#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"

namespace jkiln {

// What the verifier asked of a loader on its way to accepting a class. See Acquaintance for the digests.
struct Verification {
  struct Load {
    std::string_view name;
    uint64_t digest;
  };

  uint64_t firstDigest = 0;
  std::vector<Load> loads;
};

// The class files that have passed the check of their format, and the classes that have been verified, in
// earlier runs and in this one. The code store keeps them, in batches of bytes that belong to one build.
class CheckedClasses : public Part<CheckedClasses> {
 public:
  // Until these two, nothing is noted and nothing is known. The batches are oldest first.
  void startRecording() { isRecording_ = true; }
  void adopt(std::vector<std::string> batches);
  // What has been noted since the last call, and was not known. Empty if there is nothing.
  std::string takeBatch();

  bool isRecording() const { return isRecording_; }

  bool isWellFormed(uint64_t bytesHash) const { return find(bytesHash).has_value(); }
  void noteWellFormed(uint64_t bytesHash) { note(bytesHash, ""); }
  std::optional<Verification> verificationOf(uint64_t fingerprint) const;
  void noteVerified(uint64_t fingerprint, const Verification& verification);

 private:
  struct Entry {
    uint64_t key;
    std::string_view record;
    size_t serial;
  };

  std::optional<std::string_view> find(uint64_t key) const;
  void note(uint64_t key, std::string record);

  std::atomic<bool> isRecording_ = false;
  std::atomic<bool> hasAdopted_ = false;  // From then on the next two never change.
  std::vector<std::string> batches_;
  std::vector<Entry> known_;  // By key, and then newest first.

  Mutex mutex_{LockRank::CheckedClasses};
  std::unordered_set<uint64_t> notedKeys_ GUARDED_BY(mutex_);
  std::vector<std::pair<uint64_t, std::string>> news_ GUARDED_BY(mutex_);
};

}  // namespace jkiln
