#include "jit/policy/parameters.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "runtime/base/text.h"

namespace jkiln::jit {

Parameters::Parameters(std::string_view list) {
  for (const std::string& item : split(list, ',')) {
    const auto [key, value] = splitOnce(item, '=');
    given_[std::string(key)] = value;
  }
}

std::string Parameters::text(std::string_view key) {
  known_.push_back(key);
  const auto found = given_.find(key);
  return found != given_.end() ? found->second : "";
}

double Parameters::number(std::string_view key, double byDefault) {
  const std::string value = text(key);
  if (!given_.contains(key)) return byDefault;
  double number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error == std::errc() && end == value.data() + value.size() && number > 0 && std::isfinite(number)) {
    return number;
  }
  complain(fmt::format("'{}' needs a positive number, not '{}'", key, value));
  return byDefault;
}

bool Parameters::flag(std::string_view key, bool byDefault) {
  const std::string value = text(key);
  if (value == "on" || value == "off") return value == "on";
  if (given_.contains(key)) complain(fmt::format("'{}' is on or off, not '{}'", key, value));
  return byDefault;
}

void Parameters::complain(std::string message) {
  if (complaint_.empty()) complaint_ = std::move(message);
}

std::string Parameters::problem() const {
  if (known_.empty() && !complaint_.empty()) return complaint_;
  for (const auto& [key, value] : given_) {
    if (std::ranges::find(known_, key) == known_.end()) {
      return fmt::format("there is no key '{}'; the keys are {}", key, fmt::join(known_, ", "));
    }
  }
  return complaint_;
}

}  // namespace jkiln::jit
