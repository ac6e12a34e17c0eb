#pragma once

#include <string>
#include <string_view>

#include "tools/lab/result.h"

namespace jkiln::lab {

enum class Page : uint8_t { Report, Sweep };

// Writes one HTML file that needs no other: the page's script, Chart.js, and `json` for them to show.
Result<> writePage(const std::string& path, Page page, std::string_view json);

}  // namespace jkiln::lab
