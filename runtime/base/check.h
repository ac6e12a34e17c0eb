#pragma once

#include <fmt/core.h>

namespace jkiln {

#ifdef JKILN_CHECKED
inline constexpr bool kChecked = true;
#else
inline constexpr bool kChecked = false;
#endif

namespace detail {
[[noreturn, gnu::cold]] void fatal(fmt::string_view format, fmt::format_args arguments);
[[noreturn, gnu::cold]] void checkFailed(const char* condition, const char* file, int line);
}  // namespace detail

// Reports a fault of the VM itself and aborts. Bad input is never fatal: it gets a Java error or a message.
template <typename... Args>
[[noreturn, gnu::cold]] void fatal(fmt::format_string<Args...> format, Args&&... arguments) {
  detail::fatal(format, fmt::make_format_args(arguments...));
}

// For memory that the system has refused where no Java error can be thrown. Says so, and exits with status 1.
[[noreturn, gnu::cold]] void exitForWantOfMemory(const char* purpose);

}  // namespace jkiln

// An invariant that is tested in every build.
#define JKILN_CHECK(...)                                  \
  (__builtin_expect(static_cast<bool>(__VA_ARGS__), true) \
       ? void()                                           \
       : ::jkiln::detail::checkFailed(#__VA_ARGS__, __FILE_NAME__, __LINE__))

// An invariant that is tested in checked builds, and only compiled in the others.
#define JKILN_ASSERT(...) (::jkiln::kChecked ? JKILN_CHECK(__VA_ARGS__) : void())
