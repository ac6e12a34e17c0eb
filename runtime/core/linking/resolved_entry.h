#pragma once

#include <atomic>
#include <string_view>

#include "runtime/base/metadata_arena.h"
#include "runtime/base/throws.h"
#include "runtime/threads/thread.h"

// What resolution remembers (JVMS 5.4.3). When threads race to resolve the same thing, all use the outcome of
// the first to finish.
namespace jkiln {

// A LinkageError that later attempts throw again. It holds no object, and so keeps no class alive.
struct ResolutionFailure {
  std::string_view errorClass;
  std::string_view message;
  std::string_view causeClass;  // Empty if there was no cause.
  std::string_view causeMessage;

  // Describes the pending exception. Null if that is no LinkageError, and so a later attempt may succeed.
  static const ResolutionFailure* ofPending(Thread& thread, MetadataArena& arena);
  Thrown rethrow(Thread& thread) const;
};

// The outcome for one entry of a constant pool, or for one call: nothing yet, a failure, or an address in an
// arena. That is a Class, a Field, a Slot, a CallLink or a CallList, by the kind of the entry.
struct ResolvedEntry {
 public:
  // Null unless it was resolved with success.
  template <typename T>
  T* get() const {
    const uint32_t bits = bits_.load(std::memory_order_acquire);
    return (bits & kFailed) != 0 ? nullptr : LowPointer<T>::fromAddress(bits).get();
  }

  bool hasFailed() const { return (bits_.load(std::memory_order_acquire) & kFailed) != 0; }

  // Returns the value that stands, which is null if another thread has recorded a failure.
  template <typename T>
  T* publish(T* value) {
    settle(LowPointer<T>(value).address());
    return get<T>();
  }

  // The outcome, for which `attempt` is called if there is none yet.
  template <typename T, typename Attempt>
  Throws<T*> resolve(Thread& thread, MetadataArena& arena, Attempt attempt) {
    if (bits_.load(std::memory_order_acquire) == 0) {
      const Throws<T*> result = attempt();
      if (!result.threw()) {
        publish(result.value());
      } else if (!yieldToOtherOutcome(thread, arena)) {
        return Thrown{};
      }
    }
    if (T* value = get<T>()) return value;
    return rethrow(thread);
  }

 private:
  static constexpr uint32_t kFailed = 1;

  bool settle(uint32_t bits) {
    uint32_t unresolved = 0;
    return bits_.compare_exchange_strong(unresolved, bits);
  }
  // Records the pending exception as the outcome. If another thread was first, clears it and returns true.
  bool yieldToOtherOutcome(Thread& thread, MetadataArena& arena);
  Thrown rethrow(Thread& thread) const;

  std::atomic<uint32_t> bits_;
};

// The uses of one constant-pool entry that link apart: each opcode for a method, and each invokedynamic
// instruction for a call site.
struct CallList {
  uintptr_t key;
  ResolvedEntry link;
  ResolvedEntry next;

  // The outcome for `key`, which is added to the list that starts at `head` if it is not there.
  static ResolvedEntry& find(ResolvedEntry& head, uintptr_t key, MetadataArena& arena);
};

}  // namespace jkiln
