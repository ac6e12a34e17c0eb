#pragma once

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

}  // namespace jkiln
