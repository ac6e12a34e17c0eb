#include "jit/ir/origins.h"

#include <vector>

namespace jkiln::jit {

SourceMap mapToSource(const Graph& graph, std::span<const OriginMark> marks,
                      const std::function<uint32_t(MethodId)>& indexOf) {
  SourceMap::Content content;
  std::vector<uint32_t> scopes(graph.origins.size(), Scope::kNone);
  const auto scopeOf = [&](this const auto& self, uint32_t index) -> uint32_t {
    if (index != Origin::kUnknown && scopes[index] == Scope::kNone) {
      const Origin& origin = graph.origins[index];
      const Scope scope{self(origin.caller), indexOf(origin.method), origin.bci};
      scopes[index] = content.scopes.size();
      content.scopes.push_back(scope);
    }
    return scopes[index];
  };
  for (size_t index = 0; index < marks.size(); ++index) {
    const OriginMark mark = marks[index];
    const bool coversCode = index + 1 == marks.size() || marks[index + 1].offset != mark.offset;
    if (!coversCode || mark.origin == Origin::kUnknown) continue;
    const uint32_t scope = scopeOf(mark.origin);
    if (content.rows.empty() || content.rows.back().scope != scope)
      content.rows.push_back({mark.offset, scope});
  }
  return SourceMap(content);
}

}  // namespace jkiln::jit
