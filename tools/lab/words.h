#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/lab/run_log.h"

namespace jkiln::lab {

// What the codes of the event log mean. All that the lab says of them, in text or on a page, comes from here.
// A code that it does not know is shown as it is.

std::string groundsOf(const LoggedDecision& decision);
std::string groundsOf(const Declined& declined);
std::string_view groundsOf(const InlinedCall& call);
std::string groundsOf(const Deoptimization& exit);
// Why it took no more calls.
std::string_view endOf(const Compilation& compilation);
std::string describe(const Remark& remark);
std::string describe(const InlinedCall& call);

// As "about 12 ms (3 samples)".
std::string describe(SampledTime time);
// As "Sums.java:12", or "line 12" where the file is not known.
std::string describeLine(const MethodLog& method, int line);
std::string_view compilerOf(Level level);
// "it", or its loop.
std::string subjectOf(std::optional<uint32_t> osrBci);
// As "1 call" and "2 calls".
std::string counted(uint64_t count, std::string_view noun);

}  // namespace jkiln::lab
