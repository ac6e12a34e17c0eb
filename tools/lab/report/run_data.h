#pragma once

#include <nlohmann/json_fwd.hpp>

#include "tools/lab/report/method_view.h"
#include "tools/lab/run_log.h"

namespace jkiln::lab {

// All that page/report.js shows of one run.
nlohmann::json dataOf(const RunLog& log, const SearchPaths& paths);

}  // namespace jkiln::lab
