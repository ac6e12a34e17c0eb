#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "tools/lab/result.h"

namespace jkiln::lab {

enum class Page : uint8_t { Report, Sweep };

// Writes one HTML file that needs no other: the page's script, Chart.js, and `data` for them to show.
Result<> writePage(const std::string& path, Page page, const nlohmann::json& data);

// As JSON, with no failure on a name that is not UTF-8.
std::string textOf(const nlohmann::json& data);

}  // namespace jkiln::lab
