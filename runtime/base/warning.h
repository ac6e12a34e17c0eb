#pragma once

#include <fmt/core.h>

namespace jkiln {
namespace detail {

[[gnu::cold]] void warn(fmt::string_view format, fmt::format_args arguments);

}  // namespace detail

// Writes one line on the standard error, about something that the VM goes on without.
template <typename... Args>
void warn(fmt::format_string<Args...> format, Args&&... arguments) {
  detail::warn(format, fmt::make_format_args(arguments...));
}

// -XX:-PrintWarnings.
void setWarningsPrinted(bool arePrinted);

}  // namespace jkiln
