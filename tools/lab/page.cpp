#include "tools/lab/page.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include <nlohmann/json.hpp>

namespace jkiln::lab {
namespace {

// clang-format off
constexpr unsigned char kChartJs[] = {
#embed JKILN_CHART_JS
};
constexpr unsigned char kStyle[] = {
#embed "page/page.css"
};
constexpr unsigned char kWidgets[] = {
#embed "page/widgets.js"
};
constexpr unsigned char kReport[] = {
#embed "page/flame.js" suffix(,)
#embed "page/method.js" suffix(,)
#embed "page/report.js"
};
constexpr unsigned char kSweep[] = {
#embed "page/sweep.js"
};
// clang-format on

std::string_view asText(std::span<const unsigned char> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// In JSON a '<' can only be in a string. Escaped, no name can end the element that holds it.
std::string withoutMarkup(std::string_view json) {
  std::string safe;
  for (const char letter : json) {
    letter == '<' ? safe += "\\u003c" : safe += letter;
  }
  return safe;
}

}  // namespace

std::string textOf(const nlohmann::json& data) {
  return data.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Result<> writePage(const std::string& path, Page page, const nlohmann::json& data) {
  const bool isReport = page == Page::Report;
  std::ofstream file(path, std::ios::binary);
  file << fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>jkiln {}</title>
<style>{}</style>
</head>
<body>
<script type="application/json" id="data">{}</script>
<script>{}</script>
<script>{}</script>
<script>{}</script>
</body>
</html>
)",
                      isReport ? "report" : "sweep", asText(kStyle), withoutMarkup(textOf(data)),
                      asText(kChartJs), asText(kWidgets), isReport ? asText(kReport) : asText(kSweep));
  file.close();
  if (!file) return failure("cannot write {}: {}", path, std::strerror(errno));
  return {};
}

}  // namespace jkiln::lab
