#include "runtime/support/event_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include "runtime/support/options.h"
#include "runtime/support/os.h"
#include "runtime/support/warning.h"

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
    {"collected", &LogOptions::verboseGc},
    {"compiled", &LogOptions::printCompilation},
    {"refused", &LogOptions::printCompilation},
    {"deoptimized", &LogOptions::printCompilation},
    {"invalidated", &LogOptions::printCompilation},
    {"evicted", &LogOptions::printCompilation},
    {"restored", &LogOptions::printCompilation},
    {"declined", &LogOptions::printCompilation},
    {"configured", nullptr},
    {"store", nullptr},
    {"decided", nullptr, true},
    {"inlined", nullptr, true},
    {"listed", nullptr},
    {"sampled", nullptr},
    {"counted", nullptr, true},
    {"ended", nullptr},
};
static_assert(std::size(kKinds) == static_cast<size_t>(EventKind::Ended) + 1);

std::atomic<int> logFile = -1;
std::atomic<uint32_t> printedKinds = 0;
int64_t startNanos = 0;

// None of these has a destructor, for threads may still emit while the process exits.
std::mutex fileMutex;
std::array<char, 16 * kKiB> waitingLines;
size_t waitingBytes = 0;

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
  if (logFile < 0) return;
  const std::scoped_lock lock(fileMutex);
  if (logFile < 0) return;
  if (mayWait && waitingBytes + line.size() <= waitingLines.size()) {
    waitingBytes += line.copy(waitingLines.data() + waitingBytes, line.size());
    return;
  }
  std::string lines;
  if (waitingBytes != 0)
    line = lines.assign(waitingLines.data(), std::exchange(waitingBytes, 0)).append(line);
  if (os::writeAll(logFile, line)) return;
  warn("the event log ends here: {}", std::strerror(errno));
  close(logFile.exchange(-1));
}

}  // namespace

std::string openEventLog(const LogOptions& options) {
  startNanos = os::monotonicNanos();
  for (size_t kind = 0; kind < std::size(kKinds); ++kind) {
    if (kKinds[kind].printedBy != nullptr && options.*kKinds[kind].printedBy) printedKinds |= 1U << kind;
  }
  Event::enabledKinds = printedKinds.load();
  if (options.eventLogPath.empty()) return "";

  std::string path = os::expandProcessId(options.eventLogPath);
  logFile = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
  if (logFile < 0) return fmt::format("Cannot create the event log {}: {}", path, std::strerror(errno));
  Event::enabledKinds = ~0U;
  writeToFile(fmt::format("{{\"event\":\"started\",\"ms\":0,\"format\":{},\"pid\":{}}}\n", kEventLogFormat,
                          getpid()));
  return "";
}

void closeEventLog() {
  Event::enabledKinds = 0;
  printedKinds = 0;
  writeToFile("");
  const std::scoped_lock lock(fileMutex);
  if (const int file = logFile.exchange(-1); file >= 0) close(file);
}

bool Event::isPrinted(EventKind kind) { return (printedKinds >> static_cast<unsigned>(kind) & 1) != 0; }

void Event::setPrinted(EventKind kind, bool isPrinted) {
  const uint32_t bit = 1U << static_cast<unsigned>(kind);
  isPrinted ? printedKinds |= bit : printedKinds &= ~bit;
  if (logFile < 0) enabledKinds = printedKinds.load();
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
  const int64_t micros = (os::monotonicNanos() - startNanos) / 1000;
  writeToFile(fmt::format("{{\"event\":\"{}\",\"ms\":{}.{:03}{}}}\n", kKinds[kind].name, micros / 1000,
                          micros % 1000, json_),
              kKinds[kind].mayWait);
  if (isPrinted(kind_)) {
    os::writeAll(STDOUT_FILENO, fmt::format("[{:.3f}s] {}{}\n", static_cast<double>(micros) / 1e6,
                                            kKinds[kind].name, text_));
  }
}

}  // namespace jkiln
