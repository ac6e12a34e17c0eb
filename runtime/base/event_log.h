#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/base/level.h"

// The record of what the VM did and why: JSON Lines for programs, and the same events as text for people.
// docs/event-log.md lists the fields of each kind.
//
//   if (Event::enabled(EventKind::Compiled)) {
//     Event(EventKind::Compiled).add("method", name).add(Level::Llvm).add("codeBytes", size).emit();
//   }

namespace jkiln {

struct LogOptions;

// Raised when a field changes its meaning or goes away.
inline constexpr int kEventLogFormat = 1;

enum class EventKind : uint8_t {
  // -verbose:class. Fields: class, source.
  Loaded,
  Unloaded,
  Redefined,
  // -verbose:gc
  Collected,
  // -XX:+PrintCompilation. The first field is the method.
  Compiled,
  Refused,
  Deoptimized,
  Invalidated,
  Evicted,
  Restored,
  Declined,
  // Only in the file.
  Configured,
  Image,
  Store,
  Verified,
  Decided,
  Excluded,
  Inlined,
  Optimized,
  Listed,
  Named,
  Framed,
  Code,
  Sampled,
  Counted,
  Locked,
  Ended,
};

// Starts logging, before any other thread runs. Returns a message if the file cannot be created, else "".
[[nodiscard]] std::string openEventLog(const LogOptions& options);
void closeEventLog();

// One event being described. Any thread may emit one, in any state: it touches no heap and waits for no
// safepoint.
class Event {
 public:
  static bool enabled(EventKind kind) {
    return (enabledKinds.load(std::memory_order_relaxed) >> static_cast<unsigned>(kind) & 1) != 0;
  }

  // Whether the kind goes to the standard output. The management beans can change that.
  static bool isPrinted(EventKind kind);
  static void setPrinted(EventKind kind, bool isPrinted);

  explicit Event(EventKind kind) : kind_(kind) {}

  // Text is UTF-8 or modified UTF-8.
  Event& add(std::string_view key, std::string_view text);
  Event& add(std::string_view key, double number);
  // As `tier`, and `profiling` if it is.
  Event& add(Level level);
  // An array of objects, each with the fields of an event that is not itself emitted.
  Event& add(std::string_view key, std::span<const Event> rows);

  template <std::integral T>
  Event& add(std::string_view key, T value) {
    if constexpr (std::same_as<T, bool>) {
      return addLiteral(key, value ? "true" : "false");
    } else {
      return addLiteral(key, std::to_string(value));
    }
  }

  // Writes the event at once, or for the most frequent kinds with the next. Does nothing if it is not
  // enabled.
  void emit() const;

 private:
  friend std::string openEventLog(const LogOptions& options);
  friend void closeEventLog();

  Event& addLiteral(std::string_view key, std::string_view literal);
  void addText(std::string_view key, std::string_view value);

  static inline std::atomic<uint32_t> enabledKinds = 0;

  EventKind kind_;
  std::string json_;
  std::string text_;
};

}  // namespace jkiln
