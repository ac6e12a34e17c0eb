#include "runtime/base/event_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "runtime/base/mutex.h"
#include "runtime/base/options.h"
#include "runtime/base/os.h"
#include "runtime/base/warning.h"

namespace jkiln {
namespace {

struct KindInfo {
  std::string_view name;
  bool LogOptions::* printedBy;
  // It is frequent and changes nothing that runs, so it may wait for the next event's system call.
  bool mayWait = false;
};

constexpr KindInfo kKinds[] = {
    {"loaded", &LogOptions::verboseClass},
    {"unloaded", &LogOptions::verboseClass},
    {"redefined", &LogOptions::verboseClass},
    {"collected", &LogOptions::verboseGc},
    {"compiled", &LogOptions::printCompilation},
    {"refused", &LogOptions::printCompilation},
    {"deoptimized", &LogOptions::printCompilation},
    {"invalidated", &LogOptions::printCompilation},
    {"evicted", &LogOptions::printCompilation},
    {"restored", &LogOptions::printCompilation},
    {"declined", &LogOptions::printCompilation},
    {"configured", nullptr},
    {"image", nullptr},
    {"store", nullptr},
    {"verified", nullptr, true},
    {"decided", nullptr, true},
    {"excluded", nullptr, true},
    {"inlined", nullptr, true},
    {"optimized", nullptr, true},
    {"listed", nullptr},
    {"named", nullptr, true},
    {"framed", nullptr, true},
    {"code", nullptr, true},
    {"sampled", nullptr},
    {"counted", nullptr, true},
    {"locked", nullptr, true},
    {"ended", nullptr},
};
static_assert(std::size(kKinds) == static_cast<size_t>(EventKind::Ended) + 1);

// The process's own, for the log is opened before the VM is made, and threads emit while the process exits.
struct Log {
  std::atomic<int> file = -1;
  std::atomic<uint32_t> printedKinds = 0;
  int64_t startNanos = 0;

  Mutex mutex{LockRank::EventLog};
  std::vector<char> waitingLines GUARDED_BY(mutex);
};

Log& theLog() {
  static constinit Log log;
  return log;
}

bool isPlainAscii(char byte) { return static_cast<int8_t>(byte) >= ' ' && byte != '"' && byte != '\\'; }

// The length of the sequence, or run of ASCII, at the start of `text` if JSON can hold it as it is, else 0.
size_t plainSequenceLength(std::string_view text) {
  auto byte = [&](size_t index) { return index < text.size() ? static_cast<uint8_t>(text[index]) : 0; };
  auto within = [&](size_t index, int low, int high) { return byte(index) >= low && byte(index) <= high; };
  if (byte(0) < 0x80) return std::ranges::find_if_not(text, isPlainAscii) - text.begin();
  // The well-formed sequences of Unicode's table 3-7.
  if (within(0, 0xC2, 0xDF)) return within(1, 0x80, 0xBF) ? 2 : 0;
  int low = byte(0) == 0xE0 ? 0xA0 : byte(0) == 0xF0 ? 0x90 : 0x80;
  int high = byte(0) == 0xED ? 0x9F : byte(0) == 0xF4 ? 0x8F : 0xBF;
  if (!within(0, 0xE0, 0xF4) || !within(1, low, high) || !within(2, 0x80, 0xBF)) return 0;
  if (byte(0) < 0xF0) return 3;
  return within(3, 0x80, 0xBF) ? 4 : 0;
}

// Modified UTF-8 spells NUL and each surrogate in ways that UTF-8 forbids; they become \u escapes.
void appendJsonString(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    size_t length = 0;
    while (const size_t more = plainSequenceLength(text.substr(length))) {
      length += more;
    }
    if (length != 0) {
      out += text.substr(0, length);
    } else if (text[0] == '"' || text[0] == '\\') {
      out += {'\\', text[0]};
      length = 1;
    } else if (text.starts_with("\xC0\x80")) {
      out += "\\u0000";
      length = 2;
    } else if (text.size() >= 3 && text[0] == '\xED' && (text[1] & 0xE0) == 0xA0 &&
               (text[2] & 0xC0) == 0x80) {
      out += fmt::format("\\u{:04x}", 0xD000 | (text[1] & 0x3F) << 6 | (text[2] & 0x3F));
      length = 3;
    } else {
      auto byte = static_cast<uint8_t>(text[0]);
      out += fmt::format("\\u{:04x}", byte < 0x20 ? byte : 0xFFFD);
      length = 1;
    }
    text.remove_prefix(length);
  }
  out += '"';
}

void appendKey(std::string& out, std::string_view key) {
  constexpr size_t kUsualBytes = 320;
  out.reserve(kUsualBytes);
  out.append(",\"").append(key).append("\":");
}

// A log that cannot be written is given up.
void writeToFile(std::string_view line, bool mayWait = false) {
  constexpr size_t kMostWaitingBytes = 16 * kKiB;
  Log& log = theLog();
  if (log.file < 0) return;
  const MutexLock lock(log.mutex);
  if (log.file < 0) return;
  log.waitingLines.insert(log.waitingLines.end(), line.begin(), line.end());
  if (mayWait && log.waitingLines.size() <= kMostWaitingBytes) return;
  const bool isWritten = os::writeAll(log.file, {log.waitingLines.data(), log.waitingLines.size()});
  log.waitingLines.clear();
  if (isWritten) return;
  warn("the event log ends here: {}", std::strerror(errno));
  close(log.file.exchange(-1));
}

}  // namespace

