#pragma once

#include <expected>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "jit/builder/builder.h"
#include "jit/passes/pipeline.h"

namespace jkiln::jit {

using GraphObserver = std::function<void(std::string_view stage, const Graph& graph)>;

// Builds, optimizes and lowers a graph, or fails with a reason for the log. A failed check or a fault of the
// compiler is such a failure too, unless the IR is being verified: that run is looking for them.
std::expected<std::unique_ptr<Graph>, std::string> runFrontEnd(Facts& facts, const Target& target,
                                                               const BuildRequest& request,
                                                               const PipelineOptions& options,
                                                               const GraphObserver& observe);

}  // namespace jkiln::jit
