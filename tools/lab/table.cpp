#include "tools/lab/table.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace jkiln::lab {
namespace {

using Json = nlohmann::ordered_json;

std::string textOf(const Value& value, int decimals) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{:.{}f}", *number, decimals);
  if (const auto* count = std::get_if<int64_t>(&value)) return std::to_string(*count);
  const auto* estimate = std::get_if<Estimate>(&value);
  if (estimate == nullptr) return "-";
  if (!estimate->hasInterval) return textOf(estimate->value, decimals);
  return fmt::format("{1:.{0}f} [{2:.{0}f}, {3:.{0}f}]", decimals, estimate->value, estimate->low,
                     estimate->high);
}

std::string renderText(const Table& table) {
  std::vector<std::string> lines(table.rows.size() + 1);
  for (size_t index = 0; index < table.columns.size(); ++index) {
    std::vector<std::string> cells = {std::string(table.columns[index].heading)};
    bool isText = false;
    for (const std::vector<Value>& row : table.rows) {
      cells.push_back(textOf(row[index], table.columns[index].decimals));
      isText |= std::holds_alternative<std::string>(row[index]);
    }
    const size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (size_t line = 0; line < lines.size(); ++line) {
      lines[line] +=
          isText ? fmt::format("{:<{}}  ", cells[line], width) : fmt::format("{:>{}}  ", cells[line], width);
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

Json objectOf(const std::vector<Column>& columns, const std::vector<Value>& row) {
  Json object = Json::object();
  for (size_t index = 0; index < columns.size(); ++index) {
    const std::string key(columns[index].key);
    const auto* estimate = std::get_if<Estimate>(&row[index]);
    Json& field = object[key];
    if (const auto* text = std::get_if<std::string>(&row[index])) field = *text;
    if (const auto* number = std::get_if<double>(&row[index])) field = *number;
    if (const auto* count = std::get_if<int64_t>(&row[index])) field = *count;
    if (estimate != nullptr) field = estimate->value;
    if (!columns[index].holdsEstimates) continue;
    const bool hasInterval = estimate != nullptr && estimate->hasInterval;
    object[key + "Low"] = hasInterval ? Json(estimate->low) : Json();
    object[key + "High"] = hasInterval ? Json(estimate->high) : Json();
  }
  return object;
}

// RFC 4180. A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
std::string csvField(const Json& field) {
  if (field.is_number_integer()) return field.dump();
  if (!field.is_string()) return field.is_null() ? "" : fmt::format("{:.10g}", field.get<double>());
  const auto& text = field.get_ref<const std::string&>();
  std::string quoted = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char letter : text) {
    quoted.append(letter == '"' ? 2 : 1, letter);
  }
  return quoted + '"';
}

std::string renderCsv(const Table& table) {
  std::vector<std::string> fields;
  const Json blank = objectOf(table.columns, std::vector<Value>(table.columns.size()));
  for (const auto& item : blank.items()) {
    fields.push_back(item.key());
  }
  std::string text = fmt::format("{}\n", fmt::join(fields, ","));
  for (const std::vector<Value>& row : table.rows) {
    std::ranges::transform(objectOf(table.columns, row), fields.begin(), csvField);
    text += fmt::format("{}\n", fmt::join(fields, ","));
  }
  return text;
}

}  // namespace

std::string Table::render(Format format) const {
  if (format == Format::Text) return renderText(*this);
  if (format == Format::Csv) return renderCsv(*this);
  Json objects = Json::array();
  for (const std::vector<Value>& row : rows) {
    objects.push_back(objectOf(columns, row));
  }
  return objects.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace jkiln::lab
