#include "runtime/abi/source_map.h"

#include <algorithm>
#include <iterator>

#include "runtime/base/varint.h"

namespace jkiln {

std::vector<Scope> SourceMap::Content::chainOf(uint32_t scope) const {
  std::vector<Scope> chain;
  for (; scope != Scope::kNone; scope = chain.back().caller) {
    chain.push_back(scopes[scope]);
  }
  return chain;
}

SourceMap::SourceMap(const Content& content) {
  varint::append(bytes_, content.scopes.size());
  for (const Scope& scope : content.scopes) {
    varint::append(bytes_, scope.caller + 1U);  // So that kNone takes one byte.
    varint::append(bytes_, scope.methodIndex);
    varint::append(bytes_, scope.bci);
  }
  Row previous{};
  for (const Row row : content.rows) {
    varint::append(bytes_, row.offset - previous.offset);
    varint::append(bytes_, varint::foldSign(int64_t{row.scope} - previous.scope));
    previous = row;
  }
  bytes_.shrink_to_fit();
}

SourceMap::Content SourceMap::decode() const {
  Content content;
  if (bytes_.empty()) return content;
  auto next = bytes_.begin();
  const auto number = [&] { return static_cast<uint32_t>(varint::read([&] { return *next++; })); };
  content.scopes.resize(number());
  for (Scope& scope : content.scopes) {
    scope = {.caller = number() - 1, .methodIndex = number(), .bci = number()};
  }
  for (Row row{}; next != bytes_.end(); content.rows.push_back(row)) {
    row.offset += number();
    row.scope += varint::unfoldSign(number());
  }
  return content;
}

std::vector<Scope> SourceMap::scopesAt(uint32_t offset) const {
  const Content content = decode();
  const auto after = std::ranges::upper_bound(content.rows, offset, {}, &Row::offset);
  return content.chainOf(after == content.rows.begin() ? Scope::kNone : std::prev(after)->scope);
}

}  // namespace jkiln
