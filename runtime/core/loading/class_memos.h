#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"

namespace jkiln {

// What earlier runs have found out about classes: that a file is well formed, how a class was verified, and
// which class the library generates for a method handle. A memo's key is a hash of all that it depends on.
// The boot image holds some for every program, and the code store those of this one.
class ClassMemos : public Part<ClassMemos> {
 public:
  struct Memo {
    uint64_t key;
    std::string_view text;
  };

  // They are in the order of their keys.
  explicit ClassMemos(std::span<const Memo> ofImage = {}) : ofImage_(ofImage) {}

  std::optional<std::string_view> find(uint64_t key) const;

  // Until then, what is noted is dropped.
  void startRecording() { isRecording_ = true; }
  bool isRecording() const { return isRecording_; }
  void note(uint64_t key, std::string text);

  // A batch is a run of memos, and belongs to one build. These are oldest first. Only once.
  void adopt(std::vector<std::string> batches);
  // What has been noted since the last call, and was not known. Empty if there is nothing.
  std::string takeBatch();

  // The form of a batch, which a memo's own text may have too.
  static void append(std::string& batch, Memo memo);
  static std::vector<Memo> split(std::string_view batch);

 private:
  const std::span<const Memo> ofImage_;
  std::atomic<bool> isRecording_ = false;
  std::atomic<bool> hasAdopted_ = false;  // From then on the next two never change.
  std::vector<std::string> batches_;
  std::vector<Memo> adopted_;  // By key, the newest of each.

  Mutex mutex_{LockRank::ClassMemos};
  std::unordered_set<uint64_t> notedKeys_ GUARDED_BY(mutex_);
  std::vector<std::pair<uint64_t, std::string>> news_ GUARDED_BY(mutex_);
};

}  // namespace jkiln