std::string openEventLog(const LogOptions& options) {
  theLog().startNanos = os::monotonicNanos();
  for (size_t kind = 0; kind < std::size(kKinds); ++kind) {
    if (kKinds[kind].printedBy != nullptr && options.*kKinds[kind].printedBy)
      theLog().printedKinds |= 1U << kind;
  }
  Event::enabledKinds = theLog().printedKinds.load();
  if (options.eventLogPath.empty()) return "";

  std::string path = os::expandProcessId(options.eventLogPath);
  theLog().file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
  if (theLog().file < 0) return fmt::format("Cannot create the event log {}: {}", path, std::strerror(errno));
  Event::enabledKinds = ~0U;
  writeToFile(fmt::format("{{\"event\":\"started\",\"ms\":0,\"format\":{},\"pid\":{}}}\n", kEventLogFormat,
                          getpid()));
  return "";
}

void closeEventLog() {
  Event::enabledKinds = 0;
  theLog().printedKinds = 0;
  writeToFile("");
  const MutexLock lock(theLog().mutex);
  if (const int file = theLog().file.exchange(-1); file >= 0) close(file);
}

bool Event::isPrinted(EventKind kind) {
  return (theLog().printedKinds >> static_cast<unsigned>(kind) & 1) != 0;
}

void Event::setPrinted(EventKind kind, bool isPrinted) {
  const uint32_t bit = 1U << static_cast<unsigned>(kind);
  isPrinted ? theLog().printedKinds |= bit : theLog().printedKinds &= ~bit;
  if (theLog().file < 0) enabledKinds = theLog().printedKinds.load();
}

Event& Event::add(std::string_view key, std::string_view text) {
  if (!enabled(kind_)) return *this;
  appendKey(json_, key);
  appendJsonString(json_, text);
  addText(key, text);
  return *this;
}

Event& Event::add(std::string_view key, double number) {
  if (!std::isfinite(number)) return addLiteral(key, "null");
  constexpr int kDigits = 6;
  std::array<char, 16> text{};
  const char* end = std::to_chars(text.begin(), text.end(), number, std::chars_format::general, kDigits).ptr;
  return addLiteral(key, {text.data(), end});
}

Event& Event::add(Level level) {
  add("tier", tierOf(level));
  if (level == Level::Surveying) return add("surveying", true);
  return level == Level::Profiling ? add("profiling", true) : *this;
}

Event& Event::add(std::string_view key, std::span<const Event> rows) {
  std::string array = "[";
  for (const Event& row : rows) {
    if (row.json_.empty()) continue;
    array.append(array.size() == 1 ? "{" : ",{").append(row.json_, 1).append("}");
  }
  return addLiteral(key, array += ']');
}

Event& Event::addLiteral(std::string_view key, std::string_view literal) {
  if (!enabled(kind_)) return *this;
  appendKey(json_, key);
  json_ += literal;
  addText(key, literal);
  return *this;
}

// The first field is the event's subject, which needs no label.
void Event::addText(std::string_view key, std::string_view value) {
  if (!isPrinted(kind_)) return;
  text_ += text_.empty() ? fmt::format(" {}", value) : fmt::format(" {}={}", key, value);
}

void Event::emit() const {
  if (!enabled(kind_)) return;
  auto kind = static_cast<size_t>(kind_);
  const int64_t micros = (os::monotonicNanos() - theLog().startNanos) / 1000;
  writeToFile(fmt::format("{{\"event\":\"{}\",\"ms\":{}.{:03}{}}}\n", kKinds[kind].name, micros / 1000,
                          micros % 1000, json_),
              kKinds[kind].mayWait);
  if (isPrinted(kind_)) {
    os::writeAll(STDOUT_FILENO, fmt::format("[{:.3f}s] {}{}\n", static_cast<double>(micros) / 1e6,
                                            kKinds[kind].name, text_));
  }
}

}  // namespace jkiln
