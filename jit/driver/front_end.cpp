#include "jit/driver/front_end.h"

#include "jit/driver/contained_back_end.h"
#include "runtime/base/containment.h"

namespace jkiln::jit {

std::expected<std::unique_ptr<Graph>, std::string> runFrontEnd(Facts& facts, const Target& target,
                                                               const BuildRequest& request,
                                                               const PipelineOptions& options,
                                                               const GraphObserver& observe) {
  std::expected<std::unique_ptr<Graph>, std::string> result;
  const auto work = [&] {
    auto graph = buildGraph(facts, target, request);
    if (!graph) {
      result = std::unexpected(std::string(nameOf(graph.error())));
      return;
    }
    observe("as built", **graph);
    runPipeline(**graph, facts, options);
    observe("lowered", **graph);
    result = std::move(*graph);
  };

  if (options.verifies) {
    work();
  } else if (const auto outcome = Containment({}).run(work); !outcome) {
    return std::unexpected(kAbandoned + outcome.error());
  }
  return result;
}

}  // namespace jkiln::jit
