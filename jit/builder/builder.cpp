#include "jit/builder/builder.h"

#include "jit/builder/calls/inliner.h"
#include "jit/builder/parser/parser.h"
#include "jit/builder/tidying.h"

namespace jkiln::jit {

std::string_view nameOf(Refusal refusal) {
  switch (refusal) {
    case Refusal::NoBytecode: return "no-bytecode";
    case Refusal::TooLarge: return "too-large";
    case Refusal::Watched: return "watched";
    case Refusal::UnknownOsrState: return "unknown-osr-state";
  }
  return {};
}

std::expected<std::unique_ptr<Graph>, Refusal> buildGraph(Facts& facts, const Target& target,
                                                          const BuildRequest& request) {
  const MethodFacts& method = facts.about(request.method);
  if (method.code == nullptr) return std::unexpected(Refusal::NoBytecode);
  if (!facts.assumeUnchanged(request.method)) return std::unexpected(Refusal::Watched);
  auto graph = std::make_unique<Graph>(target, request.method, request.osrBci);
  graph->returnType = typeOf(classfile::returnType(method.descriptor));
  graph->migrates = facts.hasFailed(request.method, 0, DeoptReason::Yielded);

  auto build = std::make_unique<Build>(facts, *graph, request);
  Emitter emit(*graph, facts);
  Parser parser(*build, emit, request.method);
  if (request.osrBci == kNotOsr) {
    parser.parseRoot();
  } else if (!parser.parseOsr(request.osrBci)) {
    return std::unexpected(Refusal::UnknownOsrState);
  }
  graph->currentOrigin = Origin::kUnknown;
  if (parser.isTooLarge()) return std::unexpected(Refusal::TooLarge);
  tidy(*graph, facts);
  if (build->postponed.empty()) {
    build->publishRecords();
  } else if (std::unique_ptr<Inliner> inliner = makeInliner(std::move(build), emit.size());
             inliner->takeTurn()) {
    graph->inliner = std::move(inliner);
  }
  return graph;
}

}  // namespace jkiln::jit
