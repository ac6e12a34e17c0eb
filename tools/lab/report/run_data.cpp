#include "tools/lab/report/run_data.h"

#include <libdeflate.h>
#include <openssl/evp.h>

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "runtime/base/event_reader.h"
#include "tools/lab/findings.h"
#include "tools/lab/page.h"
#include "tools/lab/payback.h"
#include "tools/lab/report/charts.h"
#include "tools/lab/story.h"
#include "tools/lab/words.h"

namespace jkiln::lab {

namespace {

using nlohmann::json;

// To find and list the code of more would take longer than to read the log.
constexpr size_t kMostViews = 500;
constexpr size_t kMostLines = 2000;

// Stories are most of a page, and few are read. So they are kept in compressed parcels, each a JSON object by
// the method's index, which the page opens at need.
class Parcels {
 public:
  // Gives the number of the parcel.
  size_t add(size_t method, const json& details) {
    constexpr size_t kParcelBytes = 1 << 20;
    if (open_.size() > kParcelBytes) close();
    open_ += fmt::format("{}\"{}\":{}", open_.empty() ? '{' : ',', method, textOf(details));
    return closed_.size();
  }

  std::vector<std::string> finish() {
    if (!open_.empty()) close();
    return std::move(closed_);
  }

 private:
  void close() {
    constexpr int kLevel = 6;
    open_ += '}';
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor);
    std::vector<uint8_t> packed(libdeflate_gzip_compress_bound(compressor.get(), open_.size()));
    packed.resize(
        libdeflate_gzip_compress(compressor.get(), open_.data(), open_.size(), packed.data(), packed.size()));
    std::string& base64 = closed_.emplace_back((packed.size() + 2) / 3 * 4 + 1, '\0');
    base64.resize(EVP_EncodeBlock(reinterpret_cast<uint8_t*>(base64.data()), packed.data(), packed.size()));
    open_.clear();
  }

  std::string open_;
  std::vector<std::string> closed_;
};

std::set<const MethodLog*> methodsToView(const RunLog& log, const std::vector<Finding>& findings) {
  std::vector<const MethodLog*> methods;
  for (const MethodLog& method : log.methods) {
    if (method.self.samples != 0 || method.totalMillis() > 0 || !method.compilations.empty())
      methods.push_back(&method);
  }
  std::ranges::sort(methods, std::greater(), [](const MethodLog* each) {
    return std::pair(each->self.millis + each->totalMillis(), each->compileMillis());
  });
  methods.resize(std::min(methods.size(), kMostViews));
  std::ranges::transform(findings, std::back_inserter(methods), &Finding::method);
  return {methods.begin(), methods.end()};
}

json detailsOf(const RunLog& log, const MethodLog& method) {
  json story = json::array();
  for (const Sentence& sentence : tellStory(log, method)) {
    story.push_back({sentence.ms ? json(rounded(*sentence.ms)) : json(), sentence.text, sentence.details});
  }
  return {{"story", std::move(story)}, {"places", tellPlaces(method)}};
}

// In the order in which page/report.js unpacks it.
json rowOf(const RunLog& log, const MethodLog& method, size_t parcel) {
  return {method.title(),
          stableName(method.name),
          parcel,
          rounded(method.self.millis),
          method.self.samples,
          rounded(method.totalMillis()),
          rounded(method.sampledMillis[placeOf(Level::Interpreter)]),
          method.finalCounts().calls,
          kPlaceNames[method.finalPlace()],
          rounded(method.compileMillis()),
          paybackName(method),
          rounded(missedMillis(log, method))};
}

json linesOf(const RunLog& log) {
  std::vector<std::tuple<SampledTime, const MethodLog*, int>> lines;
  for (const MethodLog& method : log.methods) {
    for (const auto& [line, time] : method.selfByLine) {
      lines.emplace_back(time, &method, line);
    }
  }
  std::ranges::sort(lines, std::greater(), [](const auto& line) { return std::get<0>(line).millis; });
  lines.resize(std::min(lines.size(), kMostLines));
  json rows = json::array();
  for (const auto& [time, method, line] : lines) {
    rows.push_back({{"method", method->index},
                    {"line", describeLine(*method, line)},
                    {"ms", rounded(time.millis)},
                    {"samples", time.samples}});
  }
  return rows;
}

json wastedIn(const RunLog& log) {
  json rows = json::array();
  for (const Compilation& each : log.compilations) {
    if (paybackOf(each) != Payback::Wasted) continue;
    rows.push_back({{"method", each.method->index},
                    {"level", nameOf(each.level)},
                    {"cpuMs", rounded(each.cpuMillis)},
                    {"samples", each.ran.samples},
                    {"end", each.isRefused ? each.reason : std::string(endOf(each))}});
  }
  return rows;
}

json exitsIn(const RunLog& log) {
  json rows = json::array();
  for (const MethodLog& method : log.methods) {
    std::map<std::string, size_t> counts;
    for (const Compilation* compilation : method.compilations) {
      for (const auto [exit, count] : groupExits(*compilation)) {
        counts[groundsOf(*exit)] += count;
      }
    }
    for (const auto& [grounds, count] : counts) {
      rows.push_back({{"method", method.index}, {"count", count}, {"why", grounds}});
    }
  }
  return rows;
}

json storedCodeIn(const RunLog& log) {
  json rows = json::array();
  for (const MethodLog& method : log.methods) {
    for (const Compilation* each : method.compilations) {
      if (each->isRestored)
        rows.push_back({{"method", method.index}, {"level", nameOf(each->level)}, {"outcome", "restored"}});
    }
    for (const Declined& each : method.declined) {
      rows.push_back({{"method", method.index},
                      {"level", nameOf(each.level)},
                      {"outcome", "declined: " + groundsOf(each)}});
    }
  }
  return rows;
}

}  // namespace

