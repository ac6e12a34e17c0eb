#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace jkiln {

// The text before and after the first separator; all of it and "" if there is none.
inline std::pair<std::string_view, std::string_view> splitOnce(std::string_view text, char separator) {
  size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, ""};
  return {text.substr(0, at), text.substr(at + 1)};
}

// The parts between separators, less the empty ones.
inline std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    auto [part, rest] = splitOnce(text, separator);
    if (!part.empty()) parts.emplace_back(part);
    text = rest;
  }
  return parts;
}

// Decimal, or hexadecimal after 0x. False unless all of the text is a number that fits.
template <std::integral T>
bool parseNumber(T& number, std::string_view text) {
  const bool isHexadecimal = text.starts_with("0x") || text.starts_with("0X");
  auto [end, error] = isHexadecimal ? std::from_chars(text.begin() + 2, text.end(), number, 16)
                                    : std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

// A number of bytes, with an optional k, m, g or t.
inline bool parseSize(size_t& bytes, std::string_view text) {
  const size_t unit = text.empty() ? std::string_view::npos : std::string_view("kKmMgGtT").find(text.back());
  if (unit == std::string_view::npos) return parseNumber(bytes, text);
  return parseNumber(bytes, text.substr(0, text.size() - 1)) &&
         !__builtin_mul_overflow(bytes, size_t{1024} << (unit / 2 * 10), &bytes);
}

// The parts between the separators that no quotes protect, the empty ones too. The quotes are dropped.
// Nothing if one is not closed.
inline std::optional<std::vector<std::string>> splitQuoted(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  char quote = 0;
  for (const char letter : text) {
    if (quote == 0 && letter == separator) {
      parts.emplace_back();
    } else if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else {
      parts.back() += letter;
    }
  }
  if (quote != 0) return std::nullopt;
  return parts;
}

}  // namespace jkiln
