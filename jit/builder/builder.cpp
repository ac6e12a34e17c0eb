#include "jit/builder/builder.h"

#include "jit/builder/parser/parser.h"
#include "jit/ir/folding.h"

namespace jkiln::jit {
namespace {

// A header gets its phis and its poll before it is known what comes back to it, and perhaps nothing does.
void tidyLoops(Graph& graph, Facts& facts) {
  for (Block* block : graph.blocks) {
    if (block->loopState == nullptr || block->predecessors.size() > 1) continue;
    block->loopState = nullptr;
    block->firstAfterPhis()->remove();
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block* block : graph.blocks) {
      for (Node* node : *block) {
        if (!node->is(Op::Phi)) break;
        if (Node* only = fold(graph, facts, node); only != node) {
          node->replaceWith(only);
          changed = true;
        }
      }
    }
  }
}

}  // namespace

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

  Build build(facts, *graph, request);
  Parser parser(build, request.method, nullptr);
  if (request.osrBci == kNotOsr) {
    parser.parseRoot();
  } else if (!parser.parseOsr(request.osrBci)) {
    return std::unexpected(Refusal::UnknownOsrState);
  }
  if (build.isTooLarge()) return std::unexpected(Refusal::TooLarge);
  graph->sortBlocks();
  tidyLoops(*graph, facts);
  return graph;
}

}  // namespace jkiln::jit
