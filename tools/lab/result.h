#pragma once

#include <expected>
#include <string>

#include <fmt/core.h>

namespace jkiln::lab {

// A value, or a message for the user.
template <typename T = void>
using Result = std::expected<T, std::string>;

template <typename... Arguments>
std::unexpected<std::string> failure(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return std::unexpected(fmt::format(format, std::forward<Arguments>(arguments)...));
}

// Ends a command: flushes its output, and prints its failure.
int exitStatusOf(std::string_view tool, Result<> result);

}  // namespace jkiln::lab

// The value of a Result, or a return with its failure.
#define LAB_TRY(expression)                                    \
  ({                                                           \
    auto attempted = (expression);                             \
    if (!attempted) return std::unexpected(attempted.error()); \
    *std::move(attempted);                                     \
  })
