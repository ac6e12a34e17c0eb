#include "tools/lab/run_log.h"

#include <algorithm>
#include <numeric>

namespace jkiln::lab {
namespace {

// `name` is package.Class::method(descriptor).
bool matches(std::string_view name, std::string_view holder, std::string_view member) {
  const size_t colons = name.find("::");
  if (colons == std::string_view::npos) return false;
  const std::string_view ownHolder = name.substr(0, colons);
  const std::string_view ownMember = name.substr(colons + 2);
  const bool isHolder =
      holder.empty() || ownHolder == holder || ownHolder.ends_with("." + std::string(holder));
  return isHolder && (ownMember == member || ownMember.substr(0, ownMember.find('(')) == member);
}

}  // namespace

double MethodLog::totalMillis() const { return std::reduce(sampledMillis.begin(), sampledMillis.end()); }

Level MethodLog::bestLevel() const {
  Level best = Level::Interpreter;
  for (const Compilation* compilation : compilations) {
    if (!compilation->isRefused) best = std::max(best, compilation->level);
  }
  return best;
}

double MethodLog::compileMillis() const {
  double total = 0;
  for (const Compilation* compilation : compilations) {
    total += compilation->compileMillis();
  }
  return total;
}

size_t MethodLog::finalPlace() const {
  if (sampledMillis[kNative] > 0) return kNative;
  std::array<Level, 2> last{};  // Of the whole method, and the best of its loops.
  for (const Compilation* compilation : compilations) {
    if (compilation->isRefused || compilation->retiredMs) continue;
    Level& level = last[compilation->osrBci ? 1 : 0];
    level = std::max(level, compilation->level);
  }
  return placeOf(last[0] != Level::Interpreter ? last[0] : last[1]);
}

std::string MethodLog::title() const {
  return sharesName ? fmt::format("{} of {}", name, loader.empty() ? "a built-in loader" : loader) : name;
}

const RunLog::LoadedClass* RunLog::classOf(const MethodLog& method) const {
  const auto found = classes.find({std::string(method.className()), method.loader});
  return found != classes.end() ? &found->second : nullptr;
}

double RunLog::totalMillis() const { return std::reduce(sampledMillis.begin(), sampledMillis.end()); }

std::vector<const MethodLog*> RunLog::find(std::string_view pattern) const {
  std::string_view holder;
  std::string_view member = pattern;
  const std::string_view beforeDescriptor = pattern.substr(0, pattern.find('('));
  if (const size_t colons = beforeDescriptor.find("::"); colons != std::string_view::npos) {
    holder = pattern.substr(0, colons);
    member = pattern.substr(colons + 2);
  } else if (const size_t dot = beforeDescriptor.rfind('.'); dot != std::string_view::npos) {
    holder = pattern.substr(0, dot);
    member = pattern.substr(dot + 1);
  }
  std::vector<const MethodLog*> found;
  for (const MethodLog& method : methods) {
    if (matches(method.name, holder, member)) found.push_back(&method);
  }
  return found;
}

double RunLog::compileCpuMillis() const {
  double total = 0;
  for (const Compilation& compilation : compilations) {
    total += compilation.compileMillis();
  }
  return total;
}

}  // namespace jkiln::lab
