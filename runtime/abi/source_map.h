#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/abi/safepoint_table.h"

namespace jkiln {

// For profilers: the place in the source that each stretch of compiled code was made from. It is only as good
// as the optimizer has left it, so nothing but reports may depend on it.
class SourceMap {
 public:
  // It holds up to the next row.
  struct Row {
    uint32_t offset;
    uint32_t scope;
  };

  struct Content {
    std::vector<Scope> scopes;
    std::vector<Row> rows;  // By offset.

    // The scope and its callers, innermost first.
    std::vector<Scope> chainOf(uint32_t scope) const;
  };

  SourceMap() = default;
  explicit SourceMap(const Content& content);

  Content decode() const;
  // Innermost first. Empty ahead of the first row.
  std::vector<Scope> scopesAt(uint32_t offset) const;

  // For the code store, which writes and reads it with the same call.
  template <typename Archive>
  void transfer(Archive& archive) {
    archive(bytes_);
  }

 private:
  // It is seldom read, so it is kept small.
  std::vector<uint8_t> bytes_;
};

}  // namespace jkiln
