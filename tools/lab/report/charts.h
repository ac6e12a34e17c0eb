#pragma once

#include <nlohmann/json_fwd.hpp>

#include "tools/lab/run_log.h"

namespace jkiln::lab {

// The data of the page's pictures. Each has a bounded size, however long the log.

nlohmann::json timelineOf(const RunLog& log);
nlohmann::json costliestCompilationsOf(const RunLog& log);
// Rows of the depth, the method (null for the VM itself), the place where it mostly ran, whether that was
// inlined, and the time. Callees follow their caller.
nlohmann::json flameOf(const RunLog& log);

// Keeps the page small.
double rounded(double number);

}  // namespace jkiln::lab
