#include "runtime/base/options.h"

#include <fnmatch.h>

#include <algorithm>

#include "runtime/base/text.h"

namespace jkiln {
namespace {

std::string withDots(std::string_view className) {
  std::string name(className);
  std::ranges::replace(name, '/', '.');
  return name;
}

std::optional<bool> lastDirective(const std::vector<AssertionOptions::Directive>& directives,
                                  std::string_view name) {
  auto found =
      std::ranges::find(directives.rbegin(), directives.rend(), name, &AssertionOptions::Directive::name);
  if (found == directives.rend()) return std::nullopt;
  return found->enabled;
}

}  // namespace

std::optional<size_t> MethodPatterns::findMatch(std::string_view className,
                                                std::string_view methodName) const {
  if (patterns.empty()) return std::nullopt;
  std::string name = withDots(className).append("::").append(methodName);
  const auto found = std::ranges::find_if(patterns, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
  });
  return found != patterns.end() ? std::optional<size_t>(found - patterns.begin()) : std::nullopt;
}

bool AssertionOptions::enabledFor(std::string_view className, bool isBootClass) const {
  std::string name = withDots(className);
  if (auto enabled = lastDirective(classes, name)) return *enabled;
  // The innermost package with a directive decides. The unnamed package encloses no other.
  if (!name.contains('.')) {
    if (auto enabled = lastDirective(packages, "")) return *enabled;
  }
  while (name.contains('.')) {
    name.resize(name.rfind('.'));
    if (auto enabled = lastDirective(packages, name)) return *enabled;
  }
  return isBootClass ? systemDefault : userDefault;
}

std::optional<std::string_view> Options::property(std::string_view name) const {
  auto found = std::ranges::find(properties, name, &Property::name);
  if (found == properties.end()) return std::nullopt;
  return found->value;
}

void Options::setProperty(std::string_view name, std::string_view value) {
  auto found = std::ranges::find(properties, name, &Property::name);
  if (found == properties.end()) {
    properties.push_back({std::string(name), std::string(value)});
  } else {
    found->value = value;
  }
}

bool isFlagOption(std::string_view argument) {
  return argument.starts_with("-XX:+") || argument.starts_with("-XX:-");
}

std::string_view nameOfOption(std::string_view argument) {
  return splitOnce(argument.substr(isFlagOption(argument) ? 5 : 4), '=').first;
}

}  // namespace jkiln