json dataOf(const RunLog& log, const SearchPaths& paths) {
  const std::vector<Finding> findings = findingsOf(log);
  const std::set<const MethodLog*> viewed = methodsToView(log, findings);
  MethodViewer viewer(log, paths);
  Parcels parcels;
  json methods = json::array();
  for (const MethodLog& method : log.methods) {
    json details = detailsOf(log, method);
    if (viewed.contains(&method)) details["view"] = viewer.viewOf(method);
    methods.push_back(rowOf(log, method, parcels.add(method.index, details)));
  }
  json found = json::array();
  for (const Finding& each : findings) {
    found.push_back({{"method", each.method->index}, {"ms", rounded(each.millis)}, {"text", each.text}});
  }
  double restoreMillis = 0;
  for (const Compilation& each : log.compilations) {
    restoreMillis += each.cpuMillis - each.compileMillis();
  }
  const size_t restoredCount = std::ranges::count_if(log.compilations, &Compilation::isRestored);
  return {{"title", log.path},
          {"policy", log.policy.empty() ? "none (-Xint)" : log.policy},
          {"store", log.store},
          {"isCutOff", !log.hasEnded},
          {"endMs", log.endMs},
          {"pauseMs", log.pauseMillis},
          {"compileMs", log.compileCpuMillis()},
          {"restoreMs", restoreMillis},
          {"compiledCount", log.compilations.size() - restoredCount},
          {"restoredCount", restoredCount},
          {"sampleCount", log.samples.size()},
          {"cacheBytes", log.cacheBytes},
          {"places", log.sampledMillis},
          {"findings", std::move(found)},
          {"timeline", timelineOf(log)},
          {"dots", costliestCompilationsOf(log)},
          {"flame", flameOf(log)},
          {"methods", std::move(methods)},
          {"lines", linesOf(log)},
          {"wasted", wastedIn(log)},
          {"exits", exitsIn(log)},
          {"stored", storedCodeIn(log)},
          {"parcels", parcels.finish()}};
}

}  // namespace jkiln::lab
