#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

// What a command prints, for people or for programs.
namespace jkiln::lab {

enum class Format : uint8_t { Text, Json, Csv };

// A mean with its 95% confidence interval, which one measurement does not have.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
  bool hasInterval = false;
};

// Empty, text, a measure, a count or an estimate.
using Value = std::variant<std::monostate, std::string, double, int64_t, Estimate>;

struct Column {
  std::string_view key;  // For programs. An estimate adds KEYLow and KEYHigh.
  std::string_view heading;
  int decimals = 0;
  bool holdsEstimates = false;
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Value>> rows;

  // JSON is an array of objects, one a row.
  std::string render(Format format) const;
};

}  // namespace jkiln::lab
