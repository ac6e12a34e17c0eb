// The out-of-line part of fmt, for static linking.

#include <fmt/format.h>

// The compile-time checks of fmt 9's own format strings are not constant expressions for clang 22.
#undef FMT_STRING
#define FMT_STRING(text) text

#include <fmt/format-inl.h>

// What the headers declare as instantiated elsewhere.
namespace fmt::detail {
template auto dragonbox::to_decimal(float) noexcept -> dragonbox::decimal_fp<float>;
template auto dragonbox::to_decimal(double) noexcept -> dragonbox::decimal_fp<double>;
template locale_ref::locale_ref(const std::locale&);
template auto locale_ref::get<std::locale>() const -> std::locale;
template auto thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;
template auto decimal_point_impl(locale_ref) -> char;
template void buffer<char>::append(const char*, const char*);
template void vformat_to(buffer<char>&, string_view, format_args, locale_ref);
}  // namespace fmt::detail
